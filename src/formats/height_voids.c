#include "formats/height_repair.h"

#include "base/memory.h"
#include "base/ranks.h"

#include <math.h>

enum { SAMPLE_ROWS = 64 };

// A fill value meets the ground in a cliff nearly everywhere: one of at least MIN_CLIFF, and
// CLIFF_STEPS times the ground's mean step. A sea or a valley floor at that height does not.
#define MIN_CLIFF 20.0
#define CLIFF_STEPS 8.0
#define CLIFF_SHARE 0.95

typedef struct edge_tally {
    uint64_t ground, level, border, cliff;
} edge_tally;

typedef struct edge_counts {
    double cliff; // the least step from the suspect value that counts as one
    double ground_steps;
    edge_tally edges;
} edge_counts;

static void count_edge(edge_counts *counts, float suspect, float a, float b) {
    float step = fabsf(a - b);
    if (isnan(step) || (a == suspect && b == suspect)) {
        return;
    }
    if (a == suspect || b == suspect) {
        counts->edges.border++;
        counts->edges.cliff += step >= counts->cliff;
    } else {
        counts->edges.ground++;
        counts->edges.level += step == 0.0f;
        counts->ground_steps += step;
    }
}

typedef struct row_range {
    int first, end, spacing;
} row_range;

// Looks east and south from the cells of some rows. `rows` has room for two.
static edge_counts count_edges(const plane *values, float suspect, double cliff, row_range range,
                               float *rows) {
    edge_counts counts = {.cliff = cliff};
    int width = values->width;
    for (int y = range.first; y < range.end; y += range.spacing) {
        plane_read(values, (rect){0, y, width, 2}, rows, width);
        for (int x = 0; x < width; x++) {
            count_edge(&counts, suspect, rows[x], x + 1 < width ? rows[x + 1] : NAN);
            count_edge(&counts, suspect, rows[x], y + 1 < values->height ? rows[x + width] : NAN);
        }
    }
    return counts;
}

static bool is_fill(job *job, const plane *values, float suspect, float *rows) {
    // A sample of rows gives the mean step, and is enough to clear most coasts.
    row_range some = {0, values->height, DIVIDE_UP(values->height, SAMPLE_ROWS)};
    edge_counts sample = count_edges(values, suspect, MIN_CLIFF, some, rows);
    if (sample.edges.border > SAMPLE_ROWS && 2 * sample.edges.cliff < sample.edges.border) {
        return false;
    }
    double mean_step = sample.ground_steps / (double)MAX(sample.edges.ground, 1);
    row_range own = {share_start(values->height, ranks_own(job), ranks_count(job)),
                     share_start(values->height, ranks_own(job) + 1, ranks_count(job)), 1};
    edge_tally all = count_edges(values, suspect, fmax(MIN_CLIFF, CLIFF_STEPS * mean_step), own, rows).edges;
    ranks_combine(job, REDUCE_SUM, &all, sizeof all);
    // Level floors and level plateaus are a design, not a survey with holes.
    bool is_design = suspect == 0.0f && 2 * all.level >= all.ground;
    return all.border > 0 && (double)all.cliff >= CLIFF_SHARE * (double)all.border && !is_design;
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
        if (is_extreme && (summary->lowest == summary->highest || is_fill(job, values, usual[i], rows))) {
            *void_value = usual[i];
            return job_ok(job);
        }
    }
    if (summary->void_count == 0 && has_zero_on_border(values, rows) && is_fill(job, values, 0.0f, rows)) {
        *void_value = 0.0f;
    }
    return job_ok(job);
}
