// Keeps the GPU's caches filled with what the view needs. Each update wants tiles anew, and fills
// as many of the missing ones as a frame can afford.
#include "client/stream.h"

#include "client/bake_reader.h"
#include "client/cover_tiles.h"
#include "client/heights.h"
#include "client/materials.h"
#include "client/overlay.h"
#include "client/pace.h"
#include "client/part.h"
#include "client/stream_pages.h"
#include "client/vegetation.h"
#include "render/feedback.h"
#include "render/ground_levels.h"
#include "render/palette.h"
#include "render/views.h"

// Pages cost the CPU next to nothing to compose, so their number is limited instead.
enum { COMPOSED_A_FRAME = 48 };

ground_overlay overlay;

static struct {
    bool has_first_view;
    bool is_edited;    // since the last update
    bool is_restyling; // someone waits to see new rules, and would rather have them soon than smoothly
    bool is_drafting;
    bool is_draft_due; // the rules have changed since the last sweep began
    settings applied;
} stream;

typedef struct progress {
    bool shows_edit; // so no stale tile in the picture may wait
    bool has_filled;
    int composed;
    int activity;
} progress;

static void start(scene *scene) {
    materials_start();
    stream.has_first_view = stream.is_drafting = stream.is_draft_due = false;
    stream.applied = scene->settings;
    pages_start(scene);
}

void overlay_changed(map_area area) {
    for (int pyramid = 0; pyramid < PYRAMID_COUNT; pyramid++) {
        tile_cache_outdate(atlas_cache(pyramid), area, PYRAMID_MAX_LEVELS);
    }
    vegetation_changed(area);
    stream.is_edited = true;
}

void overlay_repainted(map_area area, double coarsest_texel_m) {
    for (int pyramid = PYRAMID_COVER; pyramid <= PYRAMID_PAGES; pyramid++) {
        tile_cache *cache = atlas_cache(pyramid);
        // A page reads the cover whose texels are up to twice as fine as its own.
        int level = ilogb(coarsest_texel_m / cache->shape.texel_x_m) + (pyramid == PYRAMID_PAGES);
        tile_cache_outdate(cache, area, level);
    }
}

bool stream_has_first_view(void) {
    return stream.has_first_view;
}

static void begin_sweep(void) {
    tile_cache_outdate(atlas_cache(PYRAMID_COVER), EVERYWHERE, PYRAMID_MAX_LEVELS);
    tile_cache_outdate(atlas_cache(PYRAMID_PAGES), EVERYWHERE, PYRAMID_MAX_LEVELS);
    stream.is_restyling = true;
    stream.is_drafting = stream.is_draft_due;
    stream.is_draft_due = false;
}

// Rules that are not baked take over a second for a whole view, so a draft sweeps it first. That is left to
// finish, or a slider that keeps moving would never reach the last tiles. Software would not show it.
static void restyle(scene *scene) {
    stream.is_draft_due = bake_has_live_rules() && !scene->is_software;
    if (!stream.is_drafting || !stream.is_draft_due) {
        begin_sweep();
    }
}

static bool shows_masks(const settings *settings) {
    return settings->debug >= DEBUG_slope && settings->debug <= DEBUG_flow;
}

static void outdate_composed_pages(const scene *scene) {
    tile_cache *pages = atlas_cache(PYRAMID_PAGES);
    bool has_baked =
        scene->settings.baked > 0 && scene->world->page_texels.width > 0 && !bake_has_live_rules();
    tile_cache_outdate(pages, EVERYWHERE, has_baked ? pages->shape.baked_level - 1 : PYRAMID_MAX_LEVELS);
}

static void apply_settings(const scene *scene) {
    const settings *settings = &scene->settings;
    if (shows_masks(settings) && !shows_masks(&stream.applied)) {
        tile_cache_outdate(atlas_cache(PYRAMID_COVER), EVERYWHERE, PYRAMID_MAX_LEVELS);
    }
    if (settings->baked != stream.applied.baked) {
        tile_cache_outdate(atlas_cache(PYRAMID_PAGES), EVERYWHERE, PYRAMID_MAX_LEVELS);
    } else if (settings->sharpness != stream.applied.sharpness || settings->relief != stream.applied.relief) {
        outdate_composed_pages(scene);
    }
    stream.applied = *settings;
}

// The mesh needs tiles all around, for shadows and for turning. Normals need finer ones, in view.
static void want_ground(const scene *scene) {
    tile_cache *ground = atlas_cache(PYRAMID_GROUND);
    ground_level_uniforms levels = ground_levels_for(scene);
    view_uniforms view = camera_view(scene, (vec2s){0});
    map_area eye = {scene->eye.x, scene->eye.z, scene->eye.x, scene->eye.z};
    for (int level = ground->shape.top_level - 1; level >= 0; level--) {
        float range_m = ground_range_m(&levels, level);
        rect tiles = tiles_over(&ground->shape, level, area_grown(eye, NORMAL_REACH * range_m));
        for (int i = 0; i < tiles.width * tiles.height; i++) {
            tile_key tile = {level, tiles.x + i % tiles.width, tiles.y + i / tiles.width};
            map_area area = area_of_tile(&ground->shape, tile);
            float ranges = ground_distance_m(scene, area) / range_m;
            // The margin brings a tile before the mesh needs it.
            if (ranges < 1.1f ||
                (ranges < NORMAL_REACH && view_sees(&view, scene, area, scene->lowest_m, scene->highest_m))) {
                tile_cache_want(ground, tile, ranges - 0.01f * level);
            }
        }
    }
}

