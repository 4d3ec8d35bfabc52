#include "terrain/survey.h"

#include "base/ranks.h"
#include "kernels/relief.h"
#include "terrain/flow.h"
#include "terrain/sea.h"

#include <math.h>

// The defaults, in cells: as fine as each mask can be without showing the heights' rounding.
#define CURVATURE_CELLS 2.8
#define CAVITY_CELLS 6.0
#define OCCLUSION_CELLS 24.0
#define GULLY_AREA_CELLS 100.0

// That of 76 degrees. A sheer wall counts as no more, or it would make all the ground near it steep.
#define STEEPEST_SQUARE 16.0f

enum { TILE_SIDE = 64, RIM_APRON = 2, RIM_SIDE = TILE_SIDE + 2 * RIM_APRON };

const char *const flow_method_names[] = {"auto", "d8", "mfd", NULL};
const char *const voids_names[] = {"auto", "fill", "sea", "holes", NULL};

static double given_or(double given, double fitted, double most) {
    return given != 0.0 ? given : MIN(fitted, most);
}

knoll_mask_settings mask_settings_fit(knoll_mask_settings settings, const heightfield *field) {
    double cell_m2 = field->cell_x_m * field->cell_z_m;
    double cell_m = sqrt(cell_m2);
    knoll_voids voids = settings.voids == KNOLL_VOIDS_AUTO ? KNOLL_VOIDS_FILL : settings.voids;
    return (knoll_mask_settings){
        .curvature_radius_m =
            given_or(settings.curvature_radius_m, CURVATURE_CELLS * cell_m, MASK_MAX_RADIUS_M),
        .cavity_radius_m = given_or(settings.cavity_radius_m, CAVITY_CELLS * cell_m, MASK_MAX_RADIUS_M),
        .occlusion_radius_m =
            given_or(settings.occlusion_radius_m, OCCLUSION_CELLS * cell_m, MASK_MAX_RADIUS_M),
        .gully_area_m2 = given_or(settings.gully_area_m2, GULLY_AREA_CELLS * cell_m2, MASK_MAX_AREA_M2),
        .flow = settings.flow == KNOLL_FLOW_AUTO ? KNOLL_FLOW_MFD : settings.flow,
        .voids = voids,
        .has_sea = settings.has_sea || voids == KNOLL_VOIDS_SEA,
        .sea_level_m = settings.has_sea ? settings.sea_level_m : 0.0,
    };
}

bool mask_settings_check(job *job, const knoll_mask_settings *settings) {
    const struct {
        const char *name;
        double value, low, high;
    } numbers[] = {
        {"curvature_radius_m", settings->curvature_radius_m, 0, MASK_MAX_RADIUS_M},
        {"cavity_radius_m", settings->cavity_radius_m, 0, MASK_MAX_RADIUS_M},
        {"occlusion_radius_m", settings->occlusion_radius_m, 0, MASK_MAX_RADIUS_M},
        {"gully_area_m2", settings->gully_area_m2, 0, MASK_MAX_AREA_M2},
        {"sea_level_m", settings->sea_level_m, -MASK_MAX_SEA_LEVEL_M, MASK_MAX_SEA_LEVEL_M},
        {"flow", settings->flow, KNOLL_FLOW_AUTO, KNOLL_FLOW_MFD},
        {"voids", settings->voids, KNOLL_VOIDS_AUTO, KNOLL_VOIDS_HOLES},
    };
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        if (!(numbers[i].value >= numbers[i].low && numbers[i].value <= numbers[i].high)) {
            return job_fail(job, KNOLL_ERROR_ARGUMENT, "the mask setting %s is %g; it must be from %g to %g",
                            numbers[i].name, numbers[i].value, numbers[i].low, numbers[i].high);
        }
    }
    return true;
}

uint32_t masks_needed_for(uint32_t wanted) {
    static const uint32_t made_from[MASK_COUNT] = {
        [MASK_ASPECT] = MASK_BIT(MASK_SLOPE),
        [MASK_GULLY] = MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_FLOW),
        [MASK_DEPTH] = MASK_BIT(MASK_HEIGHT),
        [MASK_SHORE] = MASK_BIT(MASK_HEIGHT),
    };
    uint32_t needed = wanted & ALL_MASKS;
    for (int mask = 0; mask < MASK_COUNT; mask++) {
        needed |= wanted & MASK_BIT(mask) ? made_from[mask] : 0;
    }
    return needed;
}

