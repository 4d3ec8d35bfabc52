// A worker takes one shard from masks to its files: rules, blocks and deflate. Only the next mip, a
// quarter as large, leaves it for a whole-map plane, and each later level starts from that plane.
#include "bake/ground_pyramid.h"

#include "bake/shards.h"
#include "bake/weight_tiles.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "kernels/ground_texels.h"
#include "kernels/run/block_codec.h"

enum {
    MAX_PLANES = PLANE_FIRST_LAYER + MAX_LAYERS,
    HALF_SIDE = SHARD_SIDE / 2,
    KEPT_MASKS = MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_CURVATURE) | MASK_BIT(MASK_CAVITY) |
                 MASK_BIT(MASK_FLOW) | MASK_BIT(MASK_OCCLUSION),
};

typedef struct ground_level {
    plane planes[MAX_PLANES];
} ground_level;

typedef struct worker_buffers {
    compute_buffer texels, halved, rgba, blocks;
} worker_buffers;

typedef struct ground_writer {
    job *job;
    compute_device *device;
    const baked_world *world;
    bool with_masks;
    int layer_count;            // 0 if the weights were kept
    int first_plane, end_plane; // those in use
    weight_tiles *rules;

    int level;
    ground_level source, next; // `source` is empty for level 0, and `next` for the last
    worker_buffers workers[MAX_THREADS];
} ground_writer;

typedef struct shard_work {
    ground_writer *writer;
    int worker;
    compute_queue *queue;
    worker_buffers *buffers;
    shard_id shard;
    rect region;
} shard_work;

static plane_layout region_layout(int x, int y) {
    return (plane_layout){y * REGION_SIDE + x, REGION_SIDE, REGION_TEXELS};
}

static bool prepare_buffers(const ground_writer *writer, worker_buffers *buffers) {
    if (!buffers->texels.host) {
        // Interleaving the occlusion reads three planes past it.
        size_t planes = (size_t)MAX(writer->end_plane, PLANE_OCCLUSION + 4);
        buffers->texels = compute_alloc(writer->device, planes * REGION_TEXELS);
        buffers->halved = compute_alloc(writer->device, planes * HALF_SIDE * HALF_SIDE);
        buffers->rgba = compute_alloc(writer->device, sizeof(uint32_t) * REGION_TEXELS);
        buffers->blocks =
            compute_alloc(writer->device, (size_t)MAX(WEIGHT_MAPS(writer->layer_count), 1) * REGION_TEXELS);
    }
    return job_ok(writer->job);
}

static bool apply_rules(const shard_work *work) {
    const ground_writer *writer = work->writer;
    const manifest_packing *packing = &writer->world->manifest.packing;
    rect region = work->region;
    int side = region_piece_side(writer->device);
    for (int i = 0; i < tile_count(region.width, region.height, side); i++) {
        rect piece = tile_area(region.width, region.height, side, i);
        weight_tile tile;
        if (!weight_tiles_fill(writer->rules, work->worker,
                               (rect){region.x + piece.x, region.y + piece.y, piece.width, piece.height},
                               &tile)) {
            return false;
        }
        gather_ground_params params = {
            .masks = {0, tile.masks.stride, tile.masks.plane},
            .weights = {0, tile.stride, tile.plane},
            .to = region_layout(piece.x, piece.y),
            .with_masks = writer->with_masks,
            .layer_count = writer->layer_count,
            .curvature_scale = packing->curvature_scale,
            .flow_low = packing->flow_low,
            .flow_high = packing->flow_high,
        };
        compute_launch(work->queue,
                       &(kernel_launch){&kernel_gather_ground,
                                        &params,
                                        piece.width,
                                        piece.height,
                                        {tile.masks.buffer, tile.buffer, work->buffers->texels}});
    }
    return true;
}

