#include "terrain/mask_tiles.h"

#include "base/machine.h"
#include "kernels/interpolate.h"
#include "terrain/stencils.h"

#include <math.h>

enum { CUBIC_TAPS = 4, HORIZON_RADIUS_RATIO = 4, MAX_PASSES = MASK_COUNT + MAX_PYRAMID_LEVELS };

// A grid's points along one axis of a level, as the positions of kernels/interpolate.h.
typedef struct axis {
    int64_t origin, step;
} axis;

// Fills one plane: reads a level, applies a stencil to it, and interpolates the result.
typedef struct pass {
    mask_id plane;
    const pyramid *source;
    int level;
    double radius_m;
    bool keeps_larger; // an earlier pass has filled the plane
    int apron;
    bool shares_read; // the pass before has already read what this one needs
    axis across, down;
    cubic_kind cubic;
    const kernel *kernel; // NULL to interpolate the level itself
    union {
        stencil_layout layout;
        gradient_params gradient;
        curvature_params curvature;
        horizon_params horizon;
    } params;
} pass;

typedef struct scratch {
    compute_buffer read, measured, across, masks;
} scratch;

struct mask_tiles {
    compute_device *device;
    int side;
    pass passes[MAX_PASSES];
    int pass_count;
    finish_masks_params finish;
    size_t level_floats, across_floats; // the most that any pass needs
    scratch workers[MAX_THREADS];       // each made on first use
};

mask_grid mask_grid_of_samples(const heightfield *field) {
    return (mask_grid){0.0, 0.0, field->cell_x_m, field->cell_z_m};
}

mask_grid mask_grid_of_texels(const heightfield *field, int width, int height) {
    double spacing_x_m = (field->metres.width - 1) * field->cell_x_m / width;
    double spacing_z_m = (field->metres.height - 1) * field->cell_z_m / height;
    return (mask_grid){spacing_x_m / 2, spacing_z_m / 2, spacing_x_m, spacing_z_m};
}

double mask_core_seconds(uint32_t wanted, double point_count) {
    return __builtin_popcount(masks_needed_for(wanted)) * point_count * 1e-9;
}

static axis axis_of(double origin_m, double spacing_m, double cell_m) {
    return (axis){llround(ldexp(origin_m / cell_m, POSITION_FRACTION_BITS)),
                  llround(ldexp(spacing_m / cell_m, POSITION_FRACTION_BITS))};
}

static int64_t fraction_of(int64_t position) {
    return position & (((int64_t)1 << POSITION_FRACTION_BITS) - 1);
}

static bool is_on_samples(axis axis) {
    return fraction_of(axis.origin) == 0 && fraction_of(axis.step) == 0;
}

static split_position split(int64_t position) {
    return (split_position){(int32_t)(position >> POSITION_LOW_BITS),
                            (int32_t)(position & ((1 << POSITION_LOW_BITS) - 1))};
}

// The sample at or before a point.
static int sample_at(axis axis, int point) {
    return (int)((axis.origin + point * axis.step) >> POSITION_FRACTION_BITS);
}

static int most_samples(axis axis, int point_count) {
    return (int)((point_count * axis.step) >> POSITION_FRACTION_BITS) + 1 + CUBIC_TAPS;
}

// A pass takes the finest level that the grid can show and on which its stencil spans its radius.
// True if the radius made it skip detail that the grid could show.
static bool add_pass(mask_tiles *tiles, const mask_grid *grid, pass pass) {
    double cell_m = mask_cell_for_radius(pass.plane, pass.radius_m);
    int grid_level =
        pyramid_find(pass.source, grid->spacing_x_m / MAX_STEP_CELLS, grid->spacing_z_m / MAX_STEP_CELLS);
    int own_level = pyramid_find(pass.source, cell_m, cell_m);
    pass.level = MAX(grid_level, own_level);

    const pyramid_level *level = &pass.source->levels[pass.level];
    pass.across = axis_of(grid->origin_x_m, grid->spacing_x_m, level->cell_x_m);
    pass.down = axis_of(grid->origin_z_m, grid->spacing_z_m, level->cell_z_m);
    if (pass.level > grid_level) {
        pass.cubic = CUBIC_SMOOTH;
    } else if (is_on_samples(pass.across) && is_on_samples(pass.down)) {
        pass.cubic = CUBIC_SHARP;
    }
    if (pass.kernel == &kernel_horizon) {
        pass.apron = horizon_apron(level, pass.radius_m);
    }
    tiles->passes[tiles->pass_count++] = pass;
    return pass.level > grid_level;
}

// A coarse level misses the bank that hides most of a ditch's sky. So a far horizon is joined by
// ever nearer ones on finer levels, and the most hidden of them counts.
static void add_horizon_passes(mask_tiles *tiles, const mask_grid *grid, pass pass) {
    while (add_pass(tiles, grid, pass) && tiles->pass_count < MAX_PASSES - MASK_COUNT) {
        pass.radius_m /= HORIZON_RADIUS_RATIO;
        pass.keeps_larger = true;
    }
}

