#include "formats/height_repair.h"

#include "base/memory.h"

#include <math.h>

enum { SAMPLE_ROWS = 64 };

// A fill value meets the ground in a cliff nearly everywhere: one of at least MIN_CLIFF, and
// CLIFF_STEPS times the ground's mean step. A sea or a valley floor at that height does not.
#define MIN_CLIFF 20.0
#define CLIFF_STEPS 8.0
#define CLIFF_SHARE 0.95

typedef struct edge_counts {
    double cliff; // the least step from the suspect value that counts as one
    double ground_steps, ground_count, level_count, border_count, cliff_count;
} edge_counts;

static void count_edge(edge_counts *counts, float suspect, float a, float b) {
    float step = fabsf(a - b);
    if (isnan(step) || (a == suspect && b == suspect)) {
        return;
    }
    if (a == suspect || b == suspect) {
        counts->border_count++;
        counts->cliff_count += step >= counts->cliff;
    } else {
        counts->ground_count++;
        counts->level_count += step == 0.0f;
        counts->ground_steps += step;
    }
}

// Looks east and south from the cells of every `spacing`th row. `rows` has room for two.
static edge_counts count_edges(const plane *values, float suspect, double cliff, int spacing, float *rows) {
    edge_counts counts = {.cliff = cliff};
    int width = values->width;
    for (int y = 0; y < values->height; y += spacing) {
        plane_read(values, (rect){0, y, width, 2}, rows, width);
        for (int x = 0; x < width; x++) {
            count_edge(&counts, suspect, rows[x], x + 1 < width ? rows[x + 1] : NAN);
            count_edge(&counts, suspect, rows[x], y + 1 < values->height ? rows[x + width] : NAN);
        }
    }
    return counts;
}

static bool is_fill(const plane *values, float suspect, float *rows) {
    // A sample of rows gives the mean step, and is enough to clear most coasts.
    edge_counts sample =
        count_edges(values, suspect, MIN_CLIFF, DIVIDE_UP(values->height, SAMPLE_ROWS), rows);
    if (sample.border_count > SAMPLE_ROWS && 2.0 * sample.cliff_count < sample.border_count) {
        return false;
    }
    double mean_step = sample.ground_steps / fmax(sample.ground_count, 1.0);
    edge_counts all = count_edges(values, suspect, fmax(MIN_CLIFF, CLIFF_STEPS * mean_step), 1, rows);
    // Level floors and level plateaus are a design, not a survey with holes.
    bool is_design = suspect == 0.0f && 2.0 * all.level_count >= all.ground_count;
    return all.border_count > 0.0 && all.cliff_count >= CLIFF_SHARE * all.border_count && !is_design;
}

// `line` has room for the longer side.
static bool has_zero_on_border(const plane *values, float *line) {
    int width = values->width, height = values->height;
    const rect sides[] = {
        {0, 0, width, 1}, {0, height - 1, width, 1}, {0, 0, 1, height}, {width - 1, 0, 1, height}};
    int zeros = 0;
    for (int i = 0; i < COUNT_OF(sides); i++) {
        plane_read(values, sides[i], line, sides[i].width);
        for (int j = 0; j < sides[i].width * sides[i].height; j++) {
            zeros += line[j] == 0.0f;
        }
    }
    // A single zero is a corner where the heights start, and is not worth a pass.
    return zeros > 2;
}

bool heights_find_void_value(job *job, const plane *values, const value_summary *summary, float *void_value) {
    static const float usual[] = {-999999, -99999, -32768, -32767, -10000, -9999,
                                  -999,    9999,   32767,  65535,  99999};
    *void_value = NAN;
    SCOPED float *rows = ALLOC(job, float, 2 * MAX(values->width, values->height));
    if (!rows) {
        return false;
    }
    for (int i = 0; i < COUNT_OF(usual); i++) {
        bool is_extreme = usual[i] == (usual[i] < 0.0f ? summary->lowest : summary->highest);
        if (is_extreme && (summary->lowest == summary->highest || is_fill(values, usual[i], rows))) {
            *void_value = usual[i];
            return true;
        }
    }
    if (summary->void_count == 0 && has_zero_on_border(values, rows) && is_fill(values, 0.0f, rows)) {
        *void_value = 0.0f;
    }
    return true;
}
