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
    *ground = (baked_ground){job, world->manifest.has_holes};
    return (!(parts & (GROUND_HEIGHTS | GROUND_HOLES)) ||
            load_level(job, world, TILES_HEIGHTS, grid, area, &ground->heights)) &&
           (!(parts & GROUND_WEIGHTS) || load_level(job, world, TILES_EXACT, grid, area, &ground->weights)) &&
           (!(parts & GROUND_COLOURS) ||
            load_level(job, world, TILES_COLOURS, grid, area, &ground->colours)) &&
           (!(parts & GROUND_MASKS) ||
            (load_level(job, world, TILES_MASKS, grid, area, &ground->masks) &&
             load_level(job, world, TILES_OCCLUSION, grid, area, &ground->occlusion)));
}

void baked_ground_free(baked_ground *ground) {
    level_maps_free(&ground->heights.maps);
    level_maps_free(&ground->weights.maps);
    level_maps_free(&ground->masks.maps);
    level_maps_free(&ground->colours.maps);
    level_maps_free(&ground->occlusion.maps);
}

// Row by row, as a coarse grid's window may be far larger than its patch. On a sample the weights leave it as
// it is.
static bool fill_heights(const baked_ground *ground, const ground_patch *patch) {
    const baked_level *level = &ground->heights;
    rect window = window_of(level, patch->grid, patch->area);
    int width = patch->area.width;
    SCOPED place *columns = list_columns(ground->job, level, patch, window);
    SCOPED float4 *across = ALLOC(ground->job, float4, width);
    SCOPED float *rows = ALLOC(ground->job, float, CUBIC_TAPS *window.width);
    SCOPED float *line = ALLOC(ground->job, float, window.width);
    if (!job_ok(ground->job)) {
        return false;
    }
    for (int x = 0; x < width; x++) {
        across[x] = spline_weights(columns[x].share);
    }
    for (int y = 0; y < patch->area.height; y++) {
        place row = row_of(level, patch->grid, patch->area.y + y);
        level_maps_read(&level->maps, MAP_HEIGHTS, (rect){window.x, row.index - 1, window.width, CUBIC_TAPS},
                        rows);
        float4 down = spline_weights(row.share);
        for (int x = 0; x < window.width; x++) {
            line[x] = spline_mix(down, rows + window.width + x, window.width);
        }
        float *heights_m = patch->heights_m + y * patch->stride;
        for (int x = 0; x < width; x++) {
            heights_m[x] = spline_mix(across[x], line + columns[x].index, 1);
        }
    }
    return true;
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

// Bytes are mixed in integers, which keeps the order of any two planes.
enum { SHARE_BITS = 8, WHOLE_SHARE = 1 << SHARE_BITS };

typedef struct tap {
    int index;      // in the window
    uint16_t share; // of the next value
} tap;

// Takes a window of a level's byte planes to a patch, bilinearly.
typedef struct byte_resampler {
    rect window, area;
    int stride;
    tap *columns, *rows;
    uint16_t *widened; // the window's rows, at the patch's columns
} byte_resampler;

static tap tap_at(place place, int first) {
    return (tap){place.index - first, (uint16_t)(place.share * WHOLE_SHARE + 0.5f)};
}

static void resampler_free(byte_resampler *resampler) {
    memory_free(resampler->columns);
    memory_free(resampler->rows);
    memory_free(resampler->widened);
}

static bool resampler_create(job *job, const baked_level *level, const ground_patch *patch,
                             byte_resampler *resampler) {
    rect window = window_of(level, patch->grid, patch->area);
    rect area = patch->area;
    *resampler = (byte_resampler){window,
                                  area,
                                  patch->stride,
                                  ALLOC(job, tap, area.width),
                                  ALLOC(job, tap, area.height),
                                  ALLOC(job, uint16_t, area.width *window.height)};
    if (!job_ok(job)) {
        return false;
    }
    for (int x = 0; x < area.width; x++) {
        resampler->columns[x] = tap_at(column_of(level, patch->grid, area.x + x), window.x);
    }
    for (int y = 0; y < area.height; y++) {
        resampler->rows[y] = tap_at(row_of(level, patch->grid, area.y + y), window.y);
    }
    return true;
}

// The window's values are `step` bytes apart.
static void resample_bytes(const byte_resampler *resampler, const uint8_t *from, int step,
                           uint8_t *restrict to) {
    int width = resampler->area.width;
    for (int y = 0; y < resampler->window.height; y++) {
        const uint8_t *row = from + y * resampler->window.width * step;
        uint16_t *restrict widened = resampler->widened + y * width;
        for (int x = 0; x < width; x++) {
            tap column = resampler->columns[x];
            const uint8_t *west = row + column.index * step;
            widened[x] = (uint16_t)(*west * WHOLE_SHARE + (west[step] - *west) * column.share);
        }
    }
    for (int y = 0; y < resampler->area.height; y++, to += resampler->stride) {
        tap row = resampler->rows[y];
        uint16_t upper_share = WHOLE_SHARE - row.share;
        const uint16_t *upper = resampler->widened + row.index * width;
        for (int x = 0; x < width; x++) {
            int sum = upper[x] * upper_share + upper[x + width] * row.share;
            to[x] = (uint8_t)((sum + WHOLE_SHARE * WHOLE_SHARE / 2) >> 2 * SHARE_BITS);
        }
    }
}

// Returns whether the term holds anything.
static bool add_bytes(uint8_t *restrict sum, const uint8_t *term, int count) {
    uint8_t any = 0;
    for (int i = 0; i < count; i++) {
        sum[i] += term[i];
        any |= term[i];
    }
    return any != 0;
}

// Resampling the running total keeps the sum at 255, and an absent layer at zero.
static bool fill_weights(const baked_ground *ground, const ground_patch *patch) {
    ON_EXIT(resampler_free) byte_resampler resampler = {0};
    if (!resampler_create(ground->job, &ground->weights, patch, &resampler)) {
        return false;
    }
    int texel_count = resampler.window.width * resampler.window.height;
    SCOPED uint8_t *texels = ALLOC(ground->job, uint8_t, texel_count);
    SCOPED uint8_t *totals = ALLOC(ground->job, uint8_t, texel_count);
    SCOPED uint8_t *before = ALLOC(ground->job, uint8_t, patch->plane);
    for (int layer = 0; job_ok(ground->job) && layer < patch->layer_count; layer++) {
        level_maps_read(&ground->weights.maps, layer, resampler.window, texels);
        if (!add_bytes(totals, texels, texel_count)) {
            continue;
        }
        uint8_t *restrict weights = patch->weights + layer * patch->plane;
        resample_bytes(&resampler, totals, 1, weights);
        for (int i = 0, count = patch->plane; i < count; i++) {
            weights[i] -= before[i];
            before[i] += weights[i];
        }
    }
    return job_ok(ground->job);
}

static bool fill_channels(job *job, const baked_level *level, const ground_patch *patch, uint8_t *planes,
                          int count) {
    ON_EXIT(resampler_free) byte_resampler resampler = {0};
    if (!resampler_create(job, level, patch, &resampler)) {
        return false;
    }
    SCOPED uint8_t *texels =
        memory_alloc(job, resampler.window.width * resampler.window.height, PACKED_MASKS);
    if (!texels) {
        return false;
    }
    level_maps_read(&level->maps, 0, resampler.window, texels);
    for (int channel = 0; channel < count; channel++) {
        resample_bytes(&resampler, texels + channel, PACKED_MASKS, planes + channel * patch->plane);
    }
    return true;
}

bool baked_ground_fill(const baked_ground *ground, const ground_patch *patch) {
    return (!patch->heights_m || fill_heights(ground, patch)) &&
           (!patch->holes || !ground->has_voids || fill_holes(ground, patch)) &&
           (!patch->weights || fill_weights(ground, patch)) &&
           (!patch->colours ||
            fill_channels(ground->job, &ground->colours, patch, patch->colours, PATCH_COLOURS)) &&
           (!patch->masks || (fill_channels(ground->job, &ground->masks, patch, patch->masks, PACKED_MASKS) &&
                              fill_channels(ground->job, &ground->occlusion, patch,
                                            patch->masks + PACKED_MASKS * patch->plane, 1)));
}
