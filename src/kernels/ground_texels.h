// The texels of a bake before they are compressed: a byte plane for each of the masks that it keeps,
// and then one for each layer.
#pragma once

#include "kernels/types.h"

enum { PLANE_SLOPE, PLANE_CURVATURE, PLANE_CAVITY, PLANE_FLOW, PLANE_OCCLUSION, PLANE_FIRST_LAYER };

// Where a launch's first texel lies in a buffer of planes, and the steps to the next row and plane.
typedef struct plane_layout {
    int32_t first, stride, plane;
} plane_layout;

// Buffers: 0 masks, a float plane for each mask_id; 1 weights, a byte plane a layer; 2 ground texels.
typedef struct gather_ground_params {
    plane_layout masks, weights, to;
    int32_t with_masks, layer_count;
    float curvature_scale, flow_low, flow_high;
} gather_ground_params;
KERNEL_DECLARE(gather_ground);

// The next mip, in which the weights total exactly 255 again. Buffers: 0 ground texels; 1 half as many.
typedef struct halve_ground_params {
    plane_layout from, to;
    int32_t with_masks, layer_count;
} halve_ground_params;
KERNEL_DECLARE(halve_ground);

// Four planes in a row as RGBA. Buffers: 0 byte planes; 1 RGBA texels with the same stride.
typedef struct interleave_planes_params {
    plane_layout from;
} interleave_planes_params;
KERNEL_DECLARE(interleave_planes);
