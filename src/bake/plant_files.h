// A bake's plants: the library with its textures, and the picture of the forests from afar.
#pragma once

#include "bake/draft.h"
#include "bake/plan.h"

// Folds in everything that the library is made from, but for the masks.
void plants_key_add(const plan *plan, digest *key);

// The masks that the library has to hold itself, as MASK_BITs.
uint32_t plants_stored_masks(const plan *plan);

// Sets their sizes in the draft's manifest.
bool plant_library_write(job *job, const plan *plan, draft *draft);

// Once the library, the heights, the masks and the weights are written.
bool canopy_write(job *job, const draft *draft);
