// Composes the ground's surface from its layers: triplanar projection, anti-tiling and the height blend.
// The result has a material's channels, with its normal relative to the ground's own.
#pragma once

#include "kernels/rules.h"

// One mip of a layer's material, in a buffer of texels that each hold the colour and then the surface.
// The albedo is held as its square root, which is as fine in the darks as sRGB and cheaper to undo.
typedef struct compose_layer {
    int32_t first, side; // with a side of 1, the means stand in for it
    float repeats_per_m;
    float tint[3];
    float mean_albedo[3], mean_height, mean_roughness, mean_occlusion;
    int32_t is_regular; // not 0: a pattern, which anti-tiling would break
} compose_layer;

// Texel x of the page grid lies at x * scale + offset in the grid of weights.
typedef struct compose_axis {
    int32_t first; // the launch's first texel, in the page grid
    float spacing_m;
    float weight_scale, weight_offset;
    int32_t window_first, window_size; // the weights that are in the buffer
} compose_axis;

// Buffers: 0 a compose_layer a layer; 1 their texels; 2 masks, a float plane for each mask_id;
// 3 weights in their stored form, an RGBA plane a map; 4 the colour and the surface, an RGBA plane each.
typedef struct compose_params {
    compose_axis x, z;
    int32_t mask_stride, mask_plane;
    int32_t page_first, page_stride, page_plane;
    int32_t layer_count;
    int32_t shows_grain; // 0 if every layer is its mean, and the masks are not read
    float triplanar_sharpness, blend_sharpness;
} compose_params;
KERNEL_DECLARE(compose);
