#include "export/baked_ground.h"

#include "base/memory.h"
#include "base/spline.h"

#include <math.h>

enum { CUBIC_TAPS = 4 };

// A place along one axis of a level: the value at or before it, and how far it is towards the next.
typedef struct place {
    int index;
    float share;
} place;

// One that is all but on a value is taken to be on it, so that the world's own grid comes back unchanged.
static place place_at(double steps) {
    const double slack = 1e-6;
    double index = floor(steps + slack);
    return (place){(int)index, steps - index < slack ? 0.0f : (float)(steps - index)};
}

static place column_of(const baked_level *level, point_grid grid, int x) {
    return place_at(fmax(grid_x_m(grid, x) - level->grid.west_m, 0) / level->grid.step_x_m);
}

static place row_of(const baked_level *level, point_grid grid, int y) {
    return place_at(fmax(grid_z_m(grid, y) - level->grid.north_m, 0) / level->grid.step_z_m);
}

// Every value that a cubic reads for these points.
static rect window_of(const baked_level *level, point_grid grid, rect area) {
    int west = column_of(level, grid, area.x).index;
    int north = row_of(level, grid, area.y).index;
    return (rect){west - 1, north - 1,
                  column_of(level, grid, area.x + area.width - 1).index - west + CUBIC_TAPS,
                  row_of(level, grid, area.y + area.height - 1).index - north + CUBIC_TAPS};
}

// Counted from the window's west edge.
static place *list_columns(job *job, const baked_level *level, const ground_patch *patch, rect window) {
    place *columns = ALLOC(job, place, patch->area.width);
    for (int x = 0; columns && x < patch->area.width; x++) {
        columns[x] = column_of(level, patch->grid, patch->area.x + x);
        columns[x].index -= window.x;
    }
    return columns;
}

static bool load_level(job *job, const baked_world *world, tile_set set, point_grid grid, rect area,
                       baked_level *into) {
    const manifest *manifest = &world->manifest;
    int level = 0;
    into->grid = (point_grid){0, 0, manifest->cell_x_m, manifest->cell_z_m};
    if (set != TILES_HEIGHTS) {
        double texel_x_m = manifest_extent_x_m(manifest) / manifest->texels.width;
        double texel_z_m = manifest_extent_z_m(manifest) / manifest->texels.height;
        for (; level + 1 < tile_levels(manifest, set) && 2 * texel_x_m <= grid.step_x_m &&
               2 * texel_z_m <= grid.step_z_m;
             level++) {
            texel_x_m *= 2;
            texel_z_m *= 2;
        }
        into->grid = (point_grid){texel_x_m / 2, texel_z_m / 2, texel_x_m, texel_z_m};
    }
    return world_read_part(job, world, set, level, window_of(into, grid, area), &into->maps);
}

bool baked_ground_load(job *job, const baked_world *world, point_grid grid, rect area, int parts,
                       baked_ground *ground) {
    *ground = (baked_ground){job};
    return (!(parts & (GROUND_HEIGHTS | GROUND_HOLES)) ||
            load_level(job, world, TILES_HEIGHTS, grid, area, &ground->heights)) &&
           (!(parts & GROUND_WEIGHTS) ||
            (load_level(job, world, TILES_WEIGHTS, grid, area, &ground->weights) &&
             load_level(job, world, TILES_PRESENCE, grid, area, &ground->presence))) &&
           (!(parts & GROUND_COLOURS) ||
            load_level(job, world, TILES_COLOURS, grid, area, &ground->colours)) &&
           (!(parts & GROUND_MASKS) ||
            (load_level(job, world, TILES_MASKS, grid, area, &ground->masks) &&
             load_level(job, world, TILES_OCCLUSION, grid, area, &ground->occlusion)));
}

void baked_ground_free(baked_ground *ground) {
    level_maps_free(&ground->heights.maps);
    level_maps_free(&ground->weights.maps);
    level_maps_free(&ground->presence.maps);
    level_maps_free(&ground->masks.maps);
    level_maps_free(&ground->colours.maps);
    level_maps_free(&ground->occlusion.maps);
}

// From `at` towards the next value. On a sample, its neighbours are not read.
static float cubic(const float *at, int step, float t) {
    return t == 0 ? *at : spline_mix(spline_weights(t), at, step);
}

