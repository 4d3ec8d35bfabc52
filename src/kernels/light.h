// Lights composed ground as seen from above, under a sun in the north-west and a blue sky.
#pragma once

#include "kernels/masks.h"

// The sine and cosine of the sun's height.
#define SUN_UP 0.42f
#define SUN_LEVEL 0.9075241f

#define LIGHT_MASKS \
    (MASK_BIT(MASK_HEIGHT) | MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_ASPECT) | MASK_BIT(MASK_CAVITY) | \
     MASK_BIT(MASK_OCCLUSION))

// Buffers: 0 masks, a float plane for each mask_id; 1 the colour and the surface, an RGBA plane each;
// 2 a float plane of the share of the sun that is seen; 3 sRGB texels. Those three share a stride.
typedef struct light_params {
    int32_t mask_stride, mask_plane;
    int32_t stride, plane;
    float exaggeration;             // of slopes, so that gentle ground shows its shape
    float sea_level_m, sea_depth_m; // water is opaque at about this depth
} light_params;
KERNEL_DECLARE(light);
