#include "client/bake_reader.h"

#include "client/downloads.h"
#include "client/stand_ins.h"

#include <stdio.h>
#include <string.h>

enum { KEPT_HEIGHT_TILES = 64, FAILURES_BEFORE_REFRESH = 4 };

typedef struct kept_heights {
    height_tile *tile;
    int level, x, y;
    uint32_t use; // 0 if it holds nothing
} kept_heights;

static manifest world;
static rule_set baked_rules;
static manifest offered; // for its rules
static bool is_restyled, has_live_rules;
static digest_text opened;
static bool is_current; // the pointer was read, and named the opened bake
static int failures_seen;
static kept_heights kept[KEPT_HEIGHT_TILES];
static uint32_t uses;
static site_part shown_part;

static bake_path path_in(const digest_text *bake, const char *file) {
    bake_path path;
    snprintf(path.text, sizeof path.text, BAKES_FOLDER "/%s/%s", bake->text, file);
    return path;
}

bake_path bake_file(const char *file) {
    return path_in(&opened, file);
}

void bake_refresh(void) {
    is_current = false;
    download_renew(POINTER_FILE);
}

bool bake_is_current(void) {
    return is_current;
}

// Decoding zeroes a manifest first, so equal ones are equal byte for byte.
static bool is_same(const void *one, const void *other, size_t size) {
    return memcmp(one, other, size) == 0;
}

static void choose_rules(void) {
    const rule_set *rules = manifests_take_same_rules(&offered, &world) ? &offered.rules : &baked_rules;
    is_restyled |= !is_same(rules, &world.rules, sizeof *rules);
    has_live_rules = !is_same(rules, &baked_rules, sizeof *rules);
    world.rules = *rules;
}

void bake_show_rules(uint8_t *file, size_t size) {
    job job;
    job_begin(&job, NULL);
    if (!manifest_decode(&job, MANIFEST_FILE, (bytes){file, size}, &offered)) {
        memset(&offered, 0, sizeof offered);
    }
    choose_rules();
}

const rule_set *bake_rules(void) {
    return &baked_rules;
}

bool bake_has_live_rules(void) {
    return has_live_rules;
}

bool bake_take_restyle(void) {
    bool was_restyled = is_restyled;
    is_restyled = false;
    return was_restyled;
}

// Whether what is on the GPU can stay until the cover and the pages have been filled again.
static bool differs_only_in_style(const manifest *next) {
    static const bake_part restyled[] = {PART_WEIGHTS, PART_PAGES, PART_CANOPY, PART_IMAGES, PART_COLOURS};
    manifest alike;
    memcpy(&alike, next, sizeof alike);
    alike.rules = world.rules;
    alike.blend = world.blend;
    for (int i = 0; i < COUNT_OF(restyled); i++) {
        alike.part_keys[restyled[i]] = world.part_keys[restyled[i]];
    }
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        memcpy(alike.layers[layer].tint, world.layers[layer].tint, sizeof alike.layers[layer].tint);
    }
    return is_same(&alike, &world, sizeof alike);
}

// A file that is damaged now may be whole when it is fetched again, so the client carries on.
static const manifest *refuse(const job *job, const char *path) {
    host_failed(job->error.message);
    download_reject(path);
    return NULL;
}

const manifest *bake_poll(void) {
    // Files go missing when a new bake replaces theirs.
    if (downloads_failures() >= failures_seen + FAILURES_BEFORE_REFRESH) {
        failures_seen = downloads_failures();
        is_current = false;
        download_reject(POINTER_FILE);
    }
    bytes pointer = is_current ? (bytes){0} : download_file(POINTER_FILE);
    if (!pointer.data) {
        return NULL;
    }
    job job;
    job_begin(&job, NULL);
    digest_text named;
    if (!pointer_decode(&job, POINTER_FILE, pointer, &named)) {
        return refuse(&job, POINTER_FILE);
    }
    is_current = strcmp(named.text, opened.text) == 0;
    bake_path path = path_in(&named, MANIFEST_FILE);
    bytes file = is_current ? (bytes){0} : download_file(path.text);
    if (!file.data) {
        return NULL;
    }
    manifest decoded;
    if (!manifest_decode(&job, MANIFEST_FILE, file, &decoded)) {
        return refuse(&job, path.text);
    }

    bool needs_start = !differs_only_in_style(&decoded);
    memcpy(&world, &decoded, sizeof world);
    baked_rules = world.rules;
    opened = named;
    is_current = true;
    choose_rules();
    is_restyled = !needs_start;
    if (!needs_start) {
        return NULL;
    }
    for (int i = 0; i < KEPT_HEIGHT_TILES; i++) {
        kept[i].use = 0;
    }
    return &world;
}

