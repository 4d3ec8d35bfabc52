#include "bake/shards.h"

#include "base/memory.h"
#include "kernels/blocks.h"
#include "terrain/plane.h"
#include "world/areas.h"

#include <endian.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

int level_shard_count(const manifest *manifest, tile_set set, int level) {
    grid_size size = level_size(manifest, set, level);
    return tile_count(size.width, size.height, SHARD_SIDE);
}

int shards_before(const manifest *manifest, tile_set set, int level) {
    int count = 0;
    for (int finer = 0; finer < level; finer++) {
        count += level_shard_count(manifest, set, finer);
    }
    return count;
}

int shard_count(const manifest *manifest, tile_set set) {
    return shards_before(manifest, set, tile_levels(manifest, set));
}

shard_id shard_at(const manifest *manifest, tile_set set, int index) {
    int level = 0;
    for (; index >= level_shard_count(manifest, set, level); level++) {
        index -= level_shard_count(manifest, set, level);
    }
    grid_size size = level_size(manifest, set, level);
    return (shard_id){set, level, tile_area(size.width, size.height, SHARD_SIDE, index)};
}

tile_id shard_tile(shard_id shard, int entry) {
    int side = tile_side(shard.set);
    int across = SHARD_SIDE / side;
    return (tile_id){shard.set, shard.level, shard.area.x / side + entry % across,
                     shard.area.y / side + entry / across};
}

uint32_t shard_entries(shard_id shard) {
    int side = tile_side(shard.set);
    uint32_t entries = 0;
    for (int y = 0; y * side < shard.area.height; y++) {
        for (int x = 0; x * side < shard.area.width; x++) {
            entries |= 1u << tile_place((tile_id){.set = shard.set, .x = x, .y = y}).entry;
        }
    }
    return entries;
}

path shard_path(const baked_world *world, shard_id shard) {
    shard_place place = tile_place(shard_tile(shard, 0));
    return path_format("%s/%s", world->folder.text, place.file);
}

