#include "client/cover_tiles.h"

#include "client/bake_reader.h"
#include "client/live_rules.h"
#include "client/overlay.h"
#include "formats/colour_map.h"
#include "kernels/run/block_codec.h"

#include <string.h>

static_assert((int)SLOT_BORDER == (int)TILE_BORDER, "a slot is a quarter of a baked tile, block for block");

enum { SLOTS_A_TILE = TILE_SIDE / SLOT_INSIDE, SLOT_TEXELS = SLOT_SIDE * SLOT_SIDE, DRAFT_LEVELS = 2 };

// The channel of the character map that each role adds to. Channel 0 is the occlusion.
static const int character_channels[ROLE_COUNT] = {[ROLE_ROCK] = 1, [ROLE_GRASS] = 2, [ROLE_MOSS] = 2,
                                                   [ROLE_SNOW] = 3, [ROLE_SAND] = 3,  [ROLE_PAVING] = 3};

static const uint8_t *tile_under(tile_set set, tile_key baked) {
    return bake_tile((tile_id){set, baked.level, baked.x / SLOTS_A_TILE, baked.y / SLOTS_A_TILE});
}

bool cover_decode(tile_set set, int map, tile_key baked, rect blocks, slot_texels *texels) {
    const uint8_t *from = tile_under(set, baked);
    if (!from) {
        return false;
    }
    size_t block_bytes = tile_block_bytes(set);
    size_t row_bytes = (TILE_SIDE + 2 * TILE_BORDER) / BLOCK_SIDE * block_bytes;
    from += map * tile_map_size(set) +
            (baked.y % SLOTS_A_TILE * SLOT_INSIDE + blocks.y) / BLOCK_SIDE * row_bytes +
            (baked.x % SLOTS_A_TILE * SLOT_INSIDE + blocks.x) / BLOCK_SIDE * block_bytes;
    for (int y = 0; y < blocks.height; y += BLOCK_SIDE, from += row_bytes) {
        blocks_decode(tile_format(set), from, blocks.width, BLOCK_SIDE,
                      (uint8_t *)texels + 4 * y * blocks.width);
    }
    return true;
}

// A lone map holds running totals. Several hold the weights as they are.
static void decode_weights(int layer_count, int texel_count, cover_texels *cover) {
    uint8_t (*texels)[LAYERS_A_MAP] = cover->maps[COVER_WEIGHTS].at[0];
    for (int texel = 0; layer_count <= LAYERS_A_MAP && texel < texel_count; texel++) {
        float channels[LAYERS_A_MAP];
        for (int i = 0; i < LAYERS_A_MAP; i++) {
            channels[i] = texels[texel][i];
        }
        weights_decode(channels, layer_count);
        for (int i = 0; i < LAYERS_A_MAP; i++) {
            texels[texel][i] = i < layer_count ? (uint8_t)rintf(channels[i] * 255) : 0;
        }
    }
}

// Where a texel of a tile lies in the slot of its ancestor `finer` levels up, along one axis.
static float baked_texel(int tile, int texel, int finer) {
    int within = (tile & ((1 << finer) - 1)) * SLOT_INSIDE + texel - SLOT_BORDER;
    return ldexpf(within + 0.5f, -finer) + SLOT_BORDER - 0.5f;
}

static rect baked_blocks_under(tile_key tile, rect part, int finer) {
    rect texels = area_between(baked_texel(tile.x, part.x, finer), baked_texel(tile.y, part.y, finer),
                               ceilf(baked_texel(tile.x, part.x + part.width - 1, finer)),
                               ceilf(baked_texel(tile.y, part.y + part.height - 1, finer)));
    return area_of_squares(area_in_squares(texels, BLOCK_SIDE), BLOCK_SIDE);
}

// `share` is of the second, in 256ths. Two channels at a time have room in a word.
static uint32_t mix_texels(uint32_t first, uint32_t second, uint32_t share) {
    const uint32_t every_other = 0x00ff00ff;
    const uint32_t halves = 0x00800080;
    uint32_t even = (first & every_other) * (256 - share) + (second & every_other) * share + halves;
    uint32_t odd = (first >> 8 & every_other) * (256 - share) + (second >> 8 & every_other) * share + halves;
    return (even >> 8 & every_other) | (odd & ~every_other);
}

// From the texels of those blocks to the part's own, filtered as the GPU would.
static void magnify(slot_texels *map, tile_key tile, rect part, int finer) {
    enum { SHARE_BITS = 8, WHOLE = 1 << SHARE_BITS };
    static uint32_t coarse[SLOT_TEXELS];
    rect held = baked_blocks_under(tile, part, finer);
    memcpy(coarse, map, sizeof *coarse * held.width * held.height);
    int across[SLOT_SIDE];
    for (int x = 0; x < part.width; x++) {
        across[x] = (baked_texel(tile.x, part.x + x, finer) - held.x) * WHOLE;
    }
    uint32_t *to = (uint32_t *)map;
    for (int y = 0; y < part.height; y++) {
        int down = (baked_texel(tile.y, part.y + y, finer) - held.y) * WHOLE;
        const uint32_t *north = coarse + (down >> SHARE_BITS) * held.width;
        const uint32_t *south = north + (down % WHOLE > 0) * held.width;
        uint32_t row[SLOT_SIDE + 1];
        for (int x = 0; x < held.width; x++) {
            row[x] = mix_texels(north[x], south[x], down % WHOLE);
        }
        row[held.width] = 0;
        for (int x = 0; x < part.width; x++) {
            const uint32_t *west = row + (across[x] >> SHARE_BITS);
            *to++ = mix_texels(west[0], west[1], across[x] & (WHOLE - 1));
        }
    }
}

