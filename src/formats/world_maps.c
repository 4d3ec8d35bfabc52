#include "formats/world_maps.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>
#include <string.h>

typedef struct level_reader {
    job *job;
    const baked_world *world;
    tile_set set;
    int level;
    plane *planes;
} level_reader;

static tile_id tile_at(const level_reader *reader, int index) {
    int across = level_tiles(&reader->world->manifest, reader->set, reader->level).width;
    return (tile_id){reader->set, reader->level, index % across, index / across};
}

static bool read_tiles(level_reader reader, parallel_task *read_tile) {
    grid_size tiles = level_tiles(&reader.world->manifest, reader.set, reader.level);
    return parallel_for(reader.job, tiles.width * tiles.height, read_tile, &reader);
}

static bool read_height_tile(void *context, int index, int) {
    const level_reader *reader = context;
    tile_id id = tile_at(reader, index);
    SCOPED height_tile *tile = ALLOC(reader->job, height_tile, 1);
    if (!tile || !world_read_heights(reader->job, reader->world, 0, id.x, id.y, tile)) {
        return false;
    }
    for (int y = 0; y < HEIGHT_TILE_SAMPLES; y++) {
        for (int x = 0; x < HEIGHT_TILE_SAMPLES; x++) {
            tile->heights_m[y][x] = tile->holes[y][x] ? NAN : tile->heights_m[y][x];
        }
    }
    rect area = height_tile_own_area(reader->world->manifest.samples, id.x, id.y, TILE_SIDE);
    plane_write(reader->planes, area, &tile->heights_m[HEIGHT_APRON][HEIGHT_APRON], HEIGHT_TILE_SAMPLES);
    return true;
}

bool world_read_ground(job *job, const baked_world *world, plane *heights_m) {
    grid_size size = world->manifest.samples;
    return plane_create(job, heights_m, size.width, size.height, sizeof(float)) &&
           read_tiles((level_reader){job, world, TILES_HEIGHTS, 0, heights_m}, read_height_tile);
}

static bool read_block_tile(void *context, int index, int) {
    const level_reader *reader = context;
    const manifest *manifest = &reader->world->manifest;
    tile_id id = tile_at(reader, index);
    int side = tile_side(id.set);
    int stride = side + 2 * TILE_BORDER;
    SCOPED uint8_t *blocks = ALLOC(reader->job, uint8_t, tile_size(manifest, id.set));
    SCOPED uint32_t *texels = ALLOC(reader->job, uint32_t, stride *stride);
    if (!blocks || !texels || !world_read_tile(reader->job, reader->world, id, blocks)) {
        return false;
    }
    for (int map = 0; map < tile_maps(manifest, id.set); map++) {
        blocks_decode(tile_format(id.set), blocks + map * tile_map_size(id.set), stride, stride,
                      (uint8_t *)texels);
        plane_write(&reader->planes[map], (rect){id.x * side, id.y * side, side, side},
                    texels + TILE_BORDER * stride + TILE_BORDER, stride);
    }
    return true;
}

bool world_read_level(job *job, const baked_world *world, tile_set set, int level, level_maps *maps) {
    grid_size size = level_size(&world->manifest, set, level);
    *maps = (level_maps){.count = tile_maps(&world->manifest, set)};
    for (int map = 0; map < maps->count; map++) {
        plane_create(job, &maps->maps[map], size.width, size.height, sizeof(uint32_t));
    }
    return read_tiles((level_reader){job, world, set, level, maps->maps}, read_block_tile);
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
                plane_read(&maps->maps[map], run, texels[map], 0);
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