static bool read_source(const shard_work *work) {
    const ground_writer *writer = work->writer;
    uint8_t *texels = work->buffers->texels.host;
    for (int i = writer->first_plane; i < writer->end_plane; i++) {
        plane_read(&writer->source.planes[i], work->region, texels + i * REGION_TEXELS, REGION_SIDE);
    }
    compute_upload(work->queue, work->buffers->texels, (size_t)writer->end_plane * REGION_TEXELS);
    return true;
}

static bool write_next_level(const shard_work *work) {
    ground_writer *writer = work->writer;
    if (writer->next.planes[writer->first_plane].width == 0) {
        return true;
    }
    rect area = work->shard.area;
    rect half = {area.x / 2, area.y / 2, DIVIDE_UP(area.width, 2), DIVIDE_UP(area.height, 2)};
    halve_ground_params params = {
        .from = region_layout(area.x - work->region.x, area.y - work->region.y),
        .to = {0, HALF_SIDE, HALF_SIDE * HALF_SIDE},
        .with_masks = writer->with_masks,
        .layer_count = writer->layer_count,
    };
    compute_buffer halved = work->buffers->halved;
    compute_launch(
        work->queue,
        &(kernel_launch){
            &kernel_halve_ground, &params, half.width, half.height, {work->buffers->texels, halved}});
    if (!compute_download(work->queue, halved, (size_t)writer->end_plane * params.to.plane)) {
        return false;
    }
    for (int i = writer->first_plane; i < writer->end_plane; i++) {
        plane_write(&writer->next.planes[i], half, (uint8_t *)halved.host + i * params.to.plane, HALF_SIDE);
    }
    return true;
}

static void encode_weights(const shard_work *work, block_source source) {
    source.first = PLANE_FIRST_LAYER * REGION_TEXELS;
    weight_blocks_params params = {source, REGION_TEXELS, work->writer->layer_count};
    weights_encode(work->queue, &params, work->buffers->texels, work->buffers->blocks);
}

static void encode_masks(const shard_work *work, block_source source, int first_plane,
                         knoll_texture_format format) {
    interleave_planes_params params = {{first_plane * REGION_TEXELS, REGION_SIDE, REGION_TEXELS}};
    compute_launch(work->queue, &(kernel_launch){&kernel_interleave_planes,
                                                 &params,
                                                 source.width,
                                                 source.height,
                                                 {work->buffers->texels, work->buffers->rgba}});
    blocks_encode(work->queue, (block_encoding){.format = format, .quality = KNOLL_QUALITY_FAST}, source,
                  work->buffers->rgba, work->buffers->blocks);
}

static bool write_set(const shard_work *work, tile_set set) {
    const ground_writer *writer = work->writer;
    shard_id shard = {set, work->shard.level, work->shard.area};
    if (shard_is_written(writer->world, shard)) {
        return true;
    }
    block_source source = {work->region.width, work->region.height, REGION_SIDE, 0};
    knoll_texture_format format = tile_format(set);
    if (set == TILES_WEIGHTS) {
        encode_weights(work, source);
    } else {
        encode_masks(work, source, set == TILES_MASKS ? PLANE_SLOPE : PLANE_OCCLUSION, format);
    }

    compute_buffer blocks = work->buffers->blocks;
    size_t size = tile_maps(&writer->world->manifest, set) * blocks_size(format, source.width, source.height);
    return compute_download(work->queue, blocks, size) &&
           shard_write_blocks(writer->job, writer->world, shard, (region_blocks){work->region, blocks.host});
}

static bool write_exact(const shard_work *work) {
    const ground_writer *writer = work->writer;
    shard_id shard = {TILES_EXACT, work->shard.level, work->shard.area};
    compute_buffer texels = work->buffers->texels;
    region_blocks planes = {work->region, (uint8_t *)texels.host + PLANE_FIRST_LAYER * REGION_TEXELS};
    return shard_is_written(writer->world, shard) ||
           (compute_download(work->queue, texels, (size_t)writer->end_plane * REGION_TEXELS) &&
            shard_write_exact(writer->job, writer->world, shard, planes));
}

