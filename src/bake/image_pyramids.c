#include "bake/image_pyramids.h"

#include "bake/level_grid.h"
#include "bake/shards.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "kernels/run/block_codec.h"
#include "kernels/srgb.h"

#include <string.h>

typedef struct image_writer {
    job *job;
    const plan *plan;
    const baked_world *world;
    tile_set set;
} image_writer;

// EXR holds linear light, and every other format what a screen shows.
static bool is_linear_colour(const plan *plan, int image) {
    return image >= PLAN_COLOUR_RED && path_has_extension(plan->recipe.colour_map.file.text, ".exr");
}

// Into every fourth byte of a region's texels.
static bool fill_channel(const image_writer *writer, shard_id shard, int image, uint8_t *channel) {
    const manifest *manifest = &writer->world->manifest;
    rect region = shard_region(manifest, shard);
    mask_grid grid = level_grid(&writer->plan->site, manifest->texels, shard.level);
    SCOPED float *values = ALLOC(writer->job, float, REGION_TEXELS);
    if (!values || !plan_sample_image(writer->job, writer->plan, image, &grid, region, values, REGION_SIDE)) {
        return false;
    }
    int count = region.height * REGION_SIDE;
    for (int i = 0; is_linear_colour(writer->plan, image) && i < count; i += LANES) {
        store_f32(values + i, linear_to_srgb(load_f32(values + i)));
    }
    for (int i = 0; i < count; i++) {
        channel[4 * i] = (uint8_t)(values[i] * 255 + 0.5f);
    }
    return true;
}

static bool write_shard(void *context, int index, int) {
    const image_writer *writer = context;
    const manifest *manifest = &writer->world->manifest;
    shard_id shard = shard_at(manifest, writer->set, index);
    if (shard_is_written(writer->world, shard)) {
        return true;
    }
    rect region = shard_region(manifest, shard);
    block_encoding encoding = {tile_format(shard.set), KNOLL_QUALITY_DEFAULT};
    size_t map_size = blocks_size(encoding.format, region.width, region.height);
    SCOPED uint8_t *texels = ALLOC(writer->job, uint8_t, 4 * REGION_TEXELS);
    SCOPED uint8_t *blocks = ALLOC(writer->job, uint8_t, tile_maps(manifest, shard.set) * map_size);
    if (!texels || !blocks) {
        return false;
    }
    memset(texels, UINT8_MAX, 4 * REGION_TEXELS);
    bool is_colour = shard.set == TILES_COLOURS;
    for (int map = 0; map < tile_maps(manifest, shard.set); map++) {
        for (int channel = 0; channel < (is_colour ? 3 : 1); channel++) {
            if (!fill_channel(writer, shard, is_colour ? PLAN_COLOUR_RED + channel : map, texels + channel)) {
                return false;
            }
        }
        blocks_encode(NULL, encoding, (block_source){region.width, region.height, REGION_SIDE, 0},
                      (compute_buffer){texels}, (compute_buffer){blocks + map * map_size});
    }
    return shard_write_blocks(writer->job, writer->world, shard, (region_blocks){region, blocks});
}

static bool write_set(job *job, const plan *plan, const draft *draft, tile_set set) {
    int count = shard_count(&draft->world.manifest, set);
    return count == 0 || (job_stage(job, "images", count) &&
                          ranks_for(job, count, write_shard, &(image_writer){job, plan, &draft->world, set}));
}

bool image_pyramids_write(job *job, const plan *plan, const draft *draft) {
    return (draft->kept[PART_IMAGES] || write_set(job, plan, draft, TILES_IMAGES)) &&
           (draft->kept[PART_COLOURS] || write_set(job, plan, draft, TILES_COLOURS));
}