// Where the ground would be at a void if the slopes beside it ran on; NaN if there are none.
static float continued_height(const float *void_cell) {
    static const int directions[] = {-1, 1, -RIM_SIDE, RIM_SIDE};
    float sum = 0.0f;
    int count = 0;
    for (int i = 0; i < COUNT_OF(directions); i++) {
        float height = 2.0f * void_cell[directions[i]] - void_cell[2 * directions[i]];
        sum += isnan(height) ? 0.0f : height;
        count += !isnan(height);
    }
    return count > 0 ? sum / (float)count : NAN;
}

typedef struct ground_copy {
    const plane *from;
    plane *to;
    bool continues_rims; // so that the slope beside a hole is one-sided, as at the map's edge
} ground_copy;

static bool copy_ground_tile(void *context, int index, int) {
    const ground_copy *copy = context;
    rect area = tile_area(copy->to->width, copy->to->height, TILE_SIDE, index);
    float around[RIM_SIDE * RIM_SIDE];
    float heights[TILE_SIDE * TILE_SIDE];
    plane_read(copy->from, (rect){area.x - RIM_APRON, area.y - RIM_APRON, RIM_SIDE, RIM_SIDE}, around,
               RIM_SIDE);
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            const float *cell = &around[(y + RIM_APRON) * RIM_SIDE + x + RIM_APRON];
            heights[y * TILE_SIDE + x] =
                isnan(*cell) && copy->continues_rims ? continued_height(cell) : *cell;
        }
    }
    plane_write(copy->to, area, heights, TILE_SIDE);
    return true;
}

static bool patch_voids(job *job, const plane *heights, survey *survey) {
    ground_copy copy = {heights, &survey->ground.metres, survey->settings.voids == KNOLL_VOIDS_HOLES};
    int tiles = tile_count(heights->width, heights->height, TILE_SIDE);
    survey->owns_ground = true;
    if (!plane_create(job, copy.to, heights->width, heights->height, sizeof(float)) ||
        !job_stage(job, "nodata", tiles) || !ranks_for(job, tiles, copy_ground_tile, &copy)) {
        return false;
    }
    return survey->settings.voids == KNOLL_VOIDS_SEA ? nodata_flood(job, &survey->ground, survey->sea_level_m)
                                                     : nodata_fill(job, &survey->ground);
}

// A NaN would spread through a pyramid.
static bool zero_holes_tile(void *context, int index, int) {
    plane *values = context;
    rect area = tile_area(values->width, values->height, TILE_SIDE, index);
    float tile[TILE_SIDE * TILE_SIDE];
    plane_read(values, (rect){area.x, area.y, TILE_SIDE, TILE_SIDE}, tile, TILE_SIDE);
    for (int i = 0; i < COUNT_OF(tile); i++) {
        tile[i] = isnan(tile[i]) ? 0.0f : tile[i];
    }
    plane_write(values, area, tile, TILE_SIDE);
    return true;
}

// Returns the first level's plane, for the caller to create.
static plane *start_pyramid(pyramid *pyramid, pyramid_edge edge, const heightfield *ground) {
    pyramid->edge = edge;
    pyramid->level_count = 1;
    pyramid->levels[0] = (pyramid_level){.cell_x_m = ground->cell_x_m, .cell_z_m = ground->cell_z_m};
    return &pyramid->levels[0].values;
}

static bool survey_water(job *job, const survey_desc *desc, survey *survey) {
    const heightfield *land = survey->has_holes ? desc->field : &survey->ground;
    flow_desc flow = flow_defaults();
    flow.routing = survey->settings.flow == KNOLL_FLOW_D8 ? FLOW_D8 : FLOW_MFD;
    flow.sea_level_m = survey->sea_level_m;
    plane *filled = desc->wants_filled ? &survey->filled_m : NULL;
    plane *area =
        survey->wanted & MASK_BIT(MASK_FLOW) ? start_pyramid(&survey->area_m2, EDGE_REPEATS, land) : NULL;
    if ((filled || area) && !flow_compute(job, land, &flow, filled, area)) {
        return false;
    }
    if (area && survey->has_holes &&
        !ranks_for(job, tile_count(area->width, area->height, TILE_SIDE), zero_holes_tile, area)) {
        return false;
    }
    if (!survey->settings.has_sea || !(survey->wanted & MASK_BIT(MASK_SHORE))) {
        return true;
    }
    return sea_distance(job, land, survey->sea_level_m, start_pyramid(&survey->shore_m, EDGE_REPEATS, land));
}

double mask_cell_for_radius(mask_id mask, double radius_m) {
    return radius_m / (mask == MASK_OCCLUSION ? HORIZON_MAX_RADIUS_CELLS : CURVATURE_MAX_RADIUS_CELLS);
}

