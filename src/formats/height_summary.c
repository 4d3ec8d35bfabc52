#include "formats/height_repair.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>

enum { STRIP_ROWS = 64, LANES = 8 };

typedef float float_lanes __attribute__((ext_vector_type(LANES)));

typedef struct summary_pass {
    job *job;
    plane *values;
    const value_change *change;
    value_summary found[MAX_THREADS];
} summary_pass;

static void change_row(value_change change, float *row, int count) {
    for (int x = 0; x < count; x++) {
        row[x] = row[x] == change.void_value ? NAN : (float)(row[x] * change.factor + change.offset);
    }
}

// `row` is padded to whole lanes with copies of its last value.
static void summarise_row(const float *row, int count, value_summary *summary) {
    float_lanes lowest = summary->lowest, highest = summary->highest;
    for (int x = 0; x < count; x += LANES) {
        float_lanes next = *(const float_lanes *)(row + x);
        lowest = __builtin_elementwise_min(lowest, next);
        highest = __builtin_elementwise_max(highest, next);
    }
    int voids = 0;
    for (int x = 0; x < count; x++) {
        voids += isnan(row[x]) != 0;
    }
    // Adding zero makes -0 and 0 the same, whichever came first.
    *summary = (value_summary){__builtin_reduce_min(lowest) + 0.0f, __builtin_reduce_max(highest) + 0.0f,
                               summary->void_count + voids};
}

static bool summarise_strip(void *context, int index, int worker) {
    summary_pass *pass = context;
    int width = pass->values->width, padded = ROUND_UP(width, LANES);
    SCOPED float *row = ALLOC(pass->job, float, padded);
    for (int y = index * STRIP_ROWS; row && y < MIN((index + 1) * STRIP_ROWS, pass->values->height); y++) {
        rect line = {0, y, padded, 1};
        plane_read(pass->values, line, row, padded);
        if (pass->change) {
            change_row(*pass->change, row, padded);
            plane_write(pass->values, line, row, padded);
        }
        summarise_row(row, width, &pass->found[worker]);
    }
    return row != NULL;
}

bool heights_summarise(job *job, plane *values, const value_change *change, value_summary *summary) {
    summary_pass pass = {job, values, change};
    *summary = (value_summary){INFINITY, -INFINITY, 0};
    for (int i = 0; i < job->run.threads; i++) {
        pass.found[i] = *summary;
    }
    parallel_for(job, DIVIDE_UP(values->height, STRIP_ROWS), summarise_strip, &pass);
    for (int i = 0; i < job->run.threads; i++) {
        *summary = (value_summary){fminf(summary->lowest, pass.found[i].lowest),
                                   fmaxf(summary->highest, pass.found[i].highest),
                                   summary->void_count + pass.found[i].void_count};
    }
    return job_ok(job);
}