static bool write_shard(void *context, int index, int worker) {
    ground_writer *writer = context;
    const manifest *manifest = &writer->world->manifest;
    shard_id shard =
        shard_at(manifest, TILES_WEIGHTS, shards_before(manifest, TILES_WEIGHTS, writer->level) + index);
    shard_work work = {writer,
                       worker,
                       compute_queue_of(writer->device, worker),
                       &writer->workers[worker],
                       shard,
                       shard_region(manifest, shard)};
    return prepare_buffers(writer, work.buffers) &&
           (shard.level == 0 ? apply_rules(&work) : read_source(&work)) && write_next_level(&work) &&
           (writer->layer_count == 0 || (write_set(&work, TILES_WEIGHTS) && write_exact(&work))) &&
           (!writer->with_masks || (write_set(&work, TILES_MASKS) && write_set(&work, TILES_OCCLUSION)));
}

// Makes the next level the source.
static void step_level(ground_writer *writer) {
    for (int i = 0; i < MAX_PLANES; i++) {
        plane_free(&writer->source.planes[i]);
    }
    writer->source = writer->next;
    writer->next = (ground_level){0};
}

static bool write_level(ground_writer *writer, int level) {
    const manifest *manifest = &writer->world->manifest;
    writer->level = level;
    step_level(writer);
    if (level + 1 < tile_levels(manifest, TILES_WEIGHTS)) {
        grid_size size = level_size(manifest, TILES_WEIGHTS, level + 1);
        for (int i = writer->first_plane; i < writer->end_plane; i++) {
            plane_create(writer->job, &writer->next.planes[i], size.width, size.height, 1);
        }
    }
    return ranks_for(writer->job, level_shard_count(manifest, TILES_WEIGHTS, level), write_shard, writer);
}

static bool write_levels(ground_writer *writer) {
    const manifest *manifest = &writer->world->manifest;
    int finest = level_shard_count(manifest, TILES_WEIGHTS, 0);
    bool written = job_stage(writer->job, "weights", finest) && write_level(writer, 0) &&
                   job_stage(writer->job, "mips", shard_count(manifest, TILES_WEIGHTS) - finest);
    for (int level = 1; written && level < tile_levels(manifest, TILES_WEIGHTS); level++) {
        written = write_level(writer, level);
    }
    step_level(writer);
    step_level(writer);
    return written;
}

static uint32_t masks_to_keep(const draft *draft) {
    return draft->kept[PART_MASKS] ? 0 : KEPT_MASKS;
}

static bool nothing_to_do(const draft *draft) {
    return draft->kept[PART_MASKS] && draft->kept[PART_WEIGHTS];
}

bool ground_pyramid_write(job *job, compute_device *device, const plan *plan, const draft *draft) {
    if (nothing_to_do(draft)) {
        return true;
    }
    SCOPED ground_writer *writer = ALLOC(job, ground_writer, 1);
    if (!writer) {
        return false;
    }
    writer->job = job;
    writer->device = device;
    writer->world = &draft->world;
    writer->with_masks = !draft->kept[PART_MASKS];
    writer->layer_count = draft->kept[PART_WEIGHTS] ? 0 : plan->recipe.rules.layer_count;
    writer->first_plane = writer->with_masks ? 0 : PLANE_FIRST_LAYER;
    writer->end_plane = PLANE_FIRST_LAYER + writer->layer_count;
    writer->rules = weight_tiles_create(job, device, plan, region_piece_side(device), masks_to_keep(draft));
    return writer->rules && write_levels(writer);
}

double ground_core_seconds(const plan *plan, const draft *draft) {
    const double seconds_a_block_map_texel = 10e-9;
    const manifest *manifest = &draft->world.manifest;
    double texels = (double)manifest->texels.width * manifest->texels.height * 4 / 3;
    return nothing_to_do(draft)
               ? 0
               : weight_core_seconds(plan, masks_to_keep(draft)) +
                     texels * (tile_maps(manifest, TILES_WEIGHTS) + 1) * seconds_a_block_map_texel;
}