// Row by row, as a coarse grid's window may be far larger than its patch.
static bool fill_heights(const baked_ground *ground, const ground_patch *patch) {
    const baked_level *level = &ground->heights;
    rect window = window_of(level, patch->grid, patch->area);
    SCOPED place *columns = list_columns(ground->job, level, patch, window);
    SCOPED float *rows = ALLOC(ground->job, float, CUBIC_TAPS *window.width);
    for (int y = 0; columns && rows && y < patch->area.height; y++) {
        place row = row_of(level, patch->grid, patch->area.y + y);
        level_maps_read(&level->maps, MAP_HEIGHTS, (rect){window.x, row.index - 1, window.width, CUBIC_TAPS},
                        rows);
        for (int x = 0; x < window.width; x++) {
            rows[x] = cubic(rows + window.width + x, window.width, row.share);
        }
        for (int x = 0; x < patch->area.width; x++) {
            patch->heights_m[y * patch->stride + x] = cubic(rows + columns[x].index, 1, columns[x].share);
        }
    }
    return columns && rows;
}

static bool fill_holes(const baked_ground *ground, const ground_patch *patch) {
    const baked_level *level = &ground->heights;
    rect window = window_of(level, patch->grid, patch->area);
    SCOPED place *columns = list_columns(ground->job, level, patch, window);
    SCOPED uint8_t *holes = ALLOC(ground->job, uint8_t, window.width);
    for (int y = 0; columns && holes && y < patch->area.height; y++) {
        place row = row_of(level, patch->grid, patch->area.y + y);
        level_maps_read(&level->maps, MAP_HOLES,
                        (rect){window.x, row.index + (row.share > 0.5f), window.width, 1}, holes);
        for (int x = 0; x < patch->area.width; x++) {
            patch->holes[y * patch->stride + x] = holes[columns[x].index + (columns[x].share > 0.5f)];
        }
    }
    return columns && holes;
}

static bool fill_weights(const baked_ground *ground, const ground_patch *patch) {
    const baked_level *level = &ground->weights;
    int layer_count = patch->layer_count;
    rect window = window_of(level, patch->grid, patch->area);
    int plane = window.width * window.height;
    SCOPED place *columns = list_columns(ground->job, level, patch, window);
    SCOPED uint8_t *texels = memory_alloc(ground->job, layer_count, plane);
    SCOPED float *line = ALLOC(ground->job, float, window.width *layer_count);
    if (!columns || !texels || !line) {
        return false;
    }
    weights_read_present(&level->maps, &ground->presence.maps, window,
                         (weight_planes){texels, layer_count, window.width, plane});
    for (int y = 0; y < patch->area.height; y++) {
        place row = row_of(level, patch->grid, patch->area.y + y);
        for (int layer = 0; layer < layer_count; layer++) {
            const uint8_t *upper = texels + layer * plane + (row.index - window.y) * window.width;
            for (int x = 0; x < window.width; x++) {
                line[x * layer_count + layer] = mix(upper[x], upper[x + window.width], row.share);
            }
        }
        for (int x = 0; x < patch->area.width; x++) {
            const float *west = line + columns[x].index * layer_count;
            float weights[MAX_LAYERS];
            for (int layer = 0; layer < layer_count; layer++) {
                weights[layer] = mix(west[layer], west[layer + layer_count], columns[x].share);
            }
            weights_round(weights, patch_weights(patch), y * patch->stride + x);
        }
    }
    return true;
}

static bool fill_channels(job *job, const baked_level *level, const ground_patch *patch, uint8_t *planes,
                          int count) {
    rect window = window_of(level, patch->grid, patch->area);
    SCOPED place *columns = list_columns(job, level, patch, window);
    SCOPED uint8_t (*texels)[PACKED_MASKS] = memory_alloc(job, window.width * window.height, PACKED_MASKS);
    if (!columns || !texels) {
        return false;
    }
    level_maps_read(&level->maps, 0, window, texels);
    for (int y = 0; y < patch->area.height; y++) {
        place row = row_of(level, patch->grid, patch->area.y + y);
        for (int x = 0; x < patch->area.width; x++) {
            int upper = (row.index - window.y) * window.width + columns[x].index;
            int lower = upper + window.width;
            for (int channel = 0; channel < count; channel++) {
                float corners[] = {texels[upper][channel], texels[upper + 1][channel], texels[lower][channel],
                                   texels[lower + 1][channel]};
                planes[channel * patch->plane + y * patch->stride + x] =
                    (uint8_t)(BILINEAR(corners, 2, columns[x].share, row.share) + 0.5f);
            }
        }
    }
    return true;
}

bool baked_ground_fill(const baked_ground *ground, const ground_patch *patch) {
    return (!patch->heights_m || fill_heights(ground, patch)) &&
           (!patch->holes || fill_holes(ground, patch)) && (!patch->weights || fill_weights(ground, patch)) &&
           (!patch->colours ||
            fill_channels(ground->job, &ground->colours, patch, patch->colours, PATCH_COLOURS)) &&
           (!patch->masks || (fill_channels(ground->job, &ground->masks, patch, patch->masks, PACKED_MASKS) &&
                              fill_channels(ground->job, &ground->occlusion, patch,
                                            patch->masks + PACKED_MASKS * patch->plane, 1)));
}
