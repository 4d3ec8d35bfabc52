// Composes a patch's surface from its own weights, with the kernel that makes a bake's pages.
#pragma once

#include "bake/palette.h"
#include "export/source.h"
#include "kernels/masks.h"

enum { PATCH_POINTS = PATCH_SIDE * PATCH_SIDE };

// Rows are PATCH_SIDE apart. Large: keep it off the stack.
typedef struct painted_patch {
    float masks[MASK_COUNT][PATCH_POINTS]; // the height, the slope and the aspect; the rest are zero
    uint32_t maps[MATERIAL_MAPS][PATCH_POINTS];
    uint8_t weights[WEIGHT_MAPS(MAX_LAYERS)][PATCH_POINTS][LAYERS_A_MAP];
} painted_patch;

// Of a patch of at most PATCH_SIDE, with heights, weights and an apron of one. Free it with memory_free.
painted_patch *paint_patch(job *job, const palette *palette, const ground_patch *patch);

// Puts RGBA texels, in rows PATCH_SIDE apart, into an area of an RGB picture.
void put_texels(const uint32_t *texels, rect area, const image *picture);
