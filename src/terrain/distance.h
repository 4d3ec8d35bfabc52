// Exact distances across a map.
#pragma once

#include "terrain/heightfield.h"

// Creates a plane of floats: how far each sample is from the nearest one whose height is at most
// `level_m`, or `none_m` if there is none. The caller frees it even after a failure.
bool distance_to_level(job *job, const char *stage, const heightfield *ground, float level_m, float none_m,
                       plane *distance_m);
