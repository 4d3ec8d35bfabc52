#include "base/memory.h"
#include "kernels/run/compute.h"
#include "retexture/patch.h"
#include "terrain/stencils.h"

#include <math.h>

enum {
    STRIDE = ROUND_UP(PATCH_SIDE + 2 * PATCH_APRON, KERNEL_ROW_MULTIPLE),
    ROWS = PATCH_SIDE + 2 * PATCH_APRON,
    FIRST = PATCH_APRON * (STRIDE + 1),
    PLANE = STRIDE * PATCH_SIDE,
};

// In the edit grid's cells. A coarse heightmap's own radii would not see a ditch or a bank at all.
#define CURVATURE_CELLS 3.0
#define CAVITY_CELLS 7.0

// The ground's change is how far it has moved, here or this many cells along its new tilt.
#define CHANGE_REACH_CELLS 3.0f
// With this much change the rules alone decide.
#define WHOLE_CHANGE_CELLS 0.6f
// A change of this share of a mask's radius leaves nothing of the landform that the bake measured.
#define LANDFORM_CHANGE 0.08f
// Ground whose slope changes by this much across a hollow is a channel.
#define CHANNEL_TURN 0.4f

typedef struct workbench {
    int32_t base_mm[ROWS * STRIDE], deltas_mm[ROWS * STRIDE];
    float heights_m[ROWS * STRIDE];
    float change_m[PATCH_POINTS];
    float channel[PATCH_POINTS]; // from 0 to 1
    texel_channels baked[PATCH_POINTS];
    float masks[MASK_COUNT + MAX_MASK_IMAGES][PLANE];
    uint8_t weights[MAX_LAYERS][PLANE];
} workbench;

static node_grid with_apron(node_grid grid) {
    return (node_grid){grid.level, {grid.points.x - PATCH_APRON, grid.points.y - PATCH_APRON, STRIDE, ROWS}};
}

bool patch_is_sculpted(const ground_source *source, node_grid grid) {
    int32_t deltas_mm[ROWS * STRIDE];
    return source_deltas(source, with_apron(grid), deltas_mm);
}

static int plane_index(int point) {
    return point / PATCH_SIDE * STRIDE + point % PATCH_SIDE;
}

static float smooth_to(float value, float whole) {
    float share = MIN(value / whole, 1.0f);
    return share * share * (3 - 2 * share);
}

static void launch(const kernel *kernel, const void *params, void *first, void *second) {
    compute_launch(NULL, &(kernel_launch){kernel, params, PATCH_SIDE, PATCH_SIDE, {{first}, {second}}});
}

static bool read_heights(const ground_source *source, node_grid grid, workbench *bench) {
    if (!source_base_heights(source, with_apron(grid), bench->base_mm)) {
        return false;
    }
    source_deltas(source, with_apron(grid), bench->deltas_mm);
    for (int i = 0; i < ROWS * STRIDE; i++) {
        bench->heights_m[i] = (float)(bench->base_mm[i] + bench->deltas_mm[i]) * 1e-3f;
    }
    float reach = CHANGE_REACH_CELLS / (float)(2 << grid.level);
    for (int point = 0; point < PATCH_POINTS; point++) {
        const int32_t *delta = bench->deltas_mm + FIRST + plane_index(point);
        float east = (float)(delta[1] - delta[-1]);
        float south = (float)(delta[STRIDE] - delta[-STRIDE]);
        bench->change_m[point] = (fabsf((float)*delta) + reach * sqrtf(east * east + south * south)) * 1e-3f;
    }
    return true;
}

