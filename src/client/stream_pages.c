#include "client/stream_pages.h"

#include "client/bake_reader.h"
#include "client/overlay.h"
#include "kernels/run/block_codec.h"
#include "render/compose.h"
#include "render/feedback.h"

static_assert((int)PAGE_SIDE == (int)SLOT_INSIDE, "a baked page fills a slot");

enum { FEWEST_PAGES = 32 };
#define BIAS_STEP 0.25f

static tile_key seen[CACHE_MAX_WANTS];
static int seen_count;

// A page takes a software adapter a tenth of a second, so it makes do with under half as many.
static float least_bias(const scene *scene) {
    return scene->is_software ? 1 : 0;
}

void pages_start(const scene *scene) {
    seen_count = 0;
    atlas_cache(PYRAMID_PAGES)->level_bias = least_bias(scene);
}

static const pyramid_shape *shape_of(int pyramid) {
    return &atlas_cache(pyramid)->shape;
}

static double page_texel_m(tile_key page) {
    return ldexp(shape_of(PYRAMID_PAGES)->texel_x_m, page.level);
}

static map_area page_reach(tile_key page) {
    return area_grown(area_of_tile(shape_of(PYRAMID_PAGES), page), SLOT_BORDER * page_texel_m(page));
}

static bool is_repainted(map_area area) {
    return overlay.repaints && overlay.repaints(area);
}

bool page_is_baked(const scene *scene, tile_key page) {
    return scene->settings.baked > 0 && scene->world->page_texels.width > 0 && !bake_has_live_rules() &&
           page.level >= shape_of(PYRAMID_PAGES)->baked_level && !is_repainted(page_reach(page));
}

// The coarsest level whose texels are no wider than this. It matches the shaders' cover_level_of.
static int level_for(int pyramid, double texel_m) {
    return floor(log2(texel_m / shape_of(pyramid)->texel_x_m) + 0.01);
}

// The ground only steers the projection, and between the heightmap's samples it is smooth.
static int ground_level_of(tile_key page) {
    int exact = level_for(PYRAMID_GROUND, page_texel_m(page));
    int enough = MIN(exact + 4, shape_of(PYRAMID_GROUND)->baked_level);
    return CLAMP(MAX(exact, enough), 0, shape_of(PYRAMID_GROUND)->top_level);
}

static int cover_level_of(tile_key page, int coarser_by) {
    const pyramid_shape *cover = shape_of(PYRAMID_COVER);
    int level = level_for(PYRAMID_COVER, page_texel_m(page)) + coarser_by;
    int finest = level < cover->baked_level && is_repainted(page_reach(page)) ? 0 : cover->baked_level;
    return CLAMP(level, finest, cover->top_level);
}

static void want_over(int pyramid, int level, map_area area, float rank) {
    rect tiles = tiles_over(shape_of(pyramid), level, area);
    for (int i = 0; i < tiles.width * tiles.height; i++) {
        tile_cache_want(atlas_cache(pyramid),
                        (tile_key){level, tiles.x + i % tiles.width, tiles.y + i / tiles.width}, rank);
    }
}

static void see_cover(tile_key page, int level) {
    rect tiles = tiles_over(shape_of(PYRAMID_COVER), level, page_reach(page));
    for (rect tile = {0}; area_next_piece(tiles, 1, &tile);) {
        tile_cache_see(atlas_cache(PYRAMID_COVER), (tile_key){level, tile.x, tile.y});
    }
}

// Shading dithers between a page and its parent.
void pages_see_lacking(void) {
    tile_cache *pages = atlas_cache(PYRAMID_PAGES);
    for (int i = 0; i < seen_count; i++) {
        if (tile_cache_lacks(pages, seen[i])) {
            tile_cache_see(pages, seen[i]);
            tile_cache_see(pages, tile_parent(seen[i]));
            for (int coarser_by = 0; coarser_by <= CHARACTER_COARSENESS; coarser_by++) {
                see_cover(tile_parent(seen[i]), cover_level_of(seen[i], coarser_by));
            }
        }
    }
}

