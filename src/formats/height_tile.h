// A tile of heights, and its lossless form before deflating. It also builds as WASM.
//
// A level holds every 2^level-th sample of the base, unfiltered, so a coarse vertex is also a fine one.
// Past the world's edge the last sample repeats.
#pragma once

#include "formats/tiles.h"

enum {
    HEIGHT_APRON = 2,
    HEIGHT_TILE_SAMPLES = TILE_SIDE + 1 + 2 * HEIGHT_APRON, // each way
    HEIGHT_PATCH_SIDE = 32,                                 // cells
    HEIGHT_PATCHES = TILE_SIDE / HEIGHT_PATCH_SIDE,
};

typedef struct height_range {
    float lowest_m, highest_m;
} height_range;

// Large: keep it off the stack.
typedef struct height_tile {
    // Of all the base's samples in and around the edge of each patch, not only this level's.
    height_range patches[HEIGHT_PATCHES][HEIGHT_PATCHES];
    // [row][column] is the level's sample (tile.x * TILE_SIDE + column - HEIGHT_APRON, likewise).
    // Always finite: holes are patched over.
    float heights_m[HEIGHT_TILE_SAMPLES][HEIGHT_TILE_SAMPLES];
    uint8_t holes[HEIGHT_TILE_SAMPLES][HEIGHT_TILE_SAMPLES]; // 1 where there is no ground, else 0
} height_tile;

// The samples of a grid that its tile of `side` cells may write: neighbours share an edge, and that
// belongs to the later one.
static inline rect height_tile_own_area(grid_size samples, int x, int y, int side) {
    return (rect){x * side, y * side, side + ((x + 1) * side + 1 == samples.width),
                  side + ((y + 1) * side + 1 == samples.height)};
}

// `has_holes` is the manifest's.
size_t height_tile_size(bool has_holes);
void height_tile_pack(const height_tile *tile, bool has_holes, uint8_t *packed);

// False if the bytes are not a tile. Safe on any bytes.
bool height_tile_unpack(bytes packed, bool has_holes, height_tile *tile);

// The ground at a place from 0 to TILE_SIDE, in cells from the tile's first sample inside its apron.
float height_tile_at(const height_tile *tile, double x, double y);
