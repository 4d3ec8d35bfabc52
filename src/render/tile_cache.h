// Keeps the tiles of a pyramid that are wanted most in a fixed number of slots. It only does the
// accounts: render/atlases.h gives the slots texels. Each round goes:
//
//     tile_cache_begin, tile_cache_want for every tile, tile_cache_choose,
//     and then tile_cache_place for each wanted tile that tile_cache_lacks and whose data is at hand.
#pragma once

#include "render/scene.h"
#include "render/uniforms.h"

enum { CACHE_MAX_SLOTS = 1024, CACHE_MAX_WANTS = 8192 };

typedef struct tile_key {
    int level, x, y;
} tile_key;

typedef struct pyramid_shape {
    double texel_x_m, texel_z_m; // of level 0
    int width, height;           // in those texels
    int baked_level;             // the one that is level 0 in the world folder
    int top_level;               // has at most two tiles each way
} pyramid_shape;

typedef struct tile_want {
    tile_key tile;
    float rank; // lower ones come first
} tile_want;

typedef struct tile_slot {
    tile_key tile;
    uint32_t round;      // when it was last wanted; 0 if it is empty
    uint32_t seen_round; // when it was last known to be in the picture
    bool is_stale;       // still shown, but due to be filled again
    map_area stale_area;
} tile_slot;

typedef struct tile_cache {
    pyramid_shape shape;
    int columns;      // of slots, and as many rows
    int capacity;     // at most columns squared; it may be lowered at any time
    float level_bias; // shaders ask for levels this much coarser

    tile_want wants[CACHE_MAX_WANTS];
    int want_count;
    int asked_count; // before tile_cache_choose dropped what does not fit

    uint32_t round;
    uint32_t placements;     // so far
    uint32_t changed_levels; // a bit for each level of the table that the GPU has yet to see
    tile_slot slots[CACHE_MAX_SLOTS];
    vec2i table[TABLE_CELLS];        // as the shaders read it
    uint32_t wanted_in[TABLE_CELLS]; // the last round that each cell was wanted in
} tile_cache;

void tile_cache_reset(tile_cache *cache, pyramid_shape shape, int columns);

// Starts a round, in which the top level is already wanted.
void tile_cache_begin(tile_cache *cache);

// Also wants its ancestors, ranked before it. Ignores a tile outside the pyramid.
void tile_cache_want(tile_cache *cache, tile_key tile, float rank);

// Sorts the wants and keeps as many as fit.
void tile_cache_choose(tile_cache *cache);

// Whether a tile was chosen, but is missing or stale.
bool tile_cache_lacks(const tile_cache *cache, tile_key tile);

// Says that a tile is in this round's picture, and not only wanted as another's ancestor.
void tile_cache_see(tile_cache *cache, tile_key tile);

// The texels that a tile lacks, counted from the corner of its border: all, unless it is only stale.
rect tile_cache_lacking_texels(const tile_cache *cache, tile_key tile);
#define WHOLE_SLOT ((rect){0, 0, SLOT_SIDE, SLOT_SIDE})

// Gives a chosen tile a slot, for the caller to fill: its own, or the one unwanted for longest.
int tile_cache_place(tile_cache *cache, tile_key tile);

// -1 if the tile is missing.
int tile_cache_slot(const tile_cache *cache, tile_key tile);

bool tile_cache_has_top(const tile_cache *cache);

// Makes stale every tile up to `coarsest_level` that reaches into an area, borders included.
void tile_cache_outdate(tile_cache *cache, map_area area, int coarsest_level);

// The tile that a cell of the table holds when it has this tag.
tile_key tile_of_cell(int cell, int tag);

map_area area_of_tile(const pyramid_shape *shape, tile_key tile);

// The tiles of a level that an area reaches, cut to the pyramid.
rect tiles_over(const pyramid_shape *shape, int level, map_area area);

static inline tile_key tile_parent(tile_key tile) {
    return (tile_key){tile.level + 1, tile.x / 2, tile.y / 2};
}

#define EVERYWHERE ((map_area){-1e9, -1e9, 1e9, 1e9})
