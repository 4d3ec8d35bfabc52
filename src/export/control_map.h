// Terrain3D's control words. A vertex holds two layers, and its shader blends those of four vertices.
//
// Taking each vertex's two heaviest layers makes the second flip from vertex to vertex wherever a third
// is near it, which shows as squares. So the heaviest layer stays, which keeps a path one vertex wide,
// but its partner is the heaviest in the neighbourhood, and fades out where it is about to give way to
// another. The lower id is always the base, so the blend runs smoothly through a half.
#pragma once

#include "export/patch.h"

enum { CONTROL_REACH = 2, CONTROL_HOLE = 1 << 2 };

// Fills packed rows of words for a patch with an apron of CONTROL_REACH, and leaves in its weights only
// what the words hold. `layer_ids` are Terrain3D's texture ids.
bool control_words_choose(job *job, const ground_patch *patch, const int *layer_ids, uint32_t *words);