static void list_passes(mask_tiles *tiles, const mask_tiles_desc *desc) {
    const survey *survey = desc->survey;
    const knoll_mask_settings *settings = &survey->settings;
    const pyramid *heights = &survey->heights_m;
    // Until they are finished, the slope and aspect planes hold the two gradients, and the gully plane
    // holds the steepness.
    const pass all[] = {
        {MASK_HEIGHT, heights},
        {MASK_SLOPE, heights, .kernel = &kernel_gradient, .apron = 1},
        {MASK_ASPECT, heights, .kernel = &kernel_gradient, .apron = 1},
        {MASK_CURVATURE, heights, .kernel = &kernel_curvature, .apron = CURVATURE_APRON,
         .radius_m = settings->curvature_radius_m},
        {MASK_CAVITY, heights, .kernel = &kernel_curvature, .apron = CURVATURE_APRON,
         .radius_m = settings->cavity_radius_m},
        {MASK_OCCLUSION, heights, .kernel = &kernel_horizon, .radius_m = settings->occlusion_radius_m},
        {MASK_GULLY, &survey->steepness},
        {MASK_FLOW, &survey->area_m2, .kernel = &kernel_stream_width, .cubic = CUBIC_SMOOTH},
        {MASK_SHORE, &survey->shore_m, .cubic = CUBIC_SMOOTH},
    };
    for (int i = 0; i < COUNT_OF(all); i++) {
        mask_id mask = all[i].plane == MASK_ASPECT || all[i].plane == MASK_GULLY ? MASK_SLOPE : all[i].plane;
        if (!(tiles->finish.wanted & MASK_BIT(mask)) || all[i].source->level_count == 0) {
            continue;
        }
        if (mask == MASK_OCCLUSION) {
            add_horizon_passes(tiles, &desc->grid, all[i]);
        } else {
            add_pass(tiles, &desc->grid, all[i]);
        }
    }
}

// Neighbouring passes on one level read it once, with the widest of their aprons.
static void share_reads(mask_tiles *tiles) {
    pass *passes = tiles->passes;
    for (int i = tiles->pass_count - 1; i > 0; i--) {
        passes[i].shares_read =
            passes[i].source == passes[i - 1].source && passes[i].level == passes[i - 1].level;
        if (passes[i].shares_read) {
            passes[i - 1].apron = MAX(passes[i - 1].apron, passes[i].apron);
        }
    }
    for (int i = 1; i < tiles->pass_count; i++) {
        passes[i].apron = passes[i].shares_read ? passes[i - 1].apron : passes[i].apron;
    }
}

static void fit_stencil(mask_tiles *tiles, pass *pass) {
    const pyramid_level *level = &pass->source->levels[pass->level];
    int rows = most_samples(pass->down, tiles->side);
    int stride = ROUND_UP(most_samples(pass->across, tiles->side) + 2 * pass->apron, KERNEL_ROW_MULTIPLE);
    // The spare row takes what launches read past the end of the last one.
    tiles->level_floats = MAX(tiles->level_floats, (size_t)stride * (rows + 2 * pass->apron + 1));
    tiles->across_floats = MAX(tiles->across_floats, (size_t)tiles->side * rows);

    stencil_layout layout = {stride, pass->apron * (stride + 1)};
    if (pass->plane == MASK_SLOPE) {
        pass->params.gradient = (gradient_params){layout, 1, (float)(0.5 / level->cell_x_m)};
    } else if (pass->plane == MASK_ASPECT) {
        pass->params.gradient = (gradient_params){layout, stride, (float)(0.5 / level->cell_z_m)};
    } else if (pass->kernel == &kernel_curvature) {
        pass->params.curvature = curvature_stencil(level, pass->radius_m, layout);
    } else if (pass->kernel == &kernel_horizon) {
        pass->params.horizon = horizon_stencil(level, pass->radius_m, layout);
    } else {
        pass->params.layout = layout;
    }
}

mask_tiles *mask_tiles_create(job *job, compute_device *device, const mask_tiles_desc *desc) {
    const survey *survey = desc->survey;
    if (desc->side < 1 || desc->side > MASK_TILE_MAX_SIDE || (desc->wanted & ~survey->wanted)) {
        job_fail(job, KNOLL_ERROR_ARGUMENT, "mask tiles need a side of 1 to %d, and masks that were surveyed",
                 MASK_TILE_MAX_SIDE);
        return NULL;
    }
    mask_tiles *tiles = compute_alloc(device, sizeof(mask_tiles)).host;
    if (!tiles) {
        return NULL;
    }
    tiles->device = device;
    tiles->side = ROUND_UP(desc->side, KERNEL_ROW_MULTIPLE);
    // The extra row keeps planes in different cache sets.
    tiles->finish = masks_finish(&survey->settings, masks_needed_for(desc->wanted), tiles->side,
                                 tiles->side * (tiles->side + 1));
    tiles->finish.has_steepness = survey->steepness.level_count > 0;
    list_passes(tiles, desc);
    share_reads(tiles);
    for (int i = 0; i < tiles->pass_count; i++) {
        fit_stencil(tiles, &tiles->passes[i]);
    }
    return tiles;
}

