// Writes shards (formats/tiles.h). A shard appears whole or not at all, so one that is there is done.
#pragma once

#include "formats/world_folder.h"
#include "kernels/run/compute.h"

// One shard of a level, with the texels (or cells) that its tiles hold inside the world.
typedef struct shard_id {
    tile_set set;
    int level;
    rect area;
} shard_id;

// Shards are counted through the levels, from the finest.
int level_shard_count(const manifest *manifest, tile_set set, int level);
int shards_before(const manifest *manifest, tile_set set, int level);
int shard_count(const manifest *manifest, tile_set set);
shard_id shard_at(const manifest *manifest, tile_set set, int index);

path shard_path(const baked_world *world, shard_id shard);

// Whether the file is a shard of the size that its header gives.
bool shard_is_whole(const char *name);
bool shard_is_written(const baked_world *world, shard_id shard);

// Fills in one entry, before it is deflated.
typedef void entry_filler(void *context, int entry, uint8_t *contents);

typedef struct shard_contents {
    uint32_t entries; // a bit for each that is not empty
    size_t entry_size;
    entry_filler *fill;
    void *context;
    bool is_zstd; // for what no browser reads
} shard_contents;

bool shard_write(job *job, const char *name, const shard_contents *contents);

// Any other file of a bake, likewise whole or not at all.
bool write_at_once(job *job, const char *name, const void *data, size_t size);

// The tiles of a shard as entries, and back.
uint32_t shard_entries(shard_id shard);
tile_id shard_tile(shard_id shard, int entry);

// The texels whose blocks a shard needs: its own and its border, as far as the world's blocks go.
// The area may also be that of several shards.
rect shard_region(const manifest *manifest, shard_id shard);

// The widest region, padded for kernels.
enum {
    REGION_SIDE = ROUND_UP(SHARD_SIDE + 2 * TILE_BORDER, KERNEL_ROW_MULTIPLE),
    REGION_TEXELS = REGION_SIDE * REGION_SIDE,
};

// A CPU fills a region in pieces whose masks stay in its cache.
static inline int region_piece_side(const compute_device *device) {
    static_assert(REGION_SIDE / 3 % KERNEL_ROW_MULTIPLE == 0, "a piece's padding would cover its neighbour");
    return compute_is_gpu(device) ? REGION_SIDE : REGION_SIDE / 3;
}

// The blocks of a region in reading order, for each of tile_maps in turn.
typedef struct region_blocks {
    rect region;
    const uint8_t *blocks;
} region_blocks;

// The region must include the shard's own.
bool shard_write_blocks(job *job, const baked_world *world, shard_id shard, region_blocks blocks);

// Likewise the exact weights, from a plane of REGION_TEXELS a layer, in rows REGION_SIDE apart.
bool shard_write_exact(job *job, const baked_world *world, shard_id shard, region_blocks planes);
