#include "bake/height_pyramid.h"

#include "bake/shards.h"
#include "base/memory.h"
#include "base/ranks.h"

#include <math.h>

static height_range join(height_range a, height_range b) {
    return (height_range){MIN(a.lowest_m, b.lowest_m), MAX(a.highest_m, b.highest_m)};
}

static const height_range no_heights = {INFINITY, -INFINITY};

typedef struct patch_search {
    const plane *ground;
    height_patches *patches;
} patch_search;

static bool find_tile_of_patches(void *context, int index, int) {
    enum { SIDE = TILE_SIDE + 1 };
    const patch_search *search = context;
    height_patches *patches = search->patches;
    rect area = tile_area(patches->across, patches->down, HEIGHT_PATCHES, index);
    float heights[HEIGHT_PATCH_SIDE + 1][SIDE];
    for (int row = area.y; row < area.y + area.height; row++) {
        plane_read(search->ground,
                   (rect){area.x * HEIGHT_PATCH_SIDE, row * HEIGHT_PATCH_SIDE, SIDE, HEIGHT_PATCH_SIDE + 1},
                   heights, SIDE);
        float lowest[SIDE], highest[SIDE];
        for (int y = 0; y <= HEIGHT_PATCH_SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                lowest[x] = y == 0 ? heights[y][x] : MIN(lowest[x], heights[y][x]);
                highest[x] = y == 0 ? heights[y][x] : MAX(highest[x], heights[y][x]);
            }
        }
        for (int column = 0; column < area.width; column++) {
            height_range range = no_heights;
            for (int x = column * HEIGHT_PATCH_SIDE; x <= (column + 1) * HEIGHT_PATCH_SIDE; x++) {
                range = join(range, (height_range){lowest[x], highest[x]});
            }
            patches->ranges[(size_t)row * patches->across + area.x + column] = range;
        }
    }
    return true;
}

// Of the square of finest patches that starts at (x, y); past the edge the last ones repeat.
static height_range range_of(const height_patches *patches, int x, int y, int side) {
    height_range range = no_heights;
    for (int row = MIN(y, patches->down - 1); row < MIN(y + side, patches->down); row++) {
        for (int column = MIN(x, patches->across - 1); column < MIN(x + side, patches->across); column++) {
            range = join(range, patches->ranges[(size_t)row * patches->across + column]);
        }
    }
    return range;
}

bool height_patches_find(job *job, const site *site, manifest *manifest, height_patches *patches) {
    const plane *ground = &site->ground.metres;
    patches->across = DIVIDE_UP(ground->width - 1, HEIGHT_PATCH_SIDE);
    patches->down = DIVIDE_UP(ground->height - 1, HEIGHT_PATCH_SIDE);
    size_t count = (size_t)patches->across * patches->down;
    patches->ranges = ALLOC(job, height_range, count);
    if (!patches->ranges ||
        !ranks_for(job, tile_count(patches->across, patches->down, HEIGHT_PATCHES), find_tile_of_patches,
                   &(patch_search){ground, patches}) ||
        !ranks_combine(job, REDUCE_OR, patches->ranges, count * sizeof(height_range))) {
        return false;
    }
    height_range all = range_of(patches, 0, 0, MAX(patches->across, patches->down));
    manifest->lowest_m = all.lowest_m;
    manifest->highest_m = all.highest_m;
    return true;
}

void height_patches_free(height_patches *patches) {
    memory_free(patches->ranges);
}

// Floats, and bytes if the world has holes.
typedef struct height_level {
    plane heights_m, holes;
} height_level;

typedef struct pyramid_writer {
    job *job;
    const site *site;
    const height_patches *patches;
    const baked_world *world;
    int level;
    height_level source, next; // `next` is empty for the last level
} pyramid_writer;

enum { HOLES_SIDE = 128 };

static bool mark_holes(void *context, int index, int) {
    enum { SIDE = HOLES_SIDE };
    pyramid_writer *writer = context;
    rect window = writer->site->window;
    rect area = tile_area(window.width, window.height, SIDE, index);
    float heights_m[SIDE * SIDE];
    uint8_t holes[SIDE * SIDE];
    plane_read(&writer->site->source.field.metres, (rect){window.x + area.x, window.y + area.y, SIDE, SIDE},
               heights_m, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        holes[i] = isnan(heights_m[i]) != 0;
    }
    plane_write(&writer->source.holes, area, holes, SIDE);
    return true;
}

typedef struct shard_work {
    pyramid_writer *writer;
    shard_id shard;
    height_tile tile;
} shard_work;