static bool lacks_over(int pyramid, int level, map_area area) {
    rect tiles = tiles_over(shape_of(pyramid), level, area);
    for (int i = 0; i < tiles.width * tiles.height; i++) {
        if (tile_cache_lacks(atlas_cache(pyramid),
                             (tile_key){level, tiles.x + i % tiles.width, tiles.y + i / tiles.width})) {
            return true;
        }
    }
    return false;
}

// When the picture wants more than the cache holds, all of it gets a little blurrier. A step back
// usually brings 1.4 times the pages, but may bring 4: so it is not tried again from the same spot.
static void adapt_bias(const scene *scene, tile_cache *pages) {
    static world_point overflowed_at;
    static int overflowed_capacity;
    bool has_overflowed =
        pages->capacity <= overflowed_capacity &&
        glms_vec3_norm(point_minus(scene->eye, overflowed_at)) <= 0.05f * scene->clearance_m;
    float bias = pages->level_bias;
    if (pages->asked_count > pages->capacity && bias < pages->shape.top_level) {
        bias += BIAS_STEP;
        overflowed_at = scene->eye;
        overflowed_capacity = pages->capacity;
    } else if (pages->asked_count < (has_overflowed ? 0.2f : 0.7f) * pages->capacity &&
               bias > least_bias(scene)) {
        bias -= BIAS_STEP;
    }
    if (bias != pages->level_bias) {
        pages->level_bias = bias;
        feedback_outdate();
    }
}

void pages_want(const scene *scene) {
    tile_cache *pages = atlas_cache(PYRAMID_PAGES);
    int slots = pages->columns * pages->columns;
    pages->capacity = scene->settings.pages > 0 ? CLAMP(scene->settings.pages, FEWEST_PAGES, slots) : slots;

    bool is_news = feedback_take(seen, &seen_count);
    tile_cache_begin(pages);
    for (int i = 0; i < seen_count; i++) {
        tile_cache_want(pages, seen[i], -seen[i].level);
    }
    tile_cache_choose(pages);
    if (is_news) {
        adapt_bias(scene, pages);
    }

    for (int i = 0; i < pages->want_count; i++) {
        tile_key page = pages->wants[i].tile;
        map_area reach = page_reach(page);
        bool is_composed = !page_is_baked(scene, page);
        // Near cover matters most: without it a near page would be made of a blur.
        int cover_level =
            cover_level_of(page, is_composed || scene->world->colour_strength > 0 ? 0 : CHARACTER_COARSENESS);
        want_over(PYRAMID_COVER, cover_level, reach,
                  -cover_level - 0.01f * (pages->shape.top_level - page.level));
        if (is_composed && tile_cache_lacks(pages, page)) {
            want_over(PYRAMID_GROUND, ground_level_of(page), reach, 0);
        }
    }
}

static bool fetch(tile_key page) {
    int level = page.level - shape_of(PYRAMID_PAGES)->baked_level;
    const uint8_t *maps = bake_tile((tile_id){TILES_PAGES, level, page.x, page.y});
    if (!maps) {
        return false;
    }
    int slot = tile_cache_place(atlas_cache(PYRAMID_PAGES), page);
    compose_page(page, slot, true, ground_level_of(page), cover_level_of(page, 0));
    for (int map = 0; map < MATERIAL_MAPS; map++) {
        static slot_texels texels;
        blocks_decode(KNOLL_FORMAT_BC7, maps + map * tile_map_size(TILES_PAGES), SLOT_SIDE, SLOT_SIDE,
                      texels.at[0][0]);
        atlas_write(PYRAMID_PAGES, slot, map, WHOLE_SLOT, &texels);
    }
    return true;
}

bool page_fill(const scene *scene, tile_key page) {
    if (page_is_baked(scene, page)) {
        return fetch(page);
    }
    int ground_level = ground_level_of(page);
    int cover_level = cover_level_of(page, 0);
    if (lacks_over(PYRAMID_GROUND, ground_level, page_reach(page)) ||
        lacks_over(PYRAMID_COVER, cover_level, page_reach(page))) {
        return false;
    }
    compose_page(page, tile_cache_place(atlas_cache(PYRAMID_PAGES), page), false, ground_level, cover_level);
    return true;
}
