#include "formats/world_maps.h"

#include "base/memory.h"
#include "base/ranks.h"
#include "formats/colour_map.h"

#include <string.h>

typedef struct level_reader {
    job *job;
    const baked_world *world;
    tile_set set;
    int level;
    rect tiles;
    plane *planes;
} level_reader;

static tile_id tile_at(const level_reader *reader, int index) {
    rect tiles = reader->tiles;
    return (tile_id){reader->set, reader->level, tiles.x + index % tiles.width,
                     tiles.y + index / tiles.width};
}

static rect area_in_planes(const level_reader *reader, tile_id id) {
    int side = tile_side(id.set);
    return (rect){(id.x - reader->tiles.x) * side, (id.y - reader->tiles.y) * side, side, side};
}

static bool read_height_tile(void *context, int index, int) {
    const level_reader *reader = context;
    tile_id id = tile_at(reader, index);
    SCOPED height_tile *tile = ALLOC(reader->job, height_tile, 1);
    if (!tile || !world_read_heights(reader->job, reader->world, 0, id.x, id.y, tile)) {
        return false;
    }
    rect area = height_tile_own_area(reader->world->manifest.samples, id.x, id.y, TILE_SIDE);
    area.x -= reader->tiles.x * TILE_SIDE;
    area.y -= reader->tiles.y * TILE_SIDE;
    plane_write(&reader->planes[MAP_HEIGHTS], area, &tile->heights_m[HEIGHT_APRON][HEIGHT_APRON],
                HEIGHT_TILE_SAMPLES);
    plane_write(&reader->planes[MAP_HOLES], area, &tile->holes[HEIGHT_APRON][HEIGHT_APRON],
                HEIGHT_TILE_SAMPLES);
    return true;
}

static bool read_exact_tile(void *context, int index, int) {
    const level_reader *reader = context;
    const manifest *manifest = &reader->world->manifest;
    tile_id id = tile_at(reader, index);
    SCOPED uint8_t *planes = ALLOC(reader->job, uint8_t, tile_size(manifest, id.set));
    if (!planes || !world_read_tile(reader->job, reader->world, id, planes)) {
        return false;
    }
    for (int layer = 0; layer < tile_maps(manifest, id.set); layer++) {
        plane_write(&reader->planes[layer], area_in_planes(reader, id),
                    planes + layer * tile_map_size(id.set), TILE_SIDE);
    }
    return true;
}

static bool read_block_tile(void *context, int index, int) {
    const level_reader *reader = context;
    const manifest *manifest = &reader->world->manifest;
    tile_id id = tile_at(reader, index);
    int stride = tile_side(id.set) + 2 * TILE_BORDER;
    SCOPED uint8_t *blocks = ALLOC(reader->job, uint8_t, tile_size(manifest, id.set));
    SCOPED uint32_t *texels = ALLOC(reader->job, uint32_t, stride *stride);
    if (!blocks || !texels || !world_read_tile(reader->job, reader->world, id, blocks)) {
        return false;
    }
    for (int map = 0; map < tile_maps(manifest, id.set); map++) {
        blocks_decode(tile_format(id.set), blocks + map * tile_map_size(id.set), stride, stride,
                      (uint8_t *)texels);
        plane_write(&reader->planes[map], area_in_planes(reader, id),
                    texels + TILE_BORDER * stride + TILE_BORDER, stride);
    }
    return true;
}

bool world_read_part(job *job, const baked_world *world, tile_set set, int level, rect area,
                     level_maps *maps) {
    const manifest *manifest = &world->manifest;
    bool is_heights = set == TILES_HEIGHTS;
    grid_size size = is_heights ? manifest->samples : level_size(manifest, set, level);
    grid_size count = level_tiles(manifest, set, level);
    int side = tile_side(set);
    int west = CLAMP(area.x / side, 0, count.width - 1);
    int north = CLAMP(area.y / side, 0, count.height - 1);
    int east = CLAMP(DIVIDE_UP(area.x + area.width, side), west + 1, count.width);
    int south = CLAMP(DIVIDE_UP(area.y + area.height, side), north + 1, count.height);

    bool is_exact = set == TILES_EXACT;
    *maps = (level_maps){west * side, north * side, is_heights ? MAP_HOLES + 1 : tile_maps(manifest, set)};
    for (int map = 0; map < maps->count; map++) {
        plane_create(job, &maps->maps[map], (east == count.width ? size.width : east * side) - maps->x,
                     (south == count.height ? size.height : south * side) - maps->y,
                     is_exact || (is_heights && map == MAP_HOLES) ? 1 : sizeof(uint32_t));
    }
    level_reader reader = {job, world, set, level, {west, north, east - west, south - north}, maps->maps};
    return ranks_for(job, reader.tiles.width * reader.tiles.height,
                     is_heights ? read_height_tile
                     : is_exact ? read_exact_tile
                                : read_block_tile,
                     &reader);
}

bool world_read_level(job *job, const baked_world *world, tile_set set, int level, level_maps *maps) {
    return world_read_part(job, world, set, level, (rect){0, 0, WORLD_MAX_SIDE, WORLD_MAX_SIDE}, maps);
}

void level_maps_read(const level_maps *maps, int map, rect area, void *values) {
    plane_read(&maps->maps[map], (rect){area.x - maps->x, area.y - maps->y, area.width, area.height}, values,
               area.width);
}

void level_maps_free(level_maps *maps) {
    for (int map = 0; map < maps->count; map++) {
        plane_free(&maps->maps[map]);
    }
    maps->count = 0;
}

