#include "render/tile_cache.h"

#include "world/areas.h"

#include <stdlib.h>
#include <string.h>

static int cell_of(tile_key tile) {
    return TABLE_CELL(tile.level, tile.x, tile.y);
}

tile_key tile_of_cell(int cell, int tag) {
    int wraps = tag - 1;
    return (tile_key){.level = cell / (TABLE_SIDE * TABLE_SIDE),
                      .x = wraps % (1 << TAG_SHIFT) * TABLE_SIDE + cell % TABLE_SIDE,
                      .y = (wraps >> TAG_SHIFT) * TABLE_SIDE + cell / TABLE_SIDE % TABLE_SIDE};
}

map_area area_of_tile(const pyramid_shape *shape, tile_key tile) {
    double width_m = ldexp(shape->texel_x_m, tile.level + SLOT_SHIFT);
    double depth_m = ldexp(shape->texel_z_m, tile.level + SLOT_SHIFT);
    return (map_area){tile.x * width_m, tile.y * depth_m, (tile.x + 1) * width_m, (tile.y + 1) * depth_m};
}

static int tile_at(double metres, double texel_m, int size, int level) {
    return (int)CLAMP(metres / texel_m, 0, size - 1) >> (level + SLOT_SHIFT);
}

rect tiles_over(const pyramid_shape *shape, int level, map_area area) {
    int x = tile_at(area.west_m, shape->texel_x_m, shape->width, level);
    int y = tile_at(area.north_m, shape->texel_z_m, shape->height, level);
    return (rect){x, y, tile_at(area.east_m, shape->texel_x_m, shape->width, level) - x + 1,
                  tile_at(area.south_m, shape->texel_z_m, shape->height, level) - y + 1};
}

void tile_cache_reset(tile_cache *cache, pyramid_shape shape, int columns) {
    memset(cache, 0, sizeof *cache);
    cache->shape = shape;
    cache->columns = columns;
    cache->capacity = columns * columns;
}

void tile_cache_begin(tile_cache *cache) {
    cache->round++;
    cache->want_count = 0;
    for (int i = 0; i < 4; i++) {
        tile_cache_want(cache, (tile_key){cache->shape.top_level, i % 2, i / 2}, -INFINITY);
    }
}

static bool is_in_pyramid(const pyramid_shape *shape, tile_key tile) {
    return tile.level >= 0 && tile.level <= shape->top_level && tile.x >= 0 && tile.y >= 0 &&
           tile.x <= (shape->width - 1) >> (tile.level + SLOT_SHIFT) &&
           tile.y <= (shape->height - 1) >> (tile.level + SLOT_SHIFT);
}

// Of two tiles that share a cell of the table, the first to be wanted gets it.
void tile_cache_want(tile_cache *cache, tile_key tile, float rank) {
    while (is_in_pyramid(&cache->shape, tile) && cache->wanted_in[cell_of(tile)] != cache->round &&
           cache->want_count < CACHE_MAX_WANTS) {
        cache->wanted_in[cell_of(tile)] = cache->round;
        cache->wants[cache->want_count++] = (tile_want){tile, rank};
        tile = tile_parent(tile);
        rank -= 1;
    }
}

static int by_rank(const void *first, const void *second) {
    const tile_want *a = first;
    const tile_want *b = second;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : cell_of(a->tile) - cell_of(b->tile);
}

static void evict(tile_cache *cache, int slot) {
    if (cache->slots[slot].round) {
        tile_key tile = cache->slots[slot].tile;
        cache->table[cell_of(tile)] = (vec2i){0};
        cache->changed_levels |= 1U << tile.level;
        cache->slots[slot].round = 0;
    }
}

void tile_cache_choose(tile_cache *cache) {
    qsort(cache->wants, cache->want_count, sizeof cache->wants[0], by_rank);
    cache->asked_count = cache->want_count;
    for (; cache->want_count > cache->capacity; cache->want_count--) {
        cache->wanted_in[cell_of(cache->wants[cache->want_count - 1].tile)] = 0;
    }
    for (int slot = cache->capacity; slot < cache->columns * cache->columns; slot++) {
        evict(cache, slot);
    }
    for (int i = 0; i < cache->want_count; i++) {
        int slot = tile_cache_slot(cache, cache->wants[i].tile);
        if (slot >= 0) {
            cache->slots[slot].round = cache->round;
        }
    }
}

