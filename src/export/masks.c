#include "export/masks.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/staging.h"
#include "formats/geotiff.h"
#include "formats/heightmap.h"
#include "terrain/mask_tiles.h"

#include <math.h>
#include <string.h>

const char *const mask_file_names[] = {"height", "slope",  "curvature", "cavity", "occlusion", "filled",
                                       "flow",   "aspect", "gully",     "depth",  "shore",     NULL};

enum {
    SIDE = GEOTIFF_TILE_SIDE,
    USUAL_MASKS = MASK_BIT(KNOLL_MASK_FLOW + 1) - 1,
    SEA_MASKS = MASK_BIT(KNOLL_MASK_DEPTH) | MASK_BIT(KNOLL_MASK_SHORE),
};

// Where a mask's values come from, unless the survey holds them whole.
static const mask_id tile_masks[KNOLL_MASK_COUNT] = {
    [KNOLL_MASK_SLOPE] = MASK_SLOPE,   [KNOLL_MASK_CURVATURE] = MASK_CURVATURE,
    [KNOLL_MASK_CAVITY] = MASK_CAVITY, [KNOLL_MASK_OCCLUSION] = MASK_OCCLUSION,
    [KNOLL_MASK_ASPECT] = MASK_ASPECT, [KNOLL_MASK_GULLY] = MASK_GULLY,
    [KNOLL_MASK_DEPTH] = MASK_DEPTH,   [KNOLL_MASK_SHORE] = MASK_SHORE,
};

typedef struct tile_scratch {
    float heights[SIDE * SIDE], values[SIDE * SIDE];
} tile_scratch;

typedef struct mask_output {
    job *job;
    const heightfield *field;
    bool has_nodata;
    uint32_t asked; // bits of knoll_mask
    knoll_mask_settings settings;
    // One of these is set, and has an element for each knoll_mask.
    geotiff *files;
    float *const *arrays;

    const survey *survey;
    uint32_t tile_wanted;
    mask_tiles *tiles;
    tile_scratch *scratch;
} mask_output;

static const plane *whole_plane(const survey *survey, knoll_mask mask) {
    switch (mask) {
    case KNOLL_MASK_HEIGHT:
        return &survey->ground.metres;
    case KNOLL_MASK_FILLED:
        return &survey->filled_m;
    case KNOLL_MASK_FLOW:
        return &survey->area_m2.levels[0].values;
    default:
        return NULL;
    }
}

static bool store(const mask_output *out, knoll_mask mask, rect area, const float *values, size_t stride) {
    if (out->files) {
        return geotiff_write(&out->files[mask], area, values, stride);
    }
    for (int y = 0; y < area.height; y++) {
        size_t first = (size_t)(area.y + y) * out->field->metres.width + area.x;
        memcpy(out->arrays[mask] + first, values + y * stride, area.width * sizeof(float));
    }
    return true;
}

static void cut_holes(const float *heights, rect area, float *values, size_t stride) {
    for (int y = 0; y < area.height; y++, heights += SIDE, values += stride) {
        for (int x = 0; x < area.width; x++) {
            values[x] = isnan(heights[x]) ? NAN : values[x];
        }
    }
}

static bool write_tile(void *context, int index, int worker) {
    const mask_output *out = context;
    tile_scratch *scratch = &out->scratch[worker];
    rect area = tile_area(out->field->metres.width, out->field->metres.height, SIDE, index);
    mask_tile tile = {0};
    bool ok = !out->tiles || mask_tiles_fetch(out->tiles, worker, area, &tile);
    if (out->survey->has_holes) {
        plane_read(&out->field->metres, area, scratch->heights, SIDE);
    }
    for (knoll_mask mask = 0; mask < KNOLL_MASK_COUNT && ok; mask++) {
        if (!(out->asked & MASK_BIT(mask))) {
            continue;
        }
        const plane *whole = whole_plane(out->survey, mask);
        float *values = whole ? scratch->values : mask_tile_values(&tile, tile_masks[mask]);
        size_t stride = whole ? SIDE : tile.stride;
        if (whole) {
            plane_read(whole, area, values, stride);
        }
        if (out->survey->has_holes) {
            cut_holes(scratch->heights, area, values, stride);
        }
        ok = store(out, mask, area, values, stride);
    }
    return ok;
}