static bool make_scratch(const mask_tiles *tiles, scratch *scratch) {
    scratch->read = compute_alloc(tiles->device, tiles->level_floats * sizeof(float));
    scratch->measured = compute_alloc(tiles->device, tiles->level_floats * sizeof(float));
    scratch->across = compute_alloc(tiles->device, tiles->across_floats * sizeof(float));
    if (scratch->read.host && scratch->measured.host && scratch->across.host) {
        scratch->masks =
            compute_alloc(tiles->device, (size_t)tiles->finish.plane * MASK_COUNT * sizeof(float));
    }
    return scratch->masks.host != NULL;
}

// The samples of a pass's level that the cubic needs for these points.
static rect samples_under(const pass *pass, rect area) {
    int left = sample_at(pass->across, area.x);
    int top = sample_at(pass->down, area.y);
    return (rect){left - 1, top - 1, sample_at(pass->across, area.x + area.width - 1) - left + CUBIC_TAPS,
                  sample_at(pass->down, area.y + area.height - 1) - top + CUBIC_TAPS};
}

static interpolate_params interpolation(const pass *pass, axis axis, int first_point) {
    return (interpolate_params){.start = split(fraction_of(axis.origin + first_point * axis.step)),
                                .step = split(axis.step),
                                .kind = (int32_t)pass->cubic};
}

static void run_pass(const mask_tiles *tiles, const pass *pass, compute_queue *queue, const scratch *scratch,
                     rect area) {
    stencil_layout layout = pass->params.layout;
    rect under = samples_under(pass, area);
    if (!pass->shares_read) {
        int apron = pass->apron;
        rect read = {under.x - apron, under.y - apron, under.width + 2 * apron, under.height + 2 * apron};
        pyramid_read(pass->source, pass->level, read, scratch->read.host, layout.stride);
        compute_upload(queue, scratch->read, (size_t)layout.stride * read.height * sizeof(float));
    }
    if (pass->kernel) {
        compute_launch(
            queue,
            &(kernel_launch){
                pass->kernel, &pass->params, under.width, under.height, {scratch->read, scratch->measured}});
    }

    interpolate_params across = interpolation(pass, pass->across, area.x);
    across.sample_first = pass->kernel ? 0 : layout.first;
    across.sample_stride = layout.stride;
    across.result_stride = tiles->side;
    across.row_count = under.height;
    compute_launch(queue,
                   &(kernel_launch){&kernel_interpolate_across,
                                    &across,
                                    area.width,
                                    DIVIDE_UP(under.height, ROWS_ACROSS_AT_ONCE),
                                    {pass->kernel ? scratch->measured : scratch->read, scratch->across}});

    interpolate_params down = interpolation(pass, pass->down, area.y);
    down.keeps_larger = pass->keeps_larger;
    down.sample_stride = tiles->side;
    down.result_first = (int)pass->plane * tiles->finish.plane;
    down.result_stride = tiles->finish.stride;
    compute_launch(
        queue,
        &(kernel_launch){
            &kernel_interpolate_down, &down, area.width, area.height, {scratch->across, scratch->masks}});
}

bool mask_tiles_fill(mask_tiles *tiles, int worker, rect area, mask_tile *tile) {
    scratch *scratch = &tiles->workers[worker];
    if (!scratch->masks.host && !make_scratch(tiles, scratch)) {
        return false;
    }
    // Launches are this wide anyway, and so the next kernel's spare lanes see real ground.
    area.width = ROUND_UP(area.width, KERNEL_ROW_MULTIPLE);
    compute_queue *queue = compute_queue_of(tiles->device, worker);
    for (int i = 0; i < tiles->pass_count; i++) {
        run_pass(tiles, &tiles->passes[i], queue, scratch, area);
    }
    compute_launch(
        queue,
        &(kernel_launch){&kernel_finish_masks, &tiles->finish, area.width, area.height, {scratch->masks}});
    *tile = (mask_tile){scratch->masks, tiles->finish.stride, tiles->finish.plane};
    return true;
}

bool mask_tiles_fetch(mask_tiles *tiles, int worker, rect area, mask_tile *tile) {
    size_t plane_count = 0;
    while (tiles->finish.wanted >> plane_count) {
        plane_count++;
    }
    return mask_tiles_fill(tiles, worker, area, tile) &&
           compute_download(compute_queue_of(tiles->device, worker), tile->buffer,
                            plane_count * tile->plane * sizeof(float));
}
