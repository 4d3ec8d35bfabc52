#include "bake/pages.h"

#include "bake/composer.h"
#include "base/machine.h"
#include "base/parallel.h"

typedef struct worker_buffers {
    compute_buffer texels, blocks[MATERIAL_MAPS];
} worker_buffers;

typedef struct page_level {
    job *job;
    compute_device *device;
    const baked_world *world;
    composer *composer;
    page_sink *sink;
    int first_shard;
    worker_buffers workers[MAX_THREADS];
} page_level;

static bool compose_region(page_level *level, int worker, rect region) {
    worker_buffers *own = &level->workers[worker];
    if (!own->texels.host) {
        own->texels = compute_alloc(level->device, sizeof(uint32_t) * MATERIAL_MAPS * REGION_TEXELS);
        for (int map = 0; map < MATERIAL_MAPS; map++) {
            own->blocks[map] =
                compute_alloc(level->device, blocks_size(KNOLL_FORMAT_BC7, REGION_SIDE, REGION_SIDE));
        }
    }
    int side = region_piece_side(level->device);
    for (int i = 0; job_ok(level->job) && i < tile_count(region.width, region.height, side); i++) {
        rect piece = tile_area(region.width, region.height, side, i);
        page_target target = {own->texels, piece.y * REGION_SIDE + piece.x, REGION_SIDE, REGION_TEXELS};
        composer_fill(level->composer, worker,
                      (rect){region.x + piece.x, region.y + piece.y, piece.width, piece.height}, target,
                      &(mask_tile){0});
    }
    return job_ok(level->job);
}

static bool compose_shard(void *context, int index, int worker) {
    page_level *level = context;
    shard_id shard = shard_at(&level->world->manifest, TILES_PAGES, level->first_shard + index);
    if (shard_is_written(level->world, shard)) {
        return true;
    }
    rect region = shard_region(&level->world->manifest, shard);
    if (!compose_region(level, worker, region)) {
        return false;
    }
    const worker_buffers *own = &level->workers[worker];
    compute_queue *queue = compute_queue_of(level->device, worker);
    block_encoding encoding = {.format = KNOLL_FORMAT_BC7, .quality = KNOLL_QUALITY_FAST};
    const uint8_t *maps[MATERIAL_MAPS];
    for (int map = 0; map < MATERIAL_MAPS; map++) {
        block_source source = {region.width, region.height, REGION_SIDE, map * REGION_TEXELS};
        blocks_encode(queue, encoding, source, own->texels, own->blocks[map]);
        maps[map] = own->blocks[map].host;
    }
    size_t map_size = blocks_size(encoding.format, region.width, region.height);
    return compute_download(queue, own->blocks[ARRAY_COLOUR], map_size) &&
           compute_download(queue, own->blocks[ARRAY_SURFACE], map_size) &&
           level->sink(level->job, level->world, shard, maps);
}

bool pages_compose_level(job *job, compute_device *device, const site *site, const baked_world *world,
                         int level, page_sink *sink) {
    const manifest *manifest = &world->manifest;
    composer_desc desc = {site, world, manifest->page_texels, level, region_piece_side(device)};
    ON_EXIT(composer_free) composer *composer = composer_create(job, device, &desc);
    page_level work = {job, device, world, composer, sink, shards_before(manifest, TILES_PAGES, level)};
    return composer &&
           parallel_for(job, level_shard_count(manifest, TILES_PAGES, level), compose_shard, &work);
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
    const double seconds_a_texel = 25e-9;
    return (double)manifest->page_texels.width * manifest->page_texels.height * 4 / 3 * seconds_a_texel;
}
