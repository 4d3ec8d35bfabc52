#include "store/baked_base.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A tile is kept with the samples on its east and south edges, which the world's last tiles need.
enum { KEPT_SIDE = TILE_SIDE + 1, MAX_CACHED_TILES = 256 };

// A new bake removes the one before it, but if its heights are the same they serve as well.
static void follow_pointer(baked_base *base) {
    baked_world current;
    if (!path_exists(path_format("%s/" MANIFEST_FILE, base->world.folder.text).text) &&
        world_open(base->job, base->world_folder.text, &current) &&
        digest_equal(current.manifest.base_hash, base->base.hash)) {
        base->world.folder = current.folder;
    }
}

static const int32_t *tile_at(baked_base *base, int x, int y) {
    uint64_t key = ((uint64_t)y << 32 | (uint64_t)x) + 1;
    int32_t *heights_mm = key_table_get(&base->tiles, key);
    if (heights_mm) {
        return heights_mm;
    }
    if (base->tiles.count >= MAX_CACHED_TILES) {
        baked_base_free(base);
    }
    follow_pointer(base);
    SCOPED height_tile *tile = ALLOC(base->job, height_tile, 1);
    if (tile && world_read_heights(base->job, &base->world, 0, x, y, tile)) {
        heights_mm = key_table_obtain(base->job, &base->tiles, key, sizeof(int32_t[KEPT_SIDE][KEPT_SIDE]));
    }
    for (int i = 0; heights_mm && i < KEPT_SIDE * KEPT_SIDE; i++) {
        heights_mm[i] =
            millimetres_of(tile->heights_m[HEIGHT_APRON + i / KEPT_SIDE][HEIGHT_APRON + i % KEPT_SIDE]);
    }
    return heights_mm;
}

static bool read_samples(void *user, rect samples, int32_t *heights_mm) {
    baked_base *base = user;
    grid_size tiles = level_tiles(&base->world.manifest, TILES_HEIGHTS, 0);
    for (rect piece = {0}; area_next_piece(samples, TILE_SIDE, &piece);) {
        int tile_x = MIN(piece.x / TILE_SIDE, tiles.width - 1);
        int tile_y = MIN(piece.y / TILE_SIDE, tiles.height - 1);
        const int32_t *tile = tile_at(base, tile_x, tile_y);
        if (!tile) {
            return false;
        }
        for (int y = piece.y; y < piece.y + piece.height; y++) {
            memcpy(heights_mm + (y - samples.y) * samples.width + piece.x - samples.x,
                   tile + (y - tile_y * TILE_SIDE) * KEPT_SIDE + piece.x - tile_x * TILE_SIDE,
                   sizeof *tile * piece.width);
        }
    }
    return true;
}

void baked_base_begin(job *job, baked_base *base, const char *world_folder, const baked_world *world) {
    const manifest *manifest = &world->manifest;
    base->job = job;
    base->world_folder = path_format("%s", world_folder);
    base->world = *world;
    base->base = (ledger_base){
        .hash = manifest->base_hash,
        .grid = land_grid_of(manifest->samples.width, manifest->samples.height,
                             llround(manifest->cell_x_m * 1e6), llround(manifest->cell_z_m * 1e6)),
        .read_samples = read_samples,
        .samples_user = base,
        .layers.count = manifest->rules.layer_count,
    };
    for (int i = 0; i < manifest->rules.layer_count; i++) {
        snprintf(base->base.layers.names[i], NAME_BYTES, "%s", manifest->layers[i].name);
    }
}

void baked_base_free(baked_base *base) {
    key_table_free_all(&base->tiles);
}

bool manifests_take_same_edits(const manifest *one, const manifest *other) {
    bool same =
        digest_equal(one->base_hash, other->base_hash) && one->rules.layer_count == other->rules.layer_count;
    for (int i = 0; same && i < one->rules.layer_count; i++) {
        same = strcmp(one->layers[i].name, other->layers[i].name) == 0;
    }
    return same;
}