static bool fill_ground(const scene *scene UNUSED, tile_key tile) {
    static ground_samples samples;
    tile_cache *ground = atlas_cache(PYRAMID_GROUND);
    rect patches = ground_patches_under(tile_cache_lacking_texels(ground, tile));
    if (!heights_of_tile(tile, ground_samples_under(patches), &samples)) {
        return false;
    }
    atlas_write_ground(tile_cache_place(ground, tile), tile.level, patches, &samples);
    feedback_outdate();
    return true;
}

static bool fill_cover(const scene *scene, tile_key tile) {
    static cover_texels texels;
    tile_cache *cover = atlas_cache(PYRAMID_COVER);
    bool with_masks = shows_masks(&scene->settings);
    rect part = tile_cache_lacking_texels(cover, tile);
    if (!cover_of_tile(scene->world, (cover_order){tile, part, with_masks, stream.is_drafting}, &texels)) {
        return false;
    }
    int slot = tile_cache_place(cover, tile);
    for (int map = 0; map < cover_map_count(scene->world); map++) {
        if (map != COVER_MASKS || with_masks) {
            atlas_write(PYRAMID_COVER, slot, map, part, &texels.maps[map]);
        }
    }
    bool is_whole = part.width == SLOT_SIDE && part.height == SLOT_SIDE;
    if (tile.level == cover->shape.top_level && tile.x == 0 && tile.y == 0 && is_whole) {
        float shares[LAYER_LIMIT];
        cover_shares(scene->world, &texels, shares);
        palette_set_shares(scene->world, shares);
    }
    return true;
}

static bool fill_page(const scene *scene, tile_key page) {
    return materials_have_any() && page_fill(scene, page);
}

// A dab outdates every level above it. Those that nobody is looking at can wait until the brush rests.
static bool shows_in_picture(int pyramid, tile_key tile) {
    const tile_cache *cache = atlas_cache(pyramid);
    int slot = tile_cache_slot(cache, tile);
    return pyramid == PYRAMID_GROUND || slot < 0 || cache->slots[slot].seen_round == cache->round;
}

// `fill` is false if its data is on its way. However slow the machine, one tile a frame is filled.
// Returns whether none is lacking now.
static bool fill_lacking(const scene *scene, int pyramid, bool (*fill)(const struct scene *, tile_key),
                         progress *progress) {
    const tile_cache *cache = atlas_cache(pyramid);
    bool is_whole = true;
    for (int i = 0; i < cache->want_count; i++) {
        tile_key tile = cache->wants[i].tile;
        if (!tile_cache_lacks(cache, tile)) {
            continue;
        }
        bool is_composed = pyramid == PYRAMID_PAGES && !page_is_baked(scene, tile);
        bool has_room =
            is_composed ? stream.is_restyling || progress->composed < COMPOSED_A_FRAME
                        : !progress->has_filled || pace_has_time(progress->shows_edit || stream.is_restyling);
        bool is_now = progress->shows_edit && (is_composed || tile_cache_slot(cache, tile) >= 0)
                          ? shows_in_picture(pyramid, tile)
                          : has_room;
        if (!is_now && !scene->is_software) {
            progress->activity |= ACTIVITY_WORKING;
        } else if (fill(scene, tile)) {
            progress->has_filled = true;
            progress->composed += is_composed;
            progress->activity |= ACTIVITY_CHANGED | ACTIVITY_WORKING;
        } else {
            progress->activity |= ACTIVITY_WAITING;
        }
        is_whole &= !tile_cache_lacks(cache, tile);
    }
    return is_whole;
}

// Nothing large comes before the first view.
static int load_materials(const scene *scene) {
    int activity = materials_load(scene->world, stream.has_first_view ? palette_steps_seen(scene) : 1);
    if (activity & ACTIVITY_CHANGED) {
        outdate_composed_pages(scene);
    }
    return activity | (stream.has_first_view ? 0 : ACTIVITY_WAITING);
}

static bool has_top_levels(void) {
    for (int pyramid = 0; pyramid < PYRAMID_COUNT; pyramid++) {
        if (!tile_cache_has_top(atlas_cache(pyramid))) {
            return false;
        }
    }
    return true;
}

static int update(scene *scene, float elapsed_s UNUSED) {
    apply_settings(scene);
    tile_cache_begin(atlas_cache(PYRAMID_GROUND));
    tile_cache_begin(atlas_cache(PYRAMID_COVER));
    // Until the whole world shows, coarsely, nothing else competes for the network.
    if (stream.has_first_view) {
        want_ground(scene);
    }
    pages_want(scene);
    tile_cache_choose(atlas_cache(PYRAMID_GROUND));
    tile_cache_choose(atlas_cache(PYRAMID_COVER));

    pages_see_lacking();

    progress progress = {.shows_edit = stream.is_edited,
                         .activity = load_materials(scene) | (stream.is_edited ? ACTIVITY_MOVED : 0)};
    stream.is_edited = false;
    fill_lacking(scene, PYRAMID_GROUND, fill_ground, &progress);
    bool is_swept = fill_lacking(scene, PYRAMID_COVER, fill_cover, &progress);
    is_swept &= fill_lacking(scene, PYRAMID_PAGES, fill_page, &progress);
    if (is_swept && stream.is_drafting) {
        begin_sweep();
        progress.activity |= ACTIVITY_WORKING;
    }
    stream.is_restyling &= progress.activity != 0;

    if (!has_top_levels()) {
        return progress.activity | ACTIVITY_BLOCKED;
    }
    stream.has_first_view = true;
    return progress.activity | (feedback_needs_frame() ? ACTIVITY_CHANGED : 0) |
           (feedback_is_current() ? 0 : ACTIVITY_WAITING);
}

const client_part part_stream = {.start = start, .restyle = restyle, .update = update};