static bool grow_pyramids(job *job, const survey_desc *desc, survey *survey) {
    const double radii_m[MASK_COUNT] = {
        [MASK_CURVATURE] = survey->settings.curvature_radius_m,
        [MASK_CAVITY] = survey->settings.cavity_radius_m,
        [MASK_OCCLUSION] = survey->settings.occlusion_radius_m,
    };
    double grid_cell_m = desc->only_own_samples ? 0.0 : INFINITY;
    double height_cell_m = grid_cell_m;
    for (int mask = 0; mask < MASK_COUNT; mask++) {
        if (survey->wanted & MASK_BIT(mask)) {
            height_cell_m = MAX(height_cell_m, mask_cell_for_radius(mask, radii_m[mask]));
        }
    }
    return pyramid_grow(job, &survey->heights_m, height_cell_m) &&
           pyramid_grow(job, &survey->area_m2, grid_cell_m) &&
           pyramid_grow(job, &survey->shore_m, grid_cell_m);
}

bool survey_make(job *job, const survey_desc *desc, survey *survey) {
    knoll_mask_settings settings = mask_settings_fit(desc->settings, desc->field);
    *survey = (struct survey){
        .settings = settings,
        .wanted = masks_needed_for(desc->wanted),
        .sea_level_m = settings.has_sea ? (float)settings.sea_level_m : -INFINITY,
        .ground = *desc->field,
        .has_holes = desc->has_nodata && settings.voids == KNOLL_VOIDS_HOLES,
    };
    if (!mask_settings_check(job, &desc->settings) ||
        (desc->has_nodata && !patch_voids(job, &desc->field->metres, survey))) {
        return false;
    }
    *start_pyramid(&survey->heights_m, EDGE_CONTINUES, &survey->ground) = survey->ground.metres;
    return survey_water(job, desc, survey) && grow_pyramids(job, desc, survey);
}

static bool find_steepness(void *context, int index, int) {
    survey *survey = context;
    plane *squares = &survey->steepness.levels[0].values;
    rect area = tile_area(squares->width, squares->height, TILE_SIDE, index);
    float around[RIM_SIDE * RIM_SIDE];
    float tile[TILE_SIDE * TILE_SIDE];
    pyramid_read(&survey->heights_m, 0, (rect){area.x - 1, area.y - 1, area.width + 2, area.height + 2},
                 around, RIM_SIDE);
    float per_run_x = (float)(0.5 / survey->ground.cell_x_m);
    float per_run_z = (float)(0.5 / survey->ground.cell_z_m);
    for (int y = 0; y < area.height; y++) {
        const float *cell = &around[(y + 1) * RIM_SIDE + 1];
        for (int x = 0; x < area.width; x++, cell++) {
            float east = (cell[1] - cell[-1]) * per_run_x;
            float south = (cell[RIM_SIDE] - cell[-RIM_SIDE]) * per_run_z;
            tile[y * TILE_SIDE + x] = MIN(east * east + south * south, STEEPEST_SQUARE);
        }
    }
    plane_write(squares, area, tile, TILE_SIDE);
    return true;
}

bool survey_fit_spacing(job *job, survey *survey, double spacing_x_m, double spacing_z_m) {
    if (pyramid_find(&survey->heights_m, spacing_x_m / MAX_STEP_CELLS, spacing_z_m / MAX_STEP_CELLS) == 0) {
        return true;
    }
    const plane *heights = &survey->ground.metres;
    int tiles = tile_count(heights->width, heights->height, TILE_SIDE);
    plane *squares = start_pyramid(&survey->steepness, EDGE_REPEATS, &survey->ground);
    return plane_create(job, squares, heights->width, heights->height, sizeof(float)) &&
           job_stage(job, "pyramid", tiles) && ranks_for(job, tiles, find_steepness, survey) &&
           pyramid_grow(job, &survey->steepness, INFINITY);
}

void survey_free(survey *survey) {
    pyramid_free(&survey->steepness);
    plane_free(&survey->steepness.levels[0].values);
    pyramid_free(&survey->heights_m);
    pyramid_free(&survey->area_m2);
    pyramid_free(&survey->shore_m);
    plane_free(&survey->area_m2.levels[0].values);
    plane_free(&survey->shore_m.levels[0].values);
    plane_free(&survey->filled_m);
    if (survey->owns_ground) {
        plane_free(&survey->ground.metres);
    }
    *survey = (struct survey){0};
}
