// Culls and draws whatever render/plant_pool.h lists.
#pragma once

#include "plants/scatter.h"

// Nothing is drawn before this. `textures` is the inflated PLANT_TEXTURES_FILE.
void plants_load(const plant_library *library, const uint8_t *textures);

// No plant of the tier is drawn beyond this distance from the eye.
void plants_set_reach(scatter_tier tier, float reach_m);