// Fills a plane with the curvature over at most `most_cells`, scaled so that the same turn of the ground
// gives the value that it would over the frozen radius. Returns that scale.
static float measure_bend(const ground_source *source, int level, double frozen_m, double most_cells,
                          workbench *bench, mask_id mask) {
    double radius_m = MIN(frozen_m, most_cells * node_spacing_m(source, 0));
    int spread = radius_m > CURVATURE_MAX_RADIUS_CELLS * node_spacing_m(source, level) ? 2 : 1;
    double cell_m = spread * node_spacing_m(source, level);
    curvature_params stencil = curvature_stencil(&(pyramid_level){.cell_x_m = cell_m, .cell_z_m = cell_m},
                                                 radius_m, (stencil_layout){STRIDE, FIRST});
    float scale = (float)(radius_m / frozen_m);
    for (int pair = 0; pair < stencil.pair_count; pair++) {
        stencil.offsets[pair] *= spread;
        stencil.weights[pair] *= scale;
    }
    launch(&kernel_curvature, &stencil, bench->heights_m, bench->masks[mask]);
    return scale;
}

// The landform around an edit is wider than the patch, so it comes from the baked masks.
static void measure_shape(const ground_source *source, int level, workbench *bench) {
    const manifest *manifest = source->manifest;
    float curvature_m = (float)manifest->masks.curvature_radius_m;
    float cavity_m = (float)manifest->masks.cavity_radius_m;
    float wide_curvature =
        1 - measure_bend(source, level, curvature_m, CURVATURE_CELLS, bench, MASK_CURVATURE);
    float wide_cavity = 1 - measure_bend(source, level, cavity_m, CAVITY_CELLS, bench, MASK_CAVITY);
    for (int point = 0; point < PATCH_POINTS; point++) {
        texel_channels baked = bench->baked[point];
        float curvature = (2 * baked[Y] - 1) * manifest->packing.curvature_scale;
        float hollow = baked[Z] / sqrtf(MAX(1 - baked[Z] * baked[Z], 1e-4f)) / cavity_m;
        float change_m = bench->change_m[point];
        float turn = -bench->masks[MASK_CAVITY][plane_index(point)] * cavity_m;
        bench->channel[point] = smooth_to(MAX(turn, 0.0f), CHANNEL_TURN);
        bench->masks[MASK_CURVATURE][plane_index(point)] +=
            curvature * wide_curvature * (1 - smooth_to(change_m, LANDFORM_CHANGE * curvature_m));
        bench->masks[MASK_CAVITY][plane_index(point)] -=
            hollow * wide_cavity * (1 - smooth_to(change_m, LANDFORM_CHANGE * cavity_m));
    }
}

static void measure_masks(const ground_source *source, int level, const patch_flow *flow, workbench *bench) {
    const manifest *manifest = source->manifest;
    gradient_params gradient = {{STRIDE, FIRST}, 1, (float)(0.5 / node_spacing_m(source, level))};
    launch(&kernel_gradient, &gradient, bench->heights_m, bench->masks[MASK_SLOPE]);
    gradient.offset = STRIDE;
    launch(&kernel_gradient, &gradient, bench->heights_m, bench->masks[MASK_ASPECT]);
    measure_shape(source, level, bench);

    // The rules' thresholds suit streams as wide as the heightmap's cells. A narrow channel is to its own
    // cells what a valley is to those, so its water counts for as many times more.
    float narrowness = (float)(sqrt(manifest->cell_x_m * manifest->cell_z_m) / node_spacing_m(source, 0));
    float channel_gain = sqrtf(MAX(narrowness, 1.0f)) - 1;
    for (int point = 0; point < PATCH_POINTS; point++) {
        int i = plane_index(point);
        float height_m = bench->masks[MASK_HEIGHT][i] = bench->heights_m[FIRST + i];
        bench->masks[MASK_SHORE][i] =
            judged_shore_m(manifest, height_m, bench->masks[MASK_SLOPE][i], bench->masks[MASK_ASPECT][i]);
        float baked_share = 1 - flow->shares[point];
        bench->masks[MASK_FLOW][i] =
            flow->stream_widths[point] * (1 + channel_gain * bench->channel[point]) +
            (baked_share > 0 ? baked_share * baked_stream_width(manifest, bench->baked[point]) : 0);
    }
    finish_masks_params finish = masks_finish(&manifest->masks, MASK_BIT(MASK_COUNT) - 1, STRIDE, PLANE);
    launch(&kernel_finish_masks, &finish, bench->masks, NULL);
}

