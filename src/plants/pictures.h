// One layer of the plants' textures before it is compressed: RGBA8 with all its mips.
#pragma once

#include "formats/model.h"
#include "formats/texture.h"
#include "plants/colours.h"

typedef struct plant_picture {
    texture texture;
    float3 mean;  // of what is not cut out, in linear light
    bool is_flat; // of one colour: it gives only a shape
    bool is_cut;  // some of it is under the cut-off
} plant_picture;

// Zeroed, with room for its mips.
bool plant_layer_create(job *job, texture *layer);

// Makes mips that keep the coverage at `alpha_cutoff`, and gives unseen texels the colour of their
// neighbours, which filtering would otherwise show as a fringe.
bool plant_layer_finish(job *job, texture *layer, float alpha_cutoff);

// Gives each texel whose alpha is 0 the first `channels` of what surrounds it. The mips must be filled.
void plant_layer_bleed(texture *layer, int channels);

// The picture of a material, which without one is white. Free its texture even after a failure.
bool plant_picture_make(job *job, const model_set *set, const model_material *material,
                        plant_picture *picture);

// The nearest texel. Coordinates repeat.
static inline const uint8_t *plant_layer_texel(const uint8_t *level, int side, float2 uv) {
    int x = (int)__builtin_floorf(uv[X] * (float)side) & (side - 1);
    int y = (int)__builtin_floorf(uv[Y] * (float)side) & (side - 1);
    return level + 4 * (y * side + x);
}
