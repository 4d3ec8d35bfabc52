// The three pyramids on the GPU: their caches, their texels and their table.
#pragma once

#include "formats/tiles.h"
#include "render/tile_cache.h"

// `pyramid` is a PYRAMID_ constant.
tile_cache *atlas_cache(int pyramid);

// The RGBA texels of one map of a slot, with its border.
typedef struct slot_texels {
    uint8_t at[SLOT_SIDE][SLOT_SIDE][4];
} slot_texels;

// For the cover and the pages.
void atlas_write(int pyramid, int slot, int map, const slot_texels *texels);
vec2i atlas_corner(int pyramid, int slot);

// A ground tile's heights lie at its texels' corners, with one more all around for the normals:
// [row][column] is the sample (tile.x * SLOT_INSIDE + column - 1, likewise) of the tile's level.
enum { GROUND_SAMPLES = SLOT_INSIDE + 3 };

typedef struct ground_samples {
    float heights_m[GROUND_SAMPLES][GROUND_SAMPLES];
    bool holes[GROUND_SAMPLES][GROUND_SAMPLES];
} ground_samples;

void atlas_write_ground(int slot, int level, const ground_samples *samples);

// The lowest and highest ground, in x and y, of one of the mesh's patches as it would be drawn now.
vec2s atlas_patch_range(tile_key patch);