// The occlusion, or a mask image. Neither changes with the ground.
static bool read_grey(job *job, const ground_source *source, int mask, node_grid grid, workbench *bench) {
    if (!rules_read_mask(&source->manifest->rules, mask)) {
        return true;
    }
    bool is_image = mask >= MASK_COUNT;
    if (!source_texels(job, source, is_image ? TILES_IMAGES : TILES_OCCLUSION,
                       is_image ? mask - MASK_COUNT : 0, node_places(source, grid), bench->baked)) {
        return false;
    }
    for (int point = 0; point < PATCH_POINTS; point++) {
        bench->masks[mask][plane_index(point)] = bench->baked[point][X];
    }
    return true;
}

// Only on the part that has changed, which for a dab on a coarse grid is a few points.
static void run_rules(const ground_source *source, node_grid grid, workbench *bench) {
    rect changed = {0};
    for (int point = 0; point < PATCH_POINTS; point += KERNEL_ROW_MULTIPLE) {
        float most_m = 0;
        for (int i = point; i < point + KERNEL_ROW_MULTIPLE; i++) {
            most_m = MAX(most_m, bench->change_m[i]);
        }
        rect run = {point % PATCH_SIDE, point / PATCH_SIDE, most_m > 0 ? KERNEL_ROW_MULTIPLE : 0, 1};
        changed = area_around_both(changed, run);
    }
    float spacing_m = (float)node_spacing_m(source, grid.level);
    rules_params params = {.mask_stride = STRIDE,
                           .mask_plane = PLANE,
                           .weight_stride = STRIDE,
                           .weight_plane = PLANE,
                           .first_x = grid.points.x + changed.x,
                           .first_y = grid.points.y + changed.y,
                           .spacing_x_m = spacing_m,
                           .spacing_z_m = spacing_m};
    int first = changed.y * STRIDE + changed.x;
    compute_launch(NULL, &(kernel_launch){&kernel_rules,
                                          &params,
                                          changed.width,
                                          changed.height,
                                          {{(void *)&source->manifest->rules},
                                           {bench->masks[0] + first},
                                           {bench->masks[MASK_COUNT] + first},
                                           {bench->weights[0] + first}}});
}

static void fade_with_change(const ground_source *source, const workbench *bench, patch_point *points) {
    float whole_m = WHOLE_CHANGE_CELLS * (float)node_spacing_m(source, 0);
    for (int point = 0; point < PATCH_POINTS; point++) {
        float cover = smooth_to(bench->change_m[point], whole_m);
        int total = 0;
        int before = 0;
        for (int layer = 0; cover > 0 && layer < source->manifest->rules.layer_count; layer++) {
            total += bench->weights[layer][plane_index(point)];
            int through = (int)((float)total * cover + 0.5f);
            points[point][layer] = (uint8_t)(through - before);
            before = through;
        }
    }
}

bool patch_apply_rules(job *job, const ground_source *source, node_grid grid, const patch_flow *flow,
                       patch_point *points) {
    SCOPED workbench *bench = ALLOC(job, workbench, 1);
    if (!bench || !source_texels(job, source, TILES_MASKS, 0, node_places(source, grid), bench->baked) ||
        !read_heights(source, grid, bench)) {
        return false;
    }
    measure_masks(source, grid.level, flow, bench);
    bool has_all = read_grey(job, source, MASK_OCCLUSION, grid, bench);
    for (int image = 0; image < source->manifest->mask_image_count; image++) {
        has_all &= read_grey(job, source, MASK_COUNT + image, grid, bench);
    }
    if (!has_all) {
        return false;
    }
    run_rules(source, grid, bench);
    fade_with_change(source, bench, points);
    return true;
}
