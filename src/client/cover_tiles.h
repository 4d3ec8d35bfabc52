// Turns the bake's weights, occlusion and masks into tiles of the cover's pyramid.
#pragma once

#include "kernels/weight_blocks.h"
#include "render/atlases.h"

typedef struct cover_texels {
    slot_texels maps[COVER_WEIGHTS + WEIGHT_MAPS(LAYER_LIMIT) + 1];
} cover_texels;

static inline uint8_t *cover_weight(const cover_texels *cover, int layer, int texel) {
    return (uint8_t *)&cover->maps[COVER_WEIGHTS + layer / LAYERS_A_MAP] + 4 * texel + layer % LAYERS_A_MAP;
}

// Whole blocks of one baked map, for a tile whose level counts from the bake's finest.
// False while it is on its way.
bool cover_decode(tile_set set, int map, tile_key baked, rect blocks, slot_texels *texels);

typedef struct cover_order {
    tile_key tile;
    rect part;       // of its slot
    bool with_masks; // else that map is left as it is
    bool is_draft;   // enlarged from a coarser level, for a tenth of the work
} cover_order;

// Fills each map with the part's texels, in packed rows. False while any of the bake is on its way.
bool cover_of_tile(const manifest *world, cover_order order, cover_texels *cover);

// The share of a baked tile that each layer covers.
void cover_shares(const manifest *world, const cover_texels *cover, float shares[LAYER_LIMIT]);
