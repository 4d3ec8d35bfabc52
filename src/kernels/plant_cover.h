// How much of the ground a species' rules and clumps allow it, from 0 to 1.
#pragma once

#include "kernels/rules.h"

// The launch is one row of all the nodes of a grid, in reading order.
// Buffers: 0 a rule_set; 1 a float plane for each mask and mask image; 2 the ground's rise to the south; 3
// covers.
typedef struct plant_cover_params {
    int32_t species; // the layer of its rules
    int32_t stride, plane;
    float west_m, north_m, step_x_m, step_z_m;
    float clump_size_m, clumping;
    int32_t clump_octaves, is_woody;
    uint32_t seed;
} plant_cover_params;
KERNEL_DECLARE(plant_cover);
