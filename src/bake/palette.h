// A bake's materials as the compose kernel reads them, for one size of texel.
#pragma once

#include "formats/world_maps.h"
#include "kernels/compose.h"

// The coarsest mip is taken that has at least this many texels for each of the grid's.
#define LEAST_TEXELS_A_TEXEL 0.7071

typedef struct palette {
    compose_layer layers[MAX_LAYERS];
    uint32_t *texels;
    size_t texel_bytes;
    compose_params params; // with all that does not depend on where the texels lie
} palette;

// Materials that would repeat within `least_repeat_texels` are enlarged. Free it even after a failure.
bool palette_load(job *job, const baked_world *world, double texel_m, float least_repeat_texels,
                  palette *palette);
void palette_free(palette *palette);
