// Only exactly rounded arithmetic is used here, so that every platform gets the same stencils.
#include "terrain/stencils.h"

#include "terrain/sea.h"

#include <math.h>

// A tap's weight is `along_x` times one factor plus `along_z` times another.
typedef struct disc_tap {
    int x, y;
    double along_x, along_z;
} disc_tap;

static double reach_cells(double radius_m, double cell_m) {
    return CLAMP(radius_m / cell_m, 1.0, CURVATURE_MAX_RADIUS_CELLS) + 0.5;
}

// One of each opposite pair in a disc. Weights fade towards the rim, so that a ditch leaves no echo.
static int list_disc(const pyramid_level *level, double radius_m, disc_tap *taps) {
    double reach_x = reach_cells(radius_m, level->cell_x_m);
    double reach_z = reach_cells(radius_m, level->cell_z_m);
    int count = 0;
    for (int y = 0; y <= CURVATURE_APRON; y++) {
        for (int x = y == 0 ? 1 : -CURVATURE_APRON; x <= CURVATURE_APRON; x++) {
            double u2 = x * x / (reach_x * reach_x);
            double v2 = y * y / (reach_z * reach_z);
            if (u2 + v2 < 1.0) {
                double fade = (1.0 - u2 - v2) / (u2 + v2);
                taps[count++] = (disc_tap){x, y, fade * u2, fade * v2};
            }
        }
    }
    return count;
}

curvature_params curvature_stencil(const pyramid_level *level, double radius_m, stencil_layout layout) {
    disc_tap taps[CURVATURE_MAX_PAIRS];
    curvature_params stencil = {.layout = layout, .pair_count = list_disc(level, radius_m, taps)};

    // Solve for the two factors that make the result exact on any quadratic surface, whatever the
    // cells' shape: the weights' second moment must be 1 along each axis.
    double moments[2][2] = {0};
    for (int i = 0; i < stencil.pair_count; i++) {
        double offset_m[2] = {taps[i].x * level->cell_x_m, taps[i].y * level->cell_z_m};
        for (int axis = 0; axis < 2; axis++) {
            moments[axis][0] += taps[i].along_x * offset_m[axis] * offset_m[axis];
            moments[axis][1] += taps[i].along_z * offset_m[axis] * offset_m[axis];
        }
    }
    double determinant = moments[0][0] * moments[1][1] - moments[0][1] * moments[1][0];
    double factor_x = (moments[1][1] - moments[0][1]) / determinant;
    double factor_z = (moments[0][0] - moments[1][0]) / determinant;

    for (int i = 0; i < stencil.pair_count; i++) {
        stencil.offsets[i] = taps[i].y * layout.stride + taps[i].x;
        stencil.weights[i] = (float)(taps[i].along_x * factor_x + taps[i].along_z * factor_z);
    }
    return stencil;
}

// Half of the compass in lattice steps, so that every sample lies exactly on its line.
static const int line_steps[HORIZON_LINES][2] = {{1, 0}, {2, 1},  {1, 1},  {1, 2},
                                                 {0, 1}, {-1, 2}, {-1, 1}, {-2, 1}};

// Far ground moves the horizon slowly, so the steps grow by about the square root of two.
static const int step_multiples[HORIZON_MAX_STEPS] = {1, 2, 3, 4, 6, 8, 11, 16, 23, HORIZON_MAX_RADIUS_CELLS};

static double step_length_m(const pyramid_level *level, const int *step) {
    double x_m = step[0] * level->cell_x_m;
    double z_m = step[1] * level->cell_z_m;
    return sqrt(x_m * x_m + z_m * z_m);
}

// Nearly the angle between a line and the next: its chord on the unit circle.
static double gap_after(const pyramid_level *level, int line) {
    const int *a = line_steps[line % HORIZON_LINES];
    const int *b = line_steps[(line + 1) % HORIZON_LINES];
    double dot =
        a[0] * b[0] * level->cell_x_m * level->cell_x_m + a[1] * b[1] * level->cell_z_m * level->cell_z_m;
    double cosine = fabs(dot) / (step_length_m(level, a) * step_length_m(level, b));
    return sqrt(2.0 - 2.0 * MIN(cosine, 1.0));
}

static double sector_size(const pyramid_level *level, int line) {
    return gap_after(level, line + HORIZON_LINES - 1) + gap_after(level, line);
}

int horizon_apron(const pyramid_level *level, double radius_m) {
    double cells = radius_m / MIN(level->cell_x_m, level->cell_z_m);
    return (int)CLAMP(cells, 2.0, HORIZON_MAX_RADIUS_CELLS);
}

horizon_params horizon_stencil(const pyramid_level *level, double radius_m, stencil_layout layout) {
    horizon_params stencil = {.layout = layout};
    for (int step = 0; step < HORIZON_MAX_STEPS; step++) {
        stencil.multiples[step] = step_multiples[step];
        stencil.per_multiple[step] = 1.0f / (float)step_multiples[step];
    }
    double compass = 0.0;
    for (int line = 0; line < HORIZON_LINES; line++) {
        compass += 2.0 * sector_size(level, line);
    }
    for (int line = 0; line < HORIZON_LINES; line++) {
        const int *step = line_steps[line];
        double step_m = step_length_m(level, step);
        int step_cells = MAX(MAX(step[0], -step[0]), step[1]);
        double most = MIN(radius_m / step_m, horizon_apron(level, radius_m) / (double)step_cells);
        int count = 1;
        while (count < HORIZON_MAX_STEPS && step_multiples[count] <= most) {
            count++;
        }
        stencil.lines[line] = (horizon_line){.offset = step[1] * layout.stride + step[0],
                                             .step_count = count,
                                             .per_step_m = (float)(1.0 / step_m),
                                             .share = (float)(sector_size(level, line) / compass)};
    }
    return stencil;
}

// From the exponent and a parabola, which is near enough and, unlike libm, the same everywhere.
static float rough_log2(double value) {
    int exponent = 0;
    double above_one = 2.0 * frexp(value, &exponent) - 1.0;
    return (float)(exponent - 1 + above_one * (4.0 - above_one) / 3.0);
}

finish_masks_params masks_finish(const knoll_mask_settings *settings, uint32_t wanted, int stride,
                                 int plane) {
    return (finish_masks_params){
        .stride = stride,
        .plane = plane,
        .wanted = wanted,
        .cavity_radius_m = (float)settings->cavity_radius_m,
        .gully_log2_area = rough_log2(settings->gully_area_m2),
        .has_sea = settings->has_sea,
        .sea_level_m = (float)settings->sea_level_m,
        .no_shore_m = SEA_FAR_M,
    };
}
