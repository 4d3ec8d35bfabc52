#include "formats/tiles.h"

#include "formats/height_tile.h"
#include "kernels/weight_blocks.h"

#include <stdio.h>
#include <string.h>

static_assert((int)MAX_LAYERS <= (int)SHARD_MAX_ENTRIES, "a step of the materials is one shard");

const char *const tile_set_names[] = {"heights", "weights", "masks",   "occlusion", "pages",
                                      "exact",   "images",  "colours", NULL};

grid_size level_size(const manifest *manifest, tile_set set, int level) {
    grid_size size = set == TILES_PAGES ? manifest->page_texels : manifest->texels;
    if (set == TILES_HEIGHTS) {
        size = (grid_size){manifest->samples.width - 1, manifest->samples.height - 1};
    }
    if (tile_maps(manifest, set) == 0) {
        size = (grid_size){0};
    }
    return (grid_size){DIVIDE_UP(size.width, 1 << level), DIVIDE_UP(size.height, 1 << level)};
}

grid_size level_tiles(const manifest *manifest, tile_set set, int level) {
    grid_size size = level_size(manifest, set, level);
    return (grid_size){DIVIDE_UP(size.width, tile_side(set)), DIVIDE_UP(size.height, tile_side(set))};
}

int tile_levels(const manifest *manifest, tile_set set) {
    grid_size tiles = level_tiles(manifest, set, 0);
    int count = tiles.width > 0 ? 1 : 0;
    for (int across = MAX(tiles.width, tiles.height); across > 1; across = DIVIDE_UP(across, 2)) {
        count++;
    }
    return count;
}

int tile_maps(const manifest *manifest, tile_set set) {
    switch (set) {
    case TILES_WEIGHTS:
        return WEIGHT_MAPS(manifest->rules.layer_count);
    case TILES_PAGES:
        return MATERIAL_MAPS;
    case TILES_EXACT:
        return manifest->rules.layer_count;
    case TILES_IMAGES:
        return manifest->mask_image_count;
    case TILES_COLOURS:
        return manifest->colour_strength > 0;
    default:
        return 1;
    }
}

knoll_texture_format tile_format(tile_set set) {
    return set == TILES_OCCLUSION || set == TILES_IMAGES ? KNOLL_FORMAT_BC4 : KNOLL_FORMAT_BC7;
}

int tile_block_bytes(tile_set set) {
    return tile_format(set) == KNOLL_FORMAT_BC4 ? BC4_BYTES : BC7_BYTES;
}

size_t tile_map_size(tile_set set) {
    if (set == TILES_EXACT) {
        return TILE_SIDE * TILE_SIDE;
    }
    size_t blocks = (size_t)(tile_side(set) + 2 * TILE_BORDER) / BLOCK_SIDE;
    return blocks * blocks * (size_t)tile_block_bytes(set);
}

size_t tile_size(const manifest *manifest, tile_set set) {
    if (set == TILES_HEIGHTS) {
        return height_tile_size(manifest->has_holes);
    }
    return (size_t)tile_maps(manifest, set) * tile_map_size(set);
}

shard_place tile_place(tile_id tile) {
    int across = SHARD_SIDE / tile_side(tile.set);
    shard_place place = {.entry = tile.y % across * across + tile.x % across};
    snprintf(place.file, sizeof place.file, "%s/%d/%d_%d.bin", tile_set_names[tile.set], tile.level,
             tile.x / across, tile.y / across);
    return place;
}

shard_header shard_header_empty(void) {
    return (shard_header){.magic = {'K', 'N', 'S', 'H'}, .version = WORLD_FORMAT_VERSION};
}

bool shard_entry(bytes shard, int entry, bytes *stream) {
    shard_header header = shard_header_empty();
    if (entry < 0 || entry >= SHARD_MAX_ENTRIES || shard.size < sizeof header ||
        memcmp(shard.data, &header, offsetof(shard_header, ends)) != 0) {
        return false;
    }
    memcpy(&header, shard.data, sizeof header);
    uint32_t start = entry > 0 ? header.ends[entry - 1] : 0;
    uint32_t end = header.ends[entry];
    if (start >= end || end > shard.size - sizeof header) {
        return false;
    }
    *stream = (bytes){shard.data + sizeof header + start, end - start};
    return true;
}

int material_step_count(const manifest *manifest) {
    return 1 + __builtin_ctz((unsigned)MAX(manifest->material_side / MATERIAL_FIRST_SIDE, 1));
}

size_t material_map_size(const manifest *manifest, int level) {
    size_t blocks = (size_t)DIVIDE_UP(manifest->material_side >> level, BLOCK_SIDE);
    return blocks * blocks * BC7_BYTES;
}

material_step material_step_of(const manifest *manifest, int step) {
    int all_levels = 1 + __builtin_ctz((unsigned)manifest->material_side);
    material_step result = {.first_level = material_step_count(manifest) - 1 - step};
    result.level_count = step == 0 ? all_levels - result.first_level : 1;
    for (int i = 0; i < result.level_count; i++) {
        result.layer_size += MATERIAL_MAPS * material_map_size(manifest, result.first_level + i);
    }
    snprintf(result.file, sizeof result.file, "materials/%d.bin", step);
    return result;
}
