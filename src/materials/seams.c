#include "materials/seams.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

enum { PROBES = 32, JPEG_BLOCK = 8, GREEN = 1 };

// Sums of differences between pairs of lines along one axis.
typedef struct line_steps {
    double near[PROBES]; // neighbours; the first pair is the two edges
    double far;          // unrelated lines, over all probes
} line_steps;

// The edges lie between JPEG blocks, where steps are larger, so the other probes do too.
static int probe_line(int probe, int length) {
    int line = (int)((int64_t)probe * length / PROBES);
    int block = length >= PROBES * JPEG_BLOCK ? JPEG_BLOCK : 1;
    return probe == 0 ? 0 : MAX(line - line % block, 1) % length;
}

static double row_step(const image *picture, int first, int second, float *scratch) {
    float *other = scratch + picture->width;
    image_row_floats(picture, wrapped(first, picture->height), GREEN, scratch);
    image_row_floats(picture, wrapped(second, picture->height), GREEN, other);
    double sum = 0;
    for (int x = 0; x < picture->width; x++) {
        sum += fabsf(scratch[x] - other[x]);
    }
    return sum;
}

// A seam is a larger step than any inside, and nearer to that between unrelated lines than to that
// between neighbours. The faint line that resizing leaves on a tiling picture is not one.
static void judge(const line_steps *steps, int line_length, seam_measure *measure) {
    double edge = steps->near[0];
    double usual = 0;
    double largest = 0;
    for (int probe = 1; probe < PROBES; probe++) {
        usual += steps->near[probe] / (PROBES - 1);
        largest = MAX(largest, steps->near[probe]);
    }
    double unnoticed = line_length * 0.5 / 255;
    measure->step = fmaxf(measure->step, (float)(edge / MAX(usual, unnoticed)));
    measure->visible |= edge > largest && edge > 1.1 * usual + unnoticed &&
                        edge - usual > 0.45 * (steps->far / PROBES - usual);
}

bool seams_measure(job *job, const image *picture, seam_measure *measure) {
    int width = picture->width;
    int height = picture->height;
    SCOPED float *row = ALLOC(job, float, 2 * (size_t)width);
    if (!row) {
        return false;
    }
    line_steps down = {0};
    for (int probe = 0; probe < PROBES; probe++) {
        int y = probe_line(probe, height);
        down.near[probe] = row_step(picture, y, y - 1, row);
        down.far += row_step(picture, y, y + height / 16, row);
    }
    line_steps across = {0};
    for (int y = 0; y < height; y++) {
        image_row_floats(picture, y, GREEN, row);
        for (int probe = 0; probe < PROBES; probe++) {
            int x = probe_line(probe, width);
            across.near[probe] += fabsf(row[x] - row[wrapped(x - 1, width)]);
            across.far += fabsf(row[x] - row[wrapped(x + width / 16, width)]);
        }
    }
    *measure = (seam_measure){0};
    judge(&down, width, measure);
    judge(&across, height, measure);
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
    return field_blur(job, difference, MAX(difference->height / 8, 1), broad);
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
