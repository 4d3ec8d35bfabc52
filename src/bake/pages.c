#include "bake/pages.h"

#include "bake/composer.h"
#include "base/machine.h"
#include "base/ranks.h"

typedef struct worker_buffers {
    compute_buffer texels, blocks;
} worker_buffers;

// A worker composes a square batch of shards at a time, in pieces.
typedef struct page_level {
    job *job;
    compute_device *device;
    const baked_world *world;
    page_sink *sink;
    int level;
    grid_size size;
    int batch_side, stride, piece_side;
    composer *composer;
    worker_buffers workers[MAX_THREADS];
} page_level;

// The surface goes right under the colour, so that the two are encoded as one picture.
static bool compose_region(page_level *level, int worker, rect region) {
    worker_buffers *own = &level->workers[worker];
    int stride = level->stride;
    if (!own->texels.host) {
        own->texels =
            compute_alloc(level->device, blocks_size(KNOLL_FORMAT_RGBA8, stride, MATERIAL_MAPS * stride));
        own->blocks =
            compute_alloc(level->device, blocks_size(KNOLL_FORMAT_BC7, stride, MATERIAL_MAPS * stride));
    }
    for (int i = 0; i < tile_count(region.width, region.height, level->piece_side); i++) {
        rect piece = tile_area(region.width, region.height, level->piece_side, i);
        page_target target = {own->texels, piece.y * stride + piece.x, stride, region.height * stride};
        rect area = {region.x + piece.x, region.y + piece.y, piece.width, piece.height};
        if (!job_ok(level->job) || !composer_fill(level->composer, worker, area, target, &(mask_tile){0})) {
            return false;
        }
    }
    compute_queue *queue = compute_queue_of(level->device, worker);
    block_source source = {region.width, MATERIAL_MAPS * region.height, stride, 0};
    blocks_encode(queue, (block_encoding){KNOLL_FORMAT_BC7, KNOLL_QUALITY_FAST}, source, own->texels,
                  own->blocks);
    return compute_download(queue, own->blocks, blocks_size(KNOLL_FORMAT_BC7, source.width, source.height));
}

static bool compose_batch(void *context, int index, int worker) {
    page_level *level = context;
    rect batch = tile_area(level->size.width, level->size.height, level->batch_side, index);
    region_blocks composed = {
        shard_region(&level->world->manifest, (shard_id){TILES_PAGES, level->level, batch})};
    int count = tile_count(batch.width, batch.height, SHARD_SIDE);
    for (int i = 0; i < count; i++) {
        rect area = tile_area(batch.width, batch.height, SHARD_SIDE, i);
        shard_id shard = {
            TILES_PAGES, level->level, {batch.x + area.x, batch.y + area.y, area.width, area.height}};
        if (shard_is_written(level->world, shard)) {
            continue;
        }
        if (!composed.blocks && !compose_region(level, worker, composed.region)) {
            return false;
        }
        composed.blocks = level->workers[worker].blocks.host;
        if (!level->sink(level->job, level->world, shard, composed)) {
            return false;
        }
    }
    return job_advance(level->job, count - 1);
}

// Calls to a GPU cost more than its work on one shard. Batches pay once a level is large enough to
// earn back their buffers, and every rank wants them.
static int choose_batch_side(job *job, const compute_device *device, int shards) {
    enum { LEAST_BATCHES = 256, MAX_SPAN = 4, BUDGET_A_SHARD = 128 << 20 };
    int span = compute_is_gpu(device) ? MAX_SPAN : 1;
    while (span > 1 && (shards / (span * span) < LEAST_BATCHES ||
                        job->run.memory_bytes / job->run.threads / (span * span) < BUDGET_A_SHARD)) {
        span /= 2;
    }
    return (int)ranks_least(job, span) * SHARD_SIDE;
}

bool pages_compose_level(job *job, compute_device *device, const site *site, const baked_world *world,
                         int level, page_sink *sink) {
    const manifest *manifest = &world->manifest;
    page_level work = {job, device, world, sink, level, level_size(manifest, TILES_PAGES, level)};
    work.batch_side = choose_batch_side(job, device, level_shard_count(manifest, TILES_PAGES, level));
    work.stride = work.batch_side + REGION_SIDE - SHARD_SIDE;
    work.piece_side = compute_is_gpu(device) ? work.stride : region_piece_side(device);

    composer_desc desc = {site, world, manifest->page_texels, level, work.piece_side};
    ON_EXIT(composer_free) composer *composer = work.composer = composer_create(job, device, &desc);
    int batches = tile_count(work.size.width, work.size.height, work.batch_side);
    return composer && ranks_for(job, batches, compose_batch, &work);
}

bool pages_write(job *job, compute_device *device, const site *site, const baked_world *world) {
    int levels = tile_levels(&world->manifest, TILES_PAGES);
    bool written = levels == 0 || job_stage(job, "pages", shard_count(&world->manifest, TILES_PAGES));
    for (int level = 0; written && level < levels; level++) {
        written = pages_compose_level(job, device, site, world, level, shard_write_blocks);
    }
    return written;
}

double pages_core_seconds(const manifest *manifest) {
    const double seconds_a_texel = 60e-9;
    return (double)manifest->page_texels.width * manifest->page_texels.height * 4 / 3 * seconds_a_texel;
}