bool shard_is_whole(const char *name) {
    int file = open(name, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    shard_header header;
    shard_header expected = shard_header_empty();
    bool whole = read(file, &header, sizeof header) == sizeof header &&
                 memcmp(&header, &expected, offsetof(shard_header, ends)) == 0 &&
                 lseek(file, 0, SEEK_END) == (off_t)sizeof header + header.ends[SHARD_MAX_ENTRIES - 1];
    close(file);
    return whole;
}

bool shard_is_written(const baked_world *world, shard_id shard) {
    path name = shard_path(world, shard);
    return shard_is_whole(name.text);
}

bool write_at_once(job *job, const char *name, const void *data, size_t size) {
    path folder = path_folder(name);
    path unfinished = path_format("%s.part", name);
    return folder_create(job, folder.text) && file_write(job, unfinished.text, data, size) &&
           (rename(unfinished.text, name) == 0 || file_fail(job, KNOLL_ERROR_OUTPUT, name));
}

// Higher levels take twice the time to save little: blocks and errors have few long repeats.
typedef struct deflaters {
    struct libdeflate_compressor *quick;
    ZSTD_CCtx *zstd;
} deflaters;

static void deflaters_free(deflaters *deflaters) {
    libdeflate_free_compressor(deflaters->quick);
    ZSTD_freeCCtx(deflaters->zstd);
}

// 0 for want of memory. Weights shrink by their runs; coding their bytes too would save an eighth, in twice
// the time.
static size_t zstd_entry(const deflaters *deflaters, bytes entry, bytes room) {
    enum { RUNS_ONLY = -5 };
    ZSTD_CCtx_setParameter(deflaters->zstd, ZSTD_c_compressionLevel, RUNS_ONLY);
    ZSTD_CCtx_setParameter(deflaters->zstd, ZSTD_c_checksumFlag, true);
    size_t size = ZSTD_compress2(deflaters->zstd, room.data, room.size, entry.data, entry.size);
    return ZSTD_isError(size) ? 0 : size;
}

// By a sample that ends at `end`. Noise hardly shrinks, and takes longer to deflate than to make.
static bool shrinks_before(const deflaters *deflaters, bytes entry, size_t end, bytes room) {
    size_t sample = MIN(4096, end);
    return libdeflate_deflate_compress(deflaters->quick, entry.data + end - sample, sample, room.data,
                                       sample - sample / 6) > 0;
}

// How much of an entry's start is only stored: all of busy blocks, or the low bytes of rough heights.
// Ends are sampled because they have the repeats of a tile that hangs over the world's edge.
static size_t count_noise(const deflaters *deflaters, bytes entry, bytes room) {
    enum { PARTS = 4 };
    if (!shrinks_before(deflaters, entry, entry.size, room)) {
        return entry.size;
    }
    size_t part = entry.size / PARTS;
    size_t noise = 0;
    while (part > 0 && noise < (PARTS - 1) * part && !shrinks_before(deflaters, entry, noise + part, room)) {
        noise += part;
    }
    return noise;
}

// One zlib stream (RFC 1950) of stored blocks (RFC 1951), and then of libdeflate's.
static size_t deflate_entry(const deflaters *deflaters, bytes entry, bytes room) {
    size_t noise = count_noise(deflaters, entry, room);
    uint8_t *end = mempcpy(room.data, (uint8_t[]){0x78, 0x01}, 2);
    for (size_t at = 0; at < noise; at += UINT16_MAX) {
        uint16_t size = (uint16_t)MIN(noise - at, UINT16_MAX);
        *end++ = 0;
        end = mempcpy(end, (uint16_t[]){htole16(size), htole16((uint16_t)~size)}, 2 * sizeof size);
        end = mempcpy(end, entry.data + at, size);
    }
    uint32_t check = htobe32(libdeflate_adler32(1, entry.data, entry.size));
    size_t rest = libdeflate_deflate_compress(deflaters->quick, entry.data + noise, entry.size - noise, end,
                                              room.size - (size_t)(end - room.data) - sizeof check);
    return rest == 0 ? 0 : (size_t)((uint8_t *)mempcpy(end + rest, &check, sizeof check) - room.data);
}

bool shard_write(job *job, const char *name, const shard_contents *contents) {
    size_t room = MAX(libdeflate_zlib_compress_bound(NULL, contents->entry_size),
                      ZSTD_compressBound(contents->entry_size));
    shard_header header = shard_header_empty();
    SCOPED uint8_t *entry_bytes = ALLOC(job, uint8_t, contents->entry_size);
    SCOPED uint8_t *file = ALLOC(job, uint8_t, sizeof header + room * __builtin_popcount(contents->entries));
    ON_EXIT(deflaters_free)
    deflaters deflaters = {libdeflate_alloc_compressor(1), ZSTD_createCCtx()};
    if (!entry_bytes || !file || !deflaters.quick || !deflaters.zstd) {
        return job_fail(job, KNOLL_ERROR_MEMORY, "%s: out of memory", name);
    }
    uint32_t end = 0;
    for (int entry = 0; entry < SHARD_MAX_ENTRIES; entry++) {
        if (contents->entries & (1u << entry)) {
            contents->fill(contents->context, entry, entry_bytes);
            size_t size = (contents->is_zstd ? zstd_entry : deflate_entry)(
                &deflaters, (bytes){entry_bytes, contents->entry_size},
                (bytes){file + sizeof header + end, room});
            if (size == 0) {
                return job_fail(job, KNOLL_ERROR_MEMORY, "%s: out of memory", name);
            }
            end += size;
        }
        header.ends[entry] = end;
    }
    memcpy(file, &header, sizeof header);
    // What was made after a failure may be wrong, and a resumed bake would trust it.
    return job_ok(job) && write_at_once(job, name, file, sizeof header + end);
}

rect shard_region(const manifest *manifest, shard_id shard) {
    grid_size size = level_size(manifest, shard.set, shard.level);
    int left = MAX(shard.area.x - TILE_BORDER, 0);
    int top = MAX(shard.area.y - TILE_BORDER, 0);
    int right = MIN(shard.area.x + shard.area.width + TILE_BORDER, ROUND_UP(size.width, BLOCK_SIDE));
    int bottom = MIN(shard.area.y + shard.area.height + TILE_BORDER, ROUND_UP(size.height, BLOCK_SIDE));
    return (rect){left, top, right - left, bottom - top};
}

typedef struct tile_cutter {
    shard_id shard;
    int map_count;
    region_blocks from;
} tile_cutter;

static void cut_tile(void *context, int entry, uint8_t *contents) {
    const tile_cutter *cutter = context;
    const region_blocks *from = &cutter->from;
    tile_id tile = shard_tile(cutter->shard, entry);
    size_t block_bytes = (size_t)tile_block_bytes(tile.set);
    int side = (tile_side(tile.set) + 2 * TILE_BORDER) / BLOCK_SIDE;
    int left = (tile.x * tile_side(tile.set) - TILE_BORDER - from->region.x) / BLOCK_SIDE;
    int top = (tile.y * tile_side(tile.set) - TILE_BORDER - from->region.y) / BLOCK_SIDE;
    int columns = from->region.width / BLOCK_SIDE;
    int rows = from->region.height / BLOCK_SIDE;
    int first = MAX(-left, 0);
    int end = MIN(columns - left, side);

    for (int row = 0; row < side * cutter->map_count; row++, contents += side * block_bytes) {
        int source_row = row / side * rows + CLAMP(top + row % side, 0, rows - 1);
        const uint8_t *blocks = from->blocks + source_row * columns * block_bytes;
        memcpy(contents + first * block_bytes, blocks + (left + first) * block_bytes,
               (end - first) * block_bytes);
        memcpy(contents, blocks + (left + first) * block_bytes, block_bytes);
        for (int column = end; column < side; column++) {
            memcpy(contents + column * block_bytes, blocks + (columns - 1) * block_bytes, block_bytes);
        }
    }
}

bool shard_write_blocks(job *job, const baked_world *world, shard_id shard, region_blocks blocks) {
    const manifest *manifest = &world->manifest;
    tile_cutter cutter = {shard, tile_maps(manifest, shard.set), blocks};
    path name = shard_path(world, shard);
    shard_contents contents = {shard_entries(shard), tile_size(manifest, shard.set), cut_tile, &cutter};
    return shard_write(job, name.text, &contents);
}

static void cut_planes(void *context, int entry, uint8_t *contents) {
    const tile_cutter *cutter = context;
    tile_id tile = shard_tile(cutter->shard, entry);
    rect region = cutter->from.region;
    rect area = area_overlap((rect){tile.x * TILE_SIDE, tile.y * TILE_SIDE, TILE_SIDE, TILE_SIDE},
                             cutter->shard.area);
    const uint8_t *corner = cutter->from.blocks + (area.y - region.y) * REGION_SIDE + area.x - region.x;
    memset(contents, 0, cutter->map_count * tile_map_size(TILES_EXACT));
    for (int layer = 0; layer < cutter->map_count; layer++) {
        for (int y = 0; y < area.height; y++) {
            memcpy(contents + (layer * TILE_SIDE + y) * TILE_SIDE,
                   corner + layer * REGION_TEXELS + y * REGION_SIDE, area.width);
        }
    }
}

bool shard_write_exact(job *job, const baked_world *world, shard_id shard, region_blocks planes) {
    const manifest *manifest = &world->manifest;
    tile_cutter cutter = {shard, tile_maps(manifest, shard.set), planes};
    path name = shard_path(world, shard);
    shard_contents contents = {shard_entries(shard), tile_size(manifest, shard.set), cut_planes, &cutter,
                               .is_zstd = true};
    return shard_write(job, name.text, &contents);
}
