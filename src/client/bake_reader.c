#include "client/bake_reader.h"

#include "client/downloads.h"

#include <stdio.h>
#include <string.h>

enum { KEPT_HEIGHT_TILES = 64, FAILURES_BEFORE_REFRESH = 4 };

typedef struct kept_heights {
    height_tile *tile;
    int level, x, y;
    uint32_t use; // 0 if it holds nothing
} kept_heights;

static manifest world;
static digest_text opened;
static bool is_current; // the pointer was read, and named the opened bake
static int failures_seen;
static kept_heights kept[KEPT_HEIGHT_TILES];
static uint32_t uses;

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
    download_reject(POINTER_FILE);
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
        bake_refresh();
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

    world = decoded;
    opened = named;
    for (int i = 0; i < KEPT_HEIGHT_TILES; i++) {
        kept[i].use = 0;
    }
    return &world;
}

const uint8_t *bake_tile(tile_id tile) {
    shard_place place = tile_place(tile);
    return download_entry(bake_file(place.file).text, place.entry, tile_size(&world, tile.set));
}

const uint8_t *bake_material(int step, int layer) {
    material_step about = material_step_of(&world, step);
    return download_entry(bake_file(about.file).text, layer, about.layer_size);
}

const uint8_t *bake_whole(const char *file, size_t size) {
    return download_entry(bake_file(file).text, 0, size);
}

const height_tile *bake_heights(int level, int x, int y, bool may_fetch) {
    kept_heights *oldest = kept;
    for (kept_heights *entry = kept; entry < kept + KEPT_HEIGHT_TILES; entry++) {
        if (entry->use && entry->level == level && entry->x == x && entry->y == y) {
            entry->use = ++uses;
            return entry->tile;
        }
        oldest = entry->use < oldest->use ? entry : oldest;
    }

    tile_id id = {TILES_HEIGHTS, level, x, y};
    bytes packed = {may_fetch ? (uint8_t *)bake_tile(id) : NULL, tile_size(&world, TILES_HEIGHTS)};
    if (!packed.data) {
        return NULL;
    }
    *oldest = (kept_heights){oldest->tile ? oldest->tile : client_allocate(sizeof(height_tile)), level, x, y};
    if (!height_tile_unpack(packed, world.has_holes, oldest->tile)) {
        download_reject(bake_file(tile_place(id).file).text);
        return NULL;
    }
    oldest->use = ++uses;
    return oldest->tile;
}

const void *bake_source_tile(void *user __attribute__((unused)), tile_id tile) {
    return tile.set == TILES_HEIGHTS ? (const void *)bake_heights(tile.level, tile.x, tile.y, true)
                                     : bake_tile(tile);
}
