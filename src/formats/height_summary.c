#include "formats/height_repair.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>

enum { TILE_SIDE = 256, LANES = 8 };

typedef struct summary_pass {
    plane *values;
    const value_change *change;
    float *scratch; // a tile for each worker
    value_summary found[MAX_THREADS];
} summary_pass;

static void change_values(value_change change, float *values, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = values[i] == change.void_value ? NAN : (float)(values[i] * change.factor + change.offset);
    }
}

// `values` is padded to whole lanes with NaNs, which neither the least nor the most takes.
static void summarise(const float *values, int count, value_summary *summary) {
    float lowest[LANES], highest[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        lowest[lane] = summary->lowest;
        highest[lane] = summary->highest;
    }
    int voids = 0;
    for (int i = 0; i < count; i += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            lowest[lane] = MIN(values[i + lane], lowest[lane]);
            highest[lane] = MAX(values[i + lane], highest[lane]);
        }
    }
    for (int i = 0; i < count; i++) {
        voids += isnan(values[i]) != 0;
    }
    // Adding zero makes -0 and 0 the same, whichever came first.
    for (int lane = 0; lane < LANES; lane++) {
        summary->lowest = MIN(lowest[lane] + 0.0f, summary->lowest);
        summary->highest = MAX(highest[lane] + 0.0f, summary->highest);
    }
    summary->void_count += voids;
}

static bool summarise_tile(void *context, int index, int worker) {
    summary_pass *pass = context;
    float *values = pass->scratch + worker * TILE_SIDE * TILE_SIDE;
    rect area = tile_area(pass->values->width, pass->values->height, TILE_SIDE, index);
    int count = area.width * area.height;
    plane_read(pass->values, area, values, area.width);
    if (pass->change) {
        change_values(*pass->change, values, count);
        plane_write(pass->values, area, values, area.width);
    }
    for (int i = count; i % LANES != 0; i++) {
        values[i] = NAN;
    }
    summarise(values, count, &pass->found[worker]);
    return true;
}

bool heights_summarise(job *job, plane *values, const value_change *change, value_summary *summary) {
    SCOPED float *scratch = ALLOC(job, float, job->run.threads * TILE_SIDE * TILE_SIDE);
    summary_pass pass = {values, change, scratch};
    *summary = (value_summary){INFINITY, -INFINITY, 0};
    for (int i = 0; i < job->run.threads; i++) {
        pass.found[i] = *summary;
    }
    if (!scratch ||
        !parallel_for(job, tile_count(values->width, values->height, TILE_SIDE), summarise_tile, &pass)) {
        return false;
    }
    for (int i = 0; i < job->run.threads; i++) {
        *summary = (value_summary){fminf(summary->lowest, pass.found[i].lowest),
                                   fmaxf(summary->highest, pass.found[i].highest),
                                   summary->void_count + pass.found[i].void_count};
    }
    return true;
}
