// The continuous surfaces of the built-in materials; builtin/materials.c strews things over them.
#pragma once

#include "kernels/types.h"

// Buffers: 0 to 2 sRGB colour; 3 height, as a share of the side; 4 roughness. All square floats.
typedef struct ground_params {
    int32_t size;
} ground_params;

typedef ground_params ground_rock_params, ground_turf_params, ground_dirt_params, ground_moss_params,
    ground_sand_params, ground_snow_params, ground_cobbles_params;
KERNEL_DECLARE(ground_rock);
KERNEL_DECLARE(ground_turf);
KERNEL_DECLARE(ground_dirt);
KERNEL_DECLARE(ground_moss);
KERNEL_DECLARE(ground_sand);
KERNEL_DECLARE(ground_snow);
KERNEL_DECLARE(ground_cobbles);