static void read_tile(shard_work *work, tile_id id) {
    const height_level *source = &work->writer->source;
    rect area =
        rect_grown((rect){id.x * TILE_SIDE, id.y * TILE_SIDE, TILE_SIDE + 1, TILE_SIDE + 1}, HEIGHT_APRON);
    plane_read(&source->heights_m, area, work->tile.heights_m, HEIGHT_TILE_SAMPLES);
    if (source->holes.width > 0) {
        plane_read(&source->holes, area, work->tile.holes, HEIGHT_TILE_SAMPLES);
    }
}

// Passes every other sample of the tile that was read to the next level.
static void pass_on(shard_work *work, tile_id id) {
    enum { HALF = TILE_SIDE / 2, SIDE = HALF + 1 };
    height_level *next = &work->writer->next;
    if (next->heights_m.width == 0) {
        return;
    }
    float heights_m[SIDE][SIDE];
    uint8_t holes[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            heights_m[y][x] = work->tile.heights_m[HEIGHT_APRON + 2 * y][HEIGHT_APRON + 2 * x];
            holes[y][x] = work->tile.holes[HEIGHT_APRON + 2 * y][HEIGHT_APRON + 2 * x];
        }
    }
    rect area =
        height_tile_own_area((grid_size){next->heights_m.width, next->heights_m.height}, id.x, id.y, HALF);
    plane_write(&next->heights_m, area, heights_m, SIDE);
    plane_write(&next->holes, area, holes, SIDE);
}

static void fill_tile(void *context, int entry, uint8_t *contents) {
    shard_work *work = context;
    tile_id id = shard_tile(work->shard, entry);
    read_tile(work, id);
    pass_on(work, id);
    for (int y = 0; y < HEIGHT_PATCHES; y++) {
        for (int x = 0; x < HEIGHT_PATCHES; x++) {
            work->tile.patches[y][x] =
                range_of(work->writer->patches, (id.x * HEIGHT_PATCHES + x) << id.level,
                         (id.y * HEIGHT_PATCHES + y) << id.level, 1 << id.level);
        }
    }
    height_tile_pack(&work->tile, work->writer->site->has_holes, contents);
}

static bool write_shard(void *context, int index, int) {
    pyramid_writer *writer = context;
    const manifest *manifest = &writer->world->manifest;
    SCOPED shard_work *work = ALLOC(writer->job, shard_work, 1);
    if (!work) {
        return false;
    }
    work->writer = writer;
    work->shard =
        shard_at(manifest, TILES_HEIGHTS, shards_before(manifest, TILES_HEIGHTS, writer->level) + index);
    path name = shard_path(writer->world, work->shard);
    shard_contents contents = {shard_entries(work->shard), tile_size(manifest, TILES_HEIGHTS), fill_tile,
                               work};
    return shard_write(writer->job, name.text, &contents);
}

static void write_level(pyramid_writer *writer) {
    const manifest *manifest = &writer->world->manifest;
    if (writer->level + 1 < tile_levels(manifest, TILES_HEIGHTS)) {
        grid_size cells = level_size(manifest, TILES_HEIGHTS, writer->level + 1);
        plane_create(writer->job, &writer->next.heights_m, cells.width + 1, cells.height + 1, sizeof(float));
        if (manifest->has_holes) {
            plane_create(writer->job, &writer->next.holes, cells.width + 1, cells.height + 1, 1);
        }
    }
    ranks_for(writer->job, level_shard_count(manifest, TILES_HEIGHTS, writer->level), write_shard, writer);
    // The finest heights are the site's.
    if (writer->level > 0) {
        plane_free(&writer->source.heights_m);
    }
    plane_free(&writer->source.holes);
    writer->source = writer->next;
    writer->next = (height_level){0};
}

bool height_pyramid_write(job *job, const site *site, const height_patches *patches,
                          const baked_world *world) {
    grid_size size = world->manifest.samples;
    pyramid_writer writer = {job, site, patches, world, .source.heights_m = site->ground.metres};
    if (site->has_holes && plane_create(job, &writer.source.holes, size.width, size.height, 1)) {
        ranks_for(job, tile_count(size.width, size.height, HOLES_SIDE), mark_holes, &writer);
    }
    job_stage(job, "heights", shard_count(&world->manifest, TILES_HEIGHTS));
    // After a failure the levels do no work, and only free their planes.
    for (; writer.level < tile_levels(&world->manifest, TILES_HEIGHTS); writer.level++) {
        write_level(&writer);
    }
    return job_ok(job);
}