static bool write_tiles(compute_device *device, void *context) {
    mask_output *out = context;
    if (out->tile_wanted) {
        mask_tiles_desc desc = {out->survey, mask_grid_of_samples(out->field), out->tile_wanted, SIDE};
        out->tiles = mask_tiles_create(out->job, device, &desc);
    }
    int count = tile_count(out->field->metres.width, out->field->metres.height, SIDE);
    return job_stage(out->job, "masks", count) && parallel_for(out->job, count, write_tile, out);
}

static bool make_masks(mask_output out) {
    ON_EXIT(survey_free) survey survey = {0};
    for (knoll_mask mask = 0; mask < KNOLL_MASK_COUNT; mask++) {
        if ((out.asked & MASK_BIT(mask)) && !whole_plane(&survey, mask)) {
            out.tile_wanted |= MASK_BIT(tile_masks[mask]);
        }
    }
    survey_desc desc = {
        .field = out.field,
        .has_nodata = out.has_nodata,
        .settings = out.settings,
        .wanted = out.tile_wanted | (out.asked & MASK_BIT(KNOLL_MASK_FLOW) ? MASK_BIT(MASK_FLOW) : 0),
        .wants_filled = out.asked & MASK_BIT(KNOLL_MASK_FILLED),
        .only_own_samples = true,
    };
    desc.settings.flow = desc.settings.flow == KNOLL_FLOW_AUTO ? KNOLL_FLOW_D8 : desc.settings.flow;
    desc.settings.voids = desc.settings.voids == KNOLL_VOIDS_AUTO ? KNOLL_VOIDS_HOLES : desc.settings.voids;

    SCOPED tile_scratch *scratch = ALLOC(out.job, tile_scratch, out.job->run.threads);
    out.scratch = scratch;
    out.survey = &survey;
    // Every value would have to come back from a GPU, which costs more than the kernels do here.
    return scratch && survey_make(out.job, &desc, &survey) && compute_run(out.job, 0.0, write_tiles, &out);
}

static bool has_sea(const knoll_mask_settings *settings) {
    return settings->has_sea || settings->voids == KNOLL_VOIDS_SEA;
}

static bool check_request(job *job, uint32_t asked, const knoll_mask_settings *settings) {
    if (asked == 0 || asked >= MASK_BIT(KNOLL_MASK_COUNT)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "ask for at least one mask, and only those in knoll_mask");
    }
    if ((asked & SEA_MASKS) && !has_sea(settings)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "the depth and shore masks need a sea; give --sea-level METRES");
    }
    return mask_settings_check(job, settings);
}

static bool write_files(job *job, const knoll_masks_desc *desc, uint32_t asked, const heightmap *map) {
    ON_EXIT(staging_close) staging folder = {0};
    SCOPED geotiff *files = ALLOC(job, geotiff, KNOLL_MASK_COUNT);
    if (!files || !staging_open(job, &folder, desc->output)) {
        return false;
    }
    const plane *grid = &map->field.metres;
    for (int mask = 0; mask < KNOLL_MASK_COUNT && job_ok(job); mask++) {
        if (asked & MASK_BIT(mask)) {
            path name = staging_path(&folder, path_format("%s.tif", mask_file_names[mask]).text);
            geotiff_create(job, &files[mask], name.text, grid->width, grid->height, &map->place);
        }
    }
    if (job_ok(job)) {
        make_masks(
            (mask_output){job, &map->field, map->nodata_count > 0, asked, desc->settings, .files = files});
    }
    for (int mask = 0; mask < KNOLL_MASK_COUNT; mask++) {
        geotiff_close(&files[mask]);
    }
    return job_ok(job) && staging_commit(&folder);
}