void bake_show_part(double west_m, double north_m, double east_m, double south_m, double spacing_m) {
    shown_part = (site_part){west_m, north_m, east_m, south_m, spacing_m};
}

const site_part *bake_shown_part(void) {
    return &shown_part;
}

// The tile itself, or the nearest coarser one that there is a file for.
static tile_id held_tile_over(tile_id tile) {
    while (!site_holds_tile(&shown_part, &world, tile)) {
        tile = (tile_id){tile.set, tile.level + 1, tile.x / 2, tile.y / 2};
    }
    return tile;
}

const uint8_t *bake_tile(tile_id tile) {
    tile_id held = held_tile_over(tile);
    shard_place place = tile_place(held);
    const uint8_t *contents =
        download_entry(bake_file(place.file).text, place.entry, tile_size(&world, tile.set));
    return contents && held.level > tile.level ? stand_in_blocks(&world, tile, held, contents) : contents;
}

const uint8_t *bake_material(int step, int layer) {
    material_step about = material_step_of(&world, step);
    return download_entry(bake_file(about.file).text, layer, about.layer_size);
}

const uint8_t *bake_whole(const char *file, size_t size) {
    return download_entry(bake_file(file).text, 0, size);
}

// Takes over the entry that was used longest ago. It holds nothing until its use is set.
static kept_heights *make_room_for(tile_id id) {
    kept_heights *oldest = kept;
    for (kept_heights *entry = kept; entry < kept + KEPT_HEIGHT_TILES; entry++) {
        oldest = entry->use < oldest->use ? entry : oldest;
    }
    *oldest = (kept_heights){oldest->tile ? oldest->tile : client_allocate(sizeof(height_tile)), id.level,
                             id.x, id.y};
    return oldest;
}

static const height_tile *fetch_heights(tile_id id) {
    bytes packed = {(uint8_t *)bake_tile(id), tile_size(&world, TILES_HEIGHTS)};
    if (!packed.data) {
        return NULL;
    }
    kept_heights *entry = make_room_for(id);
    if (!height_tile_unpack(packed, world.has_holes, entry->tile)) {
        download_reject(bake_file(tile_place(id).file).text);
        return NULL;
    }
    entry->use = ++uses;
    return entry->tile;
}

static const height_tile *stretch_heights(tile_id id, tile_id held) {
    const height_tile *coarser = bake_heights(held.level, held.x, held.y, true);
    if (!coarser) {
        return NULL;
    }
    kept_heights *entry = make_room_for(id);
    stand_in_heights(id, held, coarser, entry->tile);
    entry->use = ++uses;
    return entry->tile;
}

const height_tile *bake_heights(int level, int x, int y, bool may_fetch) {
    for (kept_heights *entry = kept; entry < kept + KEPT_HEIGHT_TILES; entry++) {
        if (entry->use && entry->level == level && entry->x == x && entry->y == y) {
            entry->use = ++uses;
            return entry->tile;
        }
    }
    if (!may_fetch) {
        return NULL;
    }
    tile_id id = {TILES_HEIGHTS, level, x, y};
    tile_id held = held_tile_over(id);
    return held.level > level ? stretch_heights(id, held) : fetch_heights(id);
}

const void *bake_source_tile(void *user __attribute__((unused)), tile_id tile) {
    return tile.set == TILES_HEIGHTS ? (const void *)bake_heights(tile.level, tile.x, tile.y, true)
                                     : bake_tile(tile);
}
