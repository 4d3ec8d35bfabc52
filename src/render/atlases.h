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

// The cover's maps. In a world with a colour map, the last holds its gains.
static inline int cover_map_count(const manifest *world) {
    return COVER_WEIGHTS + tile_maps(world, TILES_WEIGHTS) + tile_maps(world, TILES_COLOURS);
}

// For the cover and the pages. The texels are those of `part`, in packed rows.
void atlas_write(int pyramid, int slot, int map, rect part, const slot_texels *texels);
vec2i atlas_corner(int pyramid, int slot);

// A ground tile's heights lie at its texels' corners, with one more all around for the normals:
// [row][column] is the sample (tile.x * SLOT_INSIDE + column - 1, likewise) of the tile's level.
enum { GROUND_SAMPLES = SLOT_INSIDE + 3 };

typedef struct ground_samples {
    float heights_m[GROUND_SAMPLES][GROUND_SAMPLES];
    bool holes[GROUND_SAMPLES][GROUND_SAMPLES];
} ground_samples;

// The mesh's patches in a tile that some of its slot's texels reach, and the samples that those need.
rect ground_patches_under(rect texels);
rect ground_samples_under(rect patches);

void atlas_write_ground(int slot, int level, rect part, const ground_samples *samples); // in patches

// The least and the most of three things: the slope along x, the height, and the slope along z.
typedef struct patch_bounds {
    vec3s least, most;
} patch_bounds;

// Of one of the mesh's patches, as it would be drawn now.
patch_bounds atlas_patch_bounds(tile_key patch);