static int slot_in_cell(const tile_cache *cache, int cell) {
    vec2i entry = cache->table[cell];
    return entry.x ? (entry.y >> 8) * cache->columns + (entry.y & 255) : -1;
}

int tile_cache_slot(const tile_cache *cache, tile_key tile) {
    return cache->table[cell_of(tile)].x == TABLE_TAG(tile.x, tile.y) ? slot_in_cell(cache, cell_of(tile))
                                                                      : -1;
}

bool tile_cache_lacks(const tile_cache *cache, tile_key tile) {
    if (cache->wanted_in[cell_of(tile)] != cache->round) {
        return false;
    }
    // The cell may be held for another chosen tile, which leaves this one out.
    int slot = slot_in_cell(cache, cell_of(tile));
    return slot < 0 || cache->slots[slot].round != cache->round || cache->slots[slot].is_stale;
}

void tile_cache_see(tile_cache *cache, tile_key tile) {
    int slot = is_in_pyramid(&cache->shape, tile) ? tile_cache_slot(cache, tile) : -1;
    if (slot >= 0) {
        cache->slots[slot].seen_round = cache->round;
    }
}

// The texel at a distance into a tile, moved on by some and held to the slot.
static int slot_texel(double metres, double texel_m, int further) {
    return (int)CLAMP(floor(metres / texel_m) + SLOT_BORDER + further, 0, SLOT_SIDE - 1);
}

rect tile_cache_lacking_texels(const tile_cache *cache, tile_key tile) {
    int slot = tile_cache_slot(cache, tile);
    if (slot < 0 || !cache->slots[slot].is_stale) {
        return WHOLE_SLOT;
    }
    map_area stale = cache->slots[slot].stale_area;
    map_area whole = area_of_tile(&cache->shape, tile);
    double texel_x_m = ldexp(cache->shape.texel_x_m, tile.level);
    double texel_z_m = ldexp(cache->shape.texel_z_m, tile.level);
    return area_between(slot_texel(stale.west_m - whole.west_m, texel_x_m, -SLOT_BORDER),
                        slot_texel(stale.north_m - whole.north_m, texel_z_m, -SLOT_BORDER),
                        slot_texel(stale.east_m - whole.west_m, texel_x_m, SLOT_BORDER),
                        slot_texel(stale.south_m - whole.north_m, texel_z_m, SLOT_BORDER));
}

int tile_cache_place(tile_cache *cache, tile_key tile) {
    int slot = slot_in_cell(cache, cell_of(tile));
    if (slot < 0) {
        slot = 0;
        for (int other = 1; other < cache->capacity; other++) {
            slot = cache->slots[other].round < cache->slots[slot].round ? other : slot;
        }
    }
    evict(cache, slot);
    cache->slots[slot] = (tile_slot){.tile = tile, .round = cache->round};
    cache->table[cell_of(tile)] =
        (vec2i){TABLE_TAG(tile.x, tile.y), slot / cache->columns << 8 | slot % cache->columns};
    cache->changed_levels |= 1U << tile.level;
    cache->placements++;
    return slot;
}

bool tile_cache_has_top(const tile_cache *cache) {
    for (int i = 0; i < 4; i++) {
        tile_key tile = {cache->shape.top_level, i % 2, i / 2};
        if (is_in_pyramid(&cache->shape, tile) && tile_cache_slot(cache, tile) < 0) {
            return false;
        }
    }
    return true;
}

void tile_cache_outdate(tile_cache *cache, map_area area, int coarsest_level) {
    double texel_m = MAX(cache->shape.texel_x_m, cache->shape.texel_z_m);
    for (tile_slot *slot = cache->slots; slot < cache->slots + cache->capacity; slot++) {
        map_area reach = area_grown(area_of_tile(&cache->shape, slot->tile),
                                    ldexp(SLOT_BORDER * texel_m, slot->tile.level));
        if (slot->tile.level <= coarsest_level && areas_overlap(area, reach)) {
            map_area before = slot->is_stale ? slot->stale_area : area;
            slot->stale_area = (map_area){MIN(before.west_m, area.west_m), MIN(before.north_m, area.north_m),
                                          MAX(before.east_m, area.east_m), MAX(before.south_m, area.south_m)};
            slot->is_stale = true;
        }
    }
}
