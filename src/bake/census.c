#include "bake/census.h"

#include "base/memory.h"
#include "base/ranks.h"

#include <math.h>
#include <stdlib.h>

#define LEVEL_DEG 5.0f

static const mask_id counted[] = {MASK_HEIGHT, MASK_SLOPE, MASK_CURVATURE, MASK_CAVITY, MASK_FLOW};

typedef struct counting {
    job *job;
    const site *site;
    census *census;
    mask_tiles *tiles;
} counting;

// Short runs of the heightmap's own samples, so that the weights' resolution changes no rule.
static bool read_run(void *context, int index, int worker) {
    const counting *counting = context;
    rect window = counting->site->window;
    int length = MIN(CENSUS_RUN, window.width);
    int column = index % CENSUS_SIDE;
    rect run = {window.x + (window.width - length) * column / (CENSUS_SIDE - 1),
                window.y + window.height * index / (CENSUS_SIDE * CENSUS_SIDE), length, 1};
    mask_tile tile;
    if (!mask_tiles_fetch(counting->tiles, worker, run, &tile)) {
        return false;
    }
    for (int i = 0; i < COUNT_OF(counted); i++) {
        for (int x = 0; x < CENSUS_RUN; x++) {
            counting->census->sorted[counted[i]][index * CENSUS_RUN + x] =
                mask_tile_values(&tile, counted[i])[x % length];
        }
    }
    return true;
}

static bool read_runs(compute_device *device, void *context) {
    counting *counting = context;
    const survey *survey = &counting->site->survey;
    mask_tiles_desc desc = {
        .survey = survey, .grid = mask_grid_of_samples(&survey->ground), .side = CENSUS_RUN};
    for (int i = 0; i < COUNT_OF(counted); i++) {
        desc.wanted |= MASK_BIT(counted[i]);
    }
    counting->tiles = mask_tiles_create(counting->job, device, &desc);
    return counting->tiles && ranks_for(counting->job, CENSUS_SIDE * CENSUS_SIDE, read_run, counting) &&
           ranks_combine(counting->job, REDUCE_OR, counting->census->sorted, sizeof counting->census->sorted);
}

// With no land at all, the sea bed stands in for it.
static void keep_land(census *census, float sea_level_m) {
    int kept = 0;
    for (int point = 0; point < CENSUS_SIZE; point++) {
        if (census->sorted[MASK_HEIGHT][point] > sea_level_m) {
            for (int i = 0; i < COUNT_OF(counted); i++) {
                census->sorted[counted[i]][kept] = census->sorted[counted[i]][point];
            }
            kept++;
        }
    }
    census->count = kept > 0 ? kept : CENSUS_SIZE;
}

// Before the masks are sorted apart.
static double find_level_upland(const census *census) {
    const float *heights_m = census->sorted[MASK_HEIGHT];
    float low_m = INFINITY;
    float top_m = -INFINITY;
    for (int point = 0; point < census->count; point++) {
        low_m = fminf(low_m, heights_m[point]);
        top_m = fmaxf(top_m, heights_m[point]);
    }
    int upland = 0;
    int level = 0;
    for (int point = 0; point < census->count; point++) {
        bool is_upland = heights_m[point] >= top_m - (top_m - low_m) / 4;
        upland += is_upland;
        level += is_upland && census->sorted[MASK_SLOPE][point] < LEVEL_DEG;
    }
    return (double)level / upland;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static bool sort_mask(void *context, int index, int) {
    census *census = context;
    qsort(census->sorted[counted[index]], (size_t)census->count, sizeof(float), compare_floats);
    return true;
}

census *census_take(job *job, const site *site) {
    counting counting = {job, site, ALLOC(job, census, 1)};
    if (job_stage(job, "fit rules", CENSUS_SIDE * CENSUS_SIDE + COUNT_OF(counted)) &&
        compute_run_on_cpu(job, read_runs, &counting)) {
        keep_land(counting.census, site->survey.sea_level_m);
        counting.census->level_upland = find_level_upland(counting.census);
        if (parallel_for(job, COUNT_OF(counted), sort_mask, counting.census)) {
            return counting.census;
        }
    }
    memory_free(counting.census);
    return NULL;
}

float census_quantile(const census *census, mask_id mask, double share) {
    return census->sorted[mask][(int)(share * (census->count - 1))];
}
