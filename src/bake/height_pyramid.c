#include "bake/height_pyramid.h"

#include "bake/shards.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>

static height_range join(height_range a, height_range b) {
    return (height_range){MIN(a.lowest_m, b.lowest_m), MAX(a.highest_m, b.highest_m)};
}

static const height_range no_heights = {INFINITY, -INFINITY};

typedef struct patch_search {
    job *job;
    const plane *ground;
    height_patches *patches;
} patch_search;

static bool find_row_of_patches(void *context, int row, int) {
    const patch_search *search = context;
    height_patches *patches = search->patches;
    int width = patches->across * HEIGHT_PATCH_SIDE + 1;
    SCOPED float *heights = ALLOC(search->job, float, 3 * (size_t)width);
    if (!heights) {
        return false;
    }
    float *lowest = heights + width;
    float *highest = lowest + width;
    for (int y = 0; y <= HEIGHT_PATCH_SIDE; y++) {
        plane_read(search->ground, (rect){0, row * HEIGHT_PATCH_SIDE + y, width, 1}, heights, 0);
        for (int x = 0; x < width; x++) {
            lowest[x] = y == 0 ? heights[x] : MIN(lowest[x], heights[x]);
            highest[x] = y == 0 ? heights[x] : MAX(highest[x], heights[x]);
        }
    }
    for (int column = 0; column < patches->across; column++) {
        height_range range = no_heights;
        for (int x = column * HEIGHT_PATCH_SIDE; x <= (column + 1) * HEIGHT_PATCH_SIDE; x++) {
            range = join(range, (height_range){lowest[x], highest[x]});
        }
        patches->ranges[(size_t)row * patches->across + column] = range;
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
    patches->ranges = ALLOC(job, height_range, (size_t)patches->across * patches->down);
    if (!patches->ranges ||
        !parallel_for(job, patches->down, find_row_of_patches, &(patch_search){job, ground, patches})) {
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

typedef struct pyramid_writer {
    job *job;
    const site *site;
    const height_patches *patches;
    const baked_world *world;
} pyramid_writer;

typedef struct shard_work {
    const pyramid_writer *writer;
    shard_id shard;
    height_tile tile;
    float *row; // as wide as the world
} shard_work;

// A tile's samples from the part of `source` that is `window`.
static void read_samples(shard_work *work, const plane *source, rect window, tile_id id) {
    int step = 1 << id.level;
    int left = (id.x * TILE_SIDE - HEIGHT_APRON) * step;
    int top = (id.y * TILE_SIDE - HEIGHT_APRON) * step;
    int first = MAX(left, 0);
    int last = MIN(left + (HEIGHT_TILE_SAMPLES - 1) * step, window.width - 1);
    for (int row = 0; row < HEIGHT_TILE_SAMPLES; row++) {
        float *samples = work->tile.heights_m[row];
        rect span = {window.x + first, window.y + CLAMP(top + row * step, 0, window.height - 1),
                     last - first + 1, 1};
        if (step == 1 && span.width == HEIGHT_TILE_SAMPLES) {
            plane_read(source, span, samples, 0);
            continue;
        }
        plane_read(source, span, work->row, 0);
        for (int column = 0; column < HEIGHT_TILE_SAMPLES; column++) {
            samples[column] = work->row[CLAMP(left + column * step, first, last) - first];
        }
    }
}

static void fill_tile(void *context, int entry, uint8_t *contents) {
    shard_work *work = context;
    const site *site = work->writer->site;
    height_tile *tile = &work->tile;
    tile_id id = shard_tile(work->shard, entry);
    if (site->has_holes) {
        read_samples(work, &site->source.field.metres, site->window, id);
        for (int y = 0; y < HEIGHT_TILE_SAMPLES; y++) {
            for (int x = 0; x < HEIGHT_TILE_SAMPLES; x++) {
                tile->holes[y][x] = isnan(tile->heights_m[y][x]) != 0;
            }
        }
    }
    read_samples(work, &site->ground.metres, (rect){0, 0, site->window.width, site->window.height}, id);
    for (int y = 0; y < HEIGHT_PATCHES; y++) {
        for (int x = 0; x < HEIGHT_PATCHES; x++) {
            tile->patches[y][x] = range_of(work->writer->patches, (id.x * HEIGHT_PATCHES + x) << id.level,
                                           (id.y * HEIGHT_PATCHES + y) << id.level, 1 << id.level);
        }
    }
    height_tile_pack(tile, site->has_holes, contents);
}

static bool write_shard(void *context, int index, int) {
    const pyramid_writer *writer = context;
    const manifest *manifest = &writer->world->manifest;
    shard_id shard = shard_at(manifest, TILES_HEIGHTS, index);
    path name = shard_path(writer->world, shard);
    if (shard_is_whole(name.text)) {
        return true;
    }
    SCOPED shard_work *work = ALLOC(writer->job, shard_work, 1);
    SCOPED float *row = ALLOC(writer->job, float, manifest->samples.width);
    if (!work || !row) {
        return false;
    }
    work->writer = writer;
    work->shard = shard;
    work->row = row;
    shard_contents contents = {shard_entries(shard), tile_size(manifest, TILES_HEIGHTS), fill_tile, work};
    return shard_write(writer->job, name.text, &contents);
}

bool height_pyramid_write(job *job, const site *site, const height_patches *patches,
                          const baked_world *world) {
    int count = shard_count(&world->manifest, TILES_HEIGHTS);
    return job_stage(job, "heights", count) &&
           parallel_for(job, count, write_shard, &(pyramid_writer){job, site, patches, world});
}