static bool check_input_stays(job *job, const knoll_masks_desc *desc, uint32_t asked) {
    for (int mask = 0; mask < KNOLL_MASK_COUNT; mask++) {
        path name = path_format("%s/%s.tif", desc->output, mask_file_names[mask]);
        if ((asked & MASK_BIT(mask)) && path_is_same_file(name.text, desc->heightmap)) {
            return job_fail(
                job, KNOLL_ERROR_OUTPUT,
                "%s: the %s mask would replace it; choose another folder, or leave that out with --only",
                desc->heightmap, mask_file_names[mask]);
        }
    }
    return true;
}

static bool masks_of_file(job *job, const knoll_masks_desc *desc) {
    if (!desc->heightmap || !desc->output) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "knoll_masks needs a heightmap and an output folder");
    }
    uint32_t asked = desc->only ? desc->only : USUAL_MASKS | (has_sea(&desc->settings) ? SEA_MASKS : 0);
    ON_EXIT(heightmap_free) heightmap map = {0};
    return check_request(job, asked, &desc->settings) && check_input_stays(job, desc, asked) &&
           heightmap_read(job, desc->heightmap, &desc->input, &map) && write_files(job, desc, asked, &map);
}

knoll_masks_desc knoll_masks_defaults(void) {
    return (knoll_masks_desc){.input = knoll_heightmap_defaults()};
}

bool knoll_masks(const knoll_masks_desc *desc, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    masks_of_file(&job, desc);
    return job_end(&job, error);
}

static bool is_side(int samples) {
    return samples >= HEIGHTMAP_MIN_SIDE && samples <= HEIGHTMAP_MAX_SIDE;
}

static bool is_cell(double cell_m) {
    return cell_m >= HEIGHTMAP_MIN_CELL_M && cell_m <= HEIGHTMAP_MAX_CELL_M;
}

static bool check_heights(job *job, const knoll_mask_arrays_desc *desc, bool *has_nodata) {
    size_t count = (size_t)desc->width * (size_t)desc->height;
    size_t voids = 0;
    size_t wild = 0;
    for (size_t i = 0; i < count; i++) {
        voids += isnan(desc->heights_m[i]) != 0;
        wild += fabsf(desc->heights_m[i]) > (float)HEIGHTMAP_MAX_HEIGHT_M;
    }
    *has_nodata = voids > 0;
    if (wild > 0) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%zu heights are beyond %g m; mark nodata with NaN", wild,
                        HEIGHTMAP_MAX_HEIGHT_M);
    }
    return voids < count || job_fail(job, KNOLL_ERROR_INPUT, "every height is NaN, which means nodata");
}

static bool masks_of_array(job *job, const knoll_mask_arrays_desc *desc) {
    heightfield field = {.cell_x_m = desc->cell_size_m[0],
                         .cell_z_m = desc->cell_size_m[desc->cell_size_m[1] != 0.0]};
    if (!desc->heights_m || !is_side(desc->width) || !is_side(desc->height) || !is_cell(field.cell_x_m) ||
        !is_cell(field.cell_z_m)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "knoll_mask_arrays needs heights, %d to %d of them a side, in cells of %g to %g m",
                        HEIGHTMAP_MIN_SIDE, HEIGHTMAP_MAX_SIDE, HEIGHTMAP_MIN_CELL_M, HEIGHTMAP_MAX_CELL_M);
    }
    mask_output out = {.job = job, .field = &field, .settings = desc->settings, .arrays = desc->masks};
    for (int mask = 0; mask < KNOLL_MASK_COUNT; mask++) {
        out.asked |= desc->masks[mask] ? MASK_BIT(mask) : 0;
    }
    if (!check_request(job, out.asked, &desc->settings) || !check_heights(job, desc, &out.has_nodata) ||
        !plane_create(job, &field.metres, desc->width, desc->height, sizeof(float))) {
        return false;
    }
    plane_write(&field.metres, (rect){0, 0, desc->width, desc->height}, desc->heights_m, desc->width);
    bool done = make_masks(out);
    plane_free(&field.metres);
    return done;
}

knoll_mask_arrays_desc knoll_mask_arrays_defaults(void) {
    return (knoll_mask_arrays_desc){.cell_size_m = {1.0}};
}

bool knoll_mask_arrays(const knoll_mask_arrays_desc *desc, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    masks_of_array(&job, desc);
    return job_end(&job, error);
}
