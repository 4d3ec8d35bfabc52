#include "formats/height_repair.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/ranks.h"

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

static value_summary joined(const value_summary *parts, int count) {
    value_summary all = parts[0];
    for (int i = 1; i < count; i++) {
        all = (value_summary){fminf(all.lowest, parts[i].lowest), fmaxf(all.highest, parts[i].highest),
                              all.void_count + parts[i].void_count};
    }
    return all;
}

bool heights_summarise(job *job, plane *values, const value_change *change, value_summary *summary) {
    SCOPED float *scratch = ALLOC(job, float, job->run.threads * TILE_SIDE * TILE_SIDE);
    SCOPED value_summary *by_rank = ALLOC(job, value_summary, ranks_count(job));
    summary_pass pass = {values, change, scratch};
    *summary = (value_summary){INFINITY, -INFINITY, 0};
    for (int i = 0; i < job->run.threads; i++) {
        pass.found[i] = *summary;
    }
    if (!scratch || !by_rank ||
        !ranks_for(job, tile_count(values->width, values->height, TILE_SIDE), summarise_tile, &pass)) {
        return false;
    }
    by_rank[ranks_own(job)] = joined(pass.found, job->run.threads);
    bool is_combined = ranks_combine(job, REDUCE_OR, by_rank, ranks_count(job) * sizeof *by_rank);
    *summary = joined(by_rank, ranks_count(job));
    return is_combined;
}
