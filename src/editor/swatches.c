// Small pictures of what can be painted.
#include "client/bake_reader.h"
#include "editor/exports.h"
#include "editor/hand.h"
#include "kernels/run/block_codec.h"
#include "kernels/srgb.h"

static_assert((int)SWATCH_SIDE == (int)MATERIAL_FIRST_SIDE, "a swatch is the largest mip of the first step");

const uint8_t *editor_layer_swatch(int layer) {
    static uint8_t texels[SWATCH_SIDE * SWATCH_SIDE][4];
    static uint8_t swatch[SWATCH_SIDE * SWATCH_SIDE][4];
    const manifest *world = hand_now()->scene->world;
    const uint8_t *blocks = layer < world->rules.layer_count ? bake_material(0, layer) : NULL;
    if (!blocks) {
        return NULL;
    }
    int side = MIN(world->material_side, SWATCH_SIDE);
    blocks_decode(KNOLL_FORMAT_BC7, blocks, side, side, texels[0]);
    for (int i = 0; i < COUNT_OF(swatch); i++) {
        const uint8_t *texel = texels[i / SWATCH_SIDE % side * side + i % side];
        for (int channel = 0; channel < 3; channel++) {
            vf linear = srgb_to_linear(texel[channel] / 255.0f) * world->layers[layer].tint[channel];
            swatch[i][channel] = (uint8_t)(LANE(linear_to_srgb(saturate_f(linear)), 0) * 255 + 0.5f);
        }
        swatch[i][3] = UINT8_MAX;
    }
    return swatch[0];
}