static bool repaint(const pyramid_shape *shape, tile_key tile, rect part, cover_texels *cover) {
    map_area area = area_of_tile(shape, tile);
    double step_x_m = ldexp(shape->texel_x_m, tile.level);
    double step_z_m = ldexp(shape->texel_z_m, tile.level);
    sample_grid grid = {area.west_m + (part.x + 0.5 - SLOT_BORDER) * step_x_m,
                        area.north_m + (part.y + 0.5 - SLOT_BORDER) * step_z_m,
                        step_x_m,
                        step_z_m,
                        part.width,
                        part.height};
    weight_layout weights = {.column_step = LAYERS_A_MAP, .row_step = LAYERS_A_MAP * part.width};
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        weights.layers[layer] = cover_weight(cover, layer, 0);
    }
    return overlay.weights(&grid, &weights);
}

// Adds the shares to a character map that holds only the occlusion. Whole texels at a time vectorise.
static void sum_character(const manifest *world, int texel_count, cover_texels *cover) {
    uint32_t *character = (uint32_t *)&cover->maps[COVER_CHARACTER];
    for (int texel = 0; texel < texel_count; texel++) {
        character[texel] &= UINT8_MAX;
    }
    for (int layer = 0; layer < world->rules.layer_count; layer++) {
        int to = 8 * character_channels[world->layers[layer].role];
        int from = 8 * (layer % LAYERS_A_MAP);
        const uint32_t *weights = (const uint32_t *)&cover->maps[COVER_WEIGHTS + layer / LAYERS_A_MAP];
        for (int texel = 0; to > 0 && texel < texel_count; texel++) {
            character[texel] += MIN(weights[texel] >> from & UINT8_MAX, ~character[texel] >> to & UINT8_MAX)
                                << to;
        }
    }
}

// Turns the colour map into gains. It gives way as far as edits have changed the layers.
static void find_gains(const manifest *world, int texel_count, const cover_texels *unedited,
                       cover_texels *cover) {
    uint8_t (*gains)[4] = cover->maps[cover_map_count(world) - 1].at[0];
    for (int texel = 0; texel < texel_count; texel++) {
        uint8_t weights[MAX_LAYERS];
        int lost = 0;
        for (int layer = 0; layer < world->rules.layer_count; layer++) {
            weights[layer] = *cover_weight(cover, layer, texel);
            lost += MAX(*cover_weight(unedited, layer, texel) - weights[layer], 0);
        }
        colour_gain_find(world, gains[texel], weights, MAX(1 - lost / 255.0f, 0), gains[texel]);
    }
}

// Everything is asked for before any is decoded, so that it downloads together.
static bool decode_baked(const manifest *world, tile_key baked, rect blocks, bool with_masks,
                         cover_texels *cover) {
    bool has_colours = world->colour_strength > 0;
    bool has_all = tile_under(TILES_WEIGHTS, baked);
    has_all &= tile_under(TILES_OCCLUSION, baked) != NULL;
    has_all &= !(with_masks || bake_has_live_rules()) || tile_under(TILES_MASKS, baked);
    has_all &= !has_colours || tile_under(TILES_COLOURS, baked);
    if (!has_all) {
        return false;
    }
    cover_decode(TILES_OCCLUSION, 0, baked, blocks, &cover->maps[COVER_CHARACTER]);
    if (with_masks) {
        cover_decode(TILES_MASKS, 0, baked, blocks, &cover->maps[COVER_MASKS]);
    }
    if (has_colours) {
        cover_decode(TILES_COLOURS, 0, baked, blocks, &cover->maps[cover_map_count(world) - 1]);
    }
    for (int map = 0; map < tile_maps(world, TILES_WEIGHTS); map++) {
        cover_decode(TILES_WEIGHTS, map, baked, blocks, &cover->maps[COVER_WEIGHTS + map]);
    }
    decode_weights(world->rules.layer_count, blocks.width * blocks.height, cover);
    return !bake_has_live_rules() || live_rules_apply(world, baked, blocks, cover);
}

bool cover_of_tile(const manifest *world, cover_order order, cover_texels *cover) {
    const pyramid_shape *shape = &atlas_cache(PYRAMID_COVER)->shape;
    tile_key tile = order.tile;
    rect part = order.part;
    int drafted = order.is_draft ? MIN(DRAFT_LEVELS, shape->top_level - tile.level) : 0;
    int finer = MAX(shape->baked_level - tile.level, drafted);
    tile_key baked = {tile.level + finer - shape->baked_level, tile.x >> finer, tile.y >> finer};
    rect blocks = baked_blocks_under(tile, part, finer);
    if (!decode_baked(world, baked, blocks, order.with_masks, cover)) {
        return false;
    }
    bool is_as_baked = finer == 0 && blocks.width == part.width && blocks.height == part.height;
    for (int map = 0; !is_as_baked && map < cover_map_count(world); map++) {
        if (map != COVER_MASKS || order.with_masks) {
            magnify(&cover->maps[map], tile, part, finer);
        }
    }
    static cover_texels unedited;
    if (world->colour_strength > 0) {
        unedited = *cover;
    }
    if (overlay.weights && !repaint(shape, tile, part, cover)) {
        return false;
    }
    if (world->colour_strength > 0) {
        find_gains(world, part.width * part.height, &unedited, cover);
    }
    sum_character(world, part.width * part.height, cover);
    return true;
}

void cover_shares(const manifest *world, const cover_texels *cover, float shares[LAYER_LIMIT]) {
    for (int layer = 0; layer < world->rules.layer_count; layer++) {
        int sum = 0;
        for (int texel = 0; texel < SLOT_TEXELS; texel++) {
            sum += *cover_weight(cover, layer, texel);
        }
        shares[layer] = sum / (255.0f * SLOT_TEXELS);
    }
}
