#include "materials/seams.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

enum { GREEN = 1, SAMPLED_LINES = 32 };

// Mean differences between the lines of one axis.
typedef struct line_steps {
    float *before; // from each line to the one before it, so the first is across the edge
    int count;
    float unrelated; // between lines that are far apart
} line_steps;

static float mean_difference(const float *a, const float *b, int count, float *scratch) {
    for (int i = 0; i < count; i++) {
        scratch[i] = fabsf(a[i] - b[i]);
    }
    return field_mean(&(field){count, 1, scratch});
}

// `rows` is scratch for three.
static void compare_lines(const image *picture, float *rows, line_steps *down, line_steps *across) {
    int width = picture->width;
    int height = picture->height;
    float *scratch = rows + 2 * width;
    image_row_floats(picture, height - 1, GREEN, rows + width);
    for (int y = 0; y < height; y++) {
        float *row = rows + y % 2 * width;
        image_row_floats(picture, y, GREEN, row);
        down->before[y] = mean_difference(row, rows + (y + 1) % 2 * width, width, scratch);
        across->before[0] += fabsf(row[0] - row[width - 1]) / (float)height;
        for (int x = 1; x < width; x++) {
            across->before[x] += fabsf(row[x] - row[x - 1]) / (float)height;
        }
    }
    for (int sample = 0; sample < SAMPLED_LINES; sample++) {
        int y = sample * (height - height / 16) / SAMPLED_LINES;
        image_row_floats(picture, y, GREEN, rows);
        image_row_floats(picture, y + height / 16, GREEN, rows + width);
        down->unrelated += mean_difference(rows, rows + width, width, scratch) / SAMPLED_LINES;
        across->unrelated +=
            mean_difference(rows, rows + width / 16, width - width / 16, scratch) / SAMPLED_LINES;
    }
}

// A ledge that runs along a line raises the steps beside it too. A seam does not.
static float spike_at(const line_steps *steps, int line) {
    float beside =
        steps->before[wrapped(line - 1, steps->count)] + steps->before[wrapped(line + 1, steps->count)];
    return steps->before[line] - beside / 2;
}

// A seam is sharper than any joint or JPEG block inside, and most of the way from the usual
// step to that between unrelated lines. The faint line that resizing leaves on a tiling picture is not.
static void judge(const line_steps *steps, seam_measure *measure) {
    const float unnoticed = 0.5f / 255;
    float usual = 0;
    float sharpest = 0;
    for (int line = 1; line < steps->count; line++) {
        usual += steps->before[line] / (float)(steps->count - 1);
        sharpest = fmaxf(sharpest, spike_at(steps, line));
    }
    float least_visible = fmaxf(unnoticed, 0.65f * (steps->unrelated - usual));
    measure->step = fmaxf(measure->step, steps->before[0] / fmaxf(usual, unnoticed));
    measure->visible |= spike_at(steps, 0) > fmaxf(1.25f * sharpest, least_visible);
}

bool seams_measure(job *job, const image *picture, seam_measure *measure) {
    SCOPED float *rows = ALLOC(job, float, 3 * (size_t)picture->width);
    SCOPED float *steps = ALLOC(job, float, (size_t)picture->width + (size_t)picture->height);
    if (!rows || !steps) {
        return false;
    }
    line_steps across = {steps, picture->width};
    line_steps down = {steps + picture->width, picture->height};
    compare_lines(picture, rows, &down, &across);
    *measure = (seam_measure){0};
    judge(&down, measure);
    judge(&across, measure);
    return true;
}

// How the rows past `size` differ from the first rows, and the broad part of that.
static bool overlap_difference(job *job, const field *map, int size, field *difference, field *broad) {
    if (!field_create(job, difference, map->width, map->height - size)) {
        return false;
    }
    const float *extra = field_row(map, size);
    for (int i = 0; i < field_count(difference); i++) {
        difference->at[i] = extra[i] - map->at[i];
    }
    return field_blur(job, difference, MAX(difference->height / 4, 1), broad);
}

// What a cut through each texel of the overlap would show, in a row for each column.
static bool cut_costs(job *job, const texture_set *set, int size, field *costs) {
    ON_EXIT(field_free) field difference = {0};
    ON_EXIT(field_free) field broad = {0};
    if (!field_create(job, costs, set->colour->width, set->colour->height - size)) {
        return false;
    }
    for (int channel = 0; channel < COUNT_OF(set->colour); channel++) {
        if (!overlap_difference(job, &set->colour[channel], size, &difference, &broad)) {
            return false;
        }
        for (int i = 0; i < field_count(costs); i++) {
            float fine = difference.at[i] - broad.at[i];
            costs->at[i] += fine * fine;
        }
    }
    return field_blur(job, costs, 1, costs) && field_transpose(job, costs);
}

static int cheapest_near(const float *totals, int position, int low, int high) {
    int best = position;
    for (int other = MAX(position - 1, low); other <= MIN(position + 1, high); other++) {
        best = totals[other] < totals[best] ? other : best;
    }
    return best;
}

// The cheapest path down `costs`, which is overwritten. It starts and ends in the middle, so that
// it meets itself when the picture repeats, and keeps `margin` away from the sides.
static void cheapest_cut(field *costs, int margin, int *cut) {
    int middle = costs->width / 2;
    int high = costs->width - 1 - margin;
    for (int position = 0; position < costs->width; position++) {
        costs->at[position] = position == middle ? 0 : FLT_MAX / 2;
    }
    for (int step = 1; step < costs->height; step++) {
        const float *before = field_row(costs, step - 1);
        for (int position = margin; position <= high; position++) {
            field_row(costs, step)[position] += before[cheapest_near(before, position, margin, high)];
        }
    }
    cut[costs->height - 1] = middle;
    for (int step = costs->height - 1; step > 0; step--) {
        cut[step - 1] = cheapest_near(field_row(costs, step - 1), cut[step], margin, high);
    }
}

// Above the cut the picture carries on from its own last rows, which are then dropped.
static bool join(job *job, field *map, int size, const int *cut, int feather) {
    ON_EXIT(field_free) field difference = {0};
    ON_EXIT(field_free) field broad = {0};
    if (!overlap_difference(job, map, size, &difference, &broad)) {
        return false;
    }
    for (int y = 0, i = 0; y < difference.height; y++) {
        float fade = 1 - ((float)y + 0.5f) / (float)difference.height;
        for (int x = 0; x < map->width; x++, i++) {
            float sharp = CLAMP(0.5f + (float)(cut[x] - y) / (float)(2 * feather + 1), 0, 1);
            map->at[i] += sharp * (difference.at[i] - broad.at[i]) + fade * broad.at[i];
        }
    }
    map->height = size;
    return true;
}

// Repairs the seam between top and bottom, and transposes the maps for the other one.
static bool repair_axis(job *job, texture_set *set, int size) {
    ON_EXIT(field_free) field costs = {0};
    SCOPED int *cut = ALLOC(job, int, (size_t)set->colour->width);
    if (!cut || !cut_costs(job, set, size, &costs)) {
        return false;
    }
    int feather = costs.width / 64;
    cheapest_cut(&costs, costs.width / 16, cut);
    for (field *map = set->channels; map < set->channels + SET_CHANNELS; map++) {
        if (map->at && !(join(job, map, size, cut, feather) && field_transpose(job, map))) {
            return false;
        }
    }
    return true;
}

bool seams_repair(job *job, texture_set *set, int size) {
    for (int axis = 0; axis < 2 && job_ok(job); axis++) {
        repair_axis(job, set, size);
    }
    return job_ok(job);
}
