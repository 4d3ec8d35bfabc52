#include "client/stand_ins.h"

#include "base/float3.h"
#include "client/host.h"
#include "kernels/run/block_codec.h"

#include <string.h>

enum { KEPT_TILES = 64, MOST_STRIDE = TILE_SIDE + 2 * TILE_BORDER };

// Places along one axis of a tile, in the coarser tile's texels or cells.
typedef struct stretch {
    double first, step;
} stretch;

static stretch stretch_of(tile_id tile, tile_id coarser, int axis) {
    double step = 1.0 / (1 << (coarser.level - tile.level));
    double tiles = axis == X ? tile.x * step - coarser.x : tile.y * step - coarser.y;
    return (stretch){tiles * tile_side(tile.set), step};
}

static double place_at(stretch stretch, double own) {
    return stretch.first + own * stretch.step;
}

void stand_in_heights(tile_id tile, tile_id coarser, const height_tile *from, height_tile *to) {
    stretch across = stretch_of(tile, coarser, X);
    stretch down = stretch_of(tile, coarser, Y);
    for (int row = 0; row < HEIGHT_TILE_SAMPLES; row++) {
        double y = place_at(down, row - HEIGHT_APRON);
        for (int column = 0; column < HEIGHT_TILE_SAMPLES; column++) {
            double x = place_at(across, column - HEIGHT_APRON);
            to->heights_m[row][column] = height_tile_at(from, x, y);
            to->holes[row][column] =
                from->holes[(int)(y + HEIGHT_APRON + 0.5)][(int)(x + HEIGHT_APRON + 0.5)];
        }
    }
    for (int row = 0; row < HEIGHT_PATCHES; row++) {
        for (int column = 0; column < HEIGHT_PATCHES; column++) {
            to->patches[row][column] =
                from->patches[(int)place_at(down, row * HEIGHT_PATCH_SIDE) / HEIGHT_PATCH_SIDE]
                             [(int)place_at(across, column * HEIGHT_PATCH_SIDE) / HEIGHT_PATCH_SIDE];
        }
    }
}

static float4 texel_between(const uint8_t *rgba, int stride, double x, double y) {
    float4 sum = {0};
    float east = (float)(x - (int)x);
    float south = (float)(y - (int)y);
    for (int corner = 0; corner < 4; corner++) {
        const uint8_t *texel = rgba + 4 * (((int)y + corner / 2) * stride + (int)x + corner % 2);
        sum += (float4){texel[0], texel[1], texel[2], texel[3]} * (corner % 2 ? east : 1 - east) *
               (corner / 2 ? south : 1 - south);
    }
    return sum;
}

// The client has no encoder, and a backdrop needs none: each block gets one colour. BC7's mode 6 has seven
// bits for each end of each channel, after its own seven.
static void write_plain_block(knoll_texture_format format, float4 colour, uint8_t *block) {
    if (format == KNOLL_FORMAT_BC4) {
        memcpy(block, (uint8_t[BC4_BYTES]){(uint8_t)(colour[X] + 0.5f)}, BC4_BYTES);
        return;
    }
    uint64_t words[2] = {1 << 6};
    for (int end = 0; end < 8; end++) {
        words[0] |= (uint64_t)MIN(colour[end / 2] / 2 + 0.5f, 127.0f) << (7 * (end + 1));
    }
    memcpy(block, words, BC7_BYTES);
}

static void stretch_map(tile_id tile, tile_id coarser, const uint8_t *from, uint8_t *to) {
    static uint8_t rgba[MOST_STRIDE * MOST_STRIDE * 4];
    int stride = tile_side(tile.set) + 2 * TILE_BORDER;
    blocks_decode(tile_format(tile.set), from, stride, stride, rgba);
    stretch across = stretch_of(tile, coarser, X);
    stretch down = stretch_of(tile, coarser, Y);
    const double middle = BLOCK_SIDE / 2.0 - TILE_BORDER;
    const double to_centres = TILE_BORDER - 0.5;
    for (int y = 0; y < stride; y += BLOCK_SIDE) {
        for (int x = 0; x < stride; x += BLOCK_SIDE, to += tile_block_bytes(tile.set)) {
            float4 colour = texel_between(rgba, stride, place_at(across, x + middle) + to_centres,
                                          place_at(down, y + middle) + to_centres);
            write_plain_block(tile_format(tile.set), colour, to);
        }
    }
}

const uint8_t *stand_in_blocks(const manifest *world, tile_id tile, tile_id coarser, const uint8_t *from) {
    static struct kept_tile {
        tile_id id;
        uint8_t *blocks;
        uint32_t use;
    } kept[KEPT_TILES];
    static uint32_t uses;
    struct kept_tile *oldest = kept;
    for (struct kept_tile *entry = kept; entry < kept + KEPT_TILES; entry++) {
        if (entry->blocks && memcmp(&entry->id, &tile, sizeof tile) == 0) {
            entry->use = ++uses;
            return entry->blocks;
        }
        oldest = entry->use < oldest->use ? entry : oldest;
    }
    client_release(oldest->blocks);
    *oldest = (struct kept_tile){tile, client_allocate(tile_size(world, tile.set)), ++uses};
    for (int map = 0; map < tile_maps(world, tile.set); map++) {
        size_t start = map * tile_map_size(tile.set);
        stretch_map(tile, coarser, from + start, oldest->blocks + start);
    }
    return oldest->blocks;
}