void weights_round(const float *weights, weight_planes to, size_t at) {
    float totals[MAX_LAYERS];
    float total = 0;
    for (int layer = 0; layer < to.layer_count; layer++) {
        totals[layer] = total += weights[layer];
    }
    float scale = total > 0 ? 255 / total : 0;
    int before = 0;
    for (int layer = 0; layer < to.layer_count; layer++) {
        int through = total > 0 ? (int)(totals[layer] * scale + 0.5f) : 255;
        to.bytes[layer * to.plane + at] = (uint8_t)(through - before);
        before = through;
    }
}

void weights_read(const level_maps *maps, rect area, weight_planes to) {
    enum { RUN = 256 };
    uint8_t texels[WEIGHT_MAPS(MAX_LAYERS)][RUN][LAYERS_A_MAP];
    for (int y = 0; y < area.height; y++) {
        for (int start = 0; start < area.width; start += RUN) {
            rect run = {area.x + start, area.y + y, MIN(RUN, area.width - start), 1};
            for (int map = 0; map < maps->count; map++) {
                level_maps_read(maps, map, run, texels[map]);
            }
            for (int x = 0; x < run.width; x++) {
                float weights[MAX_LAYERS];
                for (int i = 0; i < maps->count * LAYERS_A_MAP; i++) {
                    uint8_t channel = texels[i / LAYERS_A_MAP][x][i % LAYERS_A_MAP];
                    weights[i] = (float)channel / 255;
                }
                weights_decode(weights, to.layer_count);
                weights_round(weights, to, y * to.stride + start + x);
            }
        }
    }
}

typedef struct gain_finder {
    job *job;
    const manifest *manifest;
    const level_maps *weights;
    plane *texels; // colours, which become gains
} gain_finder;

static bool find_gains(void *context, int index, int) {
    enum { TEXELS = TILE_SIDE * TILE_SIDE };
    const gain_finder *finder = context;
    int layer_count = finder->manifest->rules.layer_count;
    SCOPED uint8_t *texels = ALLOC(finder->job, uint8_t, 4 * TEXELS);
    SCOPED uint8_t *planes = ALLOC(finder->job, uint8_t, layer_count *TEXELS);
    if (!texels || !planes) {
        return false;
    }
    rect area = tile_area(finder->texels->width, finder->texels->height, TILE_SIDE, index);
    plane_read(finder->texels, area, texels, area.width);
    weights_read(finder->weights, area, (weight_planes){planes, layer_count, area.width, TEXELS});
    for (int i = 0; i < area.width * area.height; i++) {
        uint8_t weights[MAX_LAYERS];
        for (int layer = 0; layer < layer_count; layer++) {
            weights[layer] = planes[layer * TEXELS + i];
        }
        colour_gain_find(finder->manifest, texels + 4 * i, weights, 1, texels + 4 * i);
    }
    plane_write(finder->texels, area, texels, area.width);
    return true;
}

bool world_read_colour_gains(job *job, const baked_world *world, int level, plane *gains) {
    level_maps colours;
    ON_EXIT(level_maps_free) level_maps weights = {0};
    bool is_read = world_read_level(job, world, TILES_COLOURS, level, &colours) &&
                   world_read_level(job, world, TILES_WEIGHTS, level, &weights);
    *gains = colours.maps[0];
    return is_read && ranks_for(job, tile_count(gains->width, gains->height, TILE_SIDE), find_gains,
                                &(gain_finder){job, &world->manifest, &weights, gains});
}

texture material_array_shape(const manifest *manifest, material_array array, int first_level) {
    int side = manifest->material_side >> first_level;
    return (texture){.format = KNOLL_FORMAT_BC7,
                     .content = array == ARRAY_COLOUR ? KNOLL_CONTENT_COLOUR : KNOLL_CONTENT_DATA,
                     .width = side,
                     .height = side,
                     .layer_count = manifest->rules.layer_count,
                     .level_count = texture_full_levels(side, side),
                     .is_array = true};
}

typedef struct array_reader {
    job *job;
    const baked_world *world;
    int first_level;
    texture *arrays;
} array_reader;

static bool read_layer_step(void *context, int index, int) {
    const array_reader *reader = context;
    const manifest *manifest = &reader->world->manifest;
    int layer = index % manifest->rules.layer_count;
    int step_index = index / manifest->rules.layer_count;
    material_step step = material_step_of(manifest, step_index);
    SCOPED uint8_t *contents = ALLOC(reader->job, uint8_t, step.layer_size);
    if (!contents || !world_read_material(reader->job, reader->world, step_index, layer, contents)) {
        return false;
    }
    const uint8_t *next = contents;
    for (int level = step.first_level; level < step.first_level + step.level_count; level++) {
        size_t size = material_map_size(manifest, level);
        for (int array = 0; array < MATERIAL_MAPS; array++, next += size) {
            memcpy(texture_at(&reader->arrays[array], level - reader->first_level, layer), next, size);
        }
    }
    return true;
}

bool world_read_arrays(job *job, const baked_world *world, int side, texture arrays[MATERIAL_MAPS]) {
    const manifest *manifest = &world->manifest;
    int steps = 1;
    while (steps < material_step_count(manifest) && MATERIAL_FIRST_SIDE << (steps - 1) < side) {
        steps++;
    }
    array_reader reader = {job, world, material_step_of(manifest, steps - 1).first_level, arrays};
    for (material_array array = ARRAY_COLOUR; array <= ARRAY_SURFACE; array++) {
        arrays[array] = material_array_shape(manifest, array, reader.first_level);
        texture_allocate(job, &arrays[array]);
    }
    return parallel_for(job, steps * manifest->rules.layer_count, read_layer_step, &reader);
}
