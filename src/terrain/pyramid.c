#include "terrain/pyramid.h"

#include "base/memory.h"
#include "base/ranks.h"

enum {
    MIRROR_CHUNK = 64,
    SMALLEST_TO_HALVE = 4,
    TILE_SIDE = 128,
    FILTER_APRON = 2,
    FINE_SIDE = 2 * (TILE_SIDE + FILTER_APRON),
};

// A cell is not halved along an axis that is already this much longer than the other.
#define LONG_CELL_RATIO 1.42

static int mirrored(int index, int count) {
    return index < 0 ? -index : index >= count ? 2 * (count - 1) - index : index;
}

static void read_continued(const plane *source, rect area, float *values, size_t stride);

// Turns repeated edge values, in a run along one row, into 2 * edge - mirror image. The run lies
// wholly west of the plane, east of it, or within its columns. On a small plane the image may
// pass the opposite edge, and is continued in turn.
static void continue_run(const plane *source, int x, int y, int count, float *run) {
    bool is_reversed = x < 0 || x >= source->width;
    for (int done = 0; done < count; done += MIRROR_CHUNK) {
        int length = MIN(count - done, MIRROR_CHUNK);
        int first = mirrored(x + done + (is_reversed ? length - 1 : 0), source->width);
        float image[MIRROR_CHUNK];
        read_continued(source, (rect){first, mirrored(y, source->height), length, 1}, image, MIRROR_CHUNK);
        for (int i = 0; i < length; i++) {
            run[done + i] += run[done + i] - image[is_reversed ? length - 1 - i : i];
        }
    }
}

static void read_continued(const plane *source, rect area, float *values, size_t stride) {
    plane_read(source, area, values, stride);
    int first_inside = CLAMP(-area.x, 0, area.width);
    int end_inside = CLAMP(source->width - area.x, 0, area.width);
    for (int y = area.y; y < area.y + area.height; y++, values += stride) {
        continue_run(source, area.x, y, first_inside, values);
        continue_run(source, area.x + end_inside, y, area.width - end_inside, values + end_inside);
        if (y < 0 || y >= source->height) {
            continue_run(source, area.x + first_inside, y, end_inside - first_inside, values + first_inside);
        }
    }
}

void pyramid_read(const pyramid *pyramid, int level, rect area, float *values, size_t stride) {
    if (pyramid->edge == EDGE_CONTINUES) {
        read_continued(&pyramid->levels[level].values, area, values, stride);
    } else {
        plane_read(&pyramid->levels[level].values, area, values, stride);
    }
}

// 1 4 6 4 1 (Burt and Adelson 1983), in differences so that level ground stays exactly level.
static inline float smoothed(const float *centre, ptrdiff_t step) {
    float near = (centre[-step] - *centre) + (centre[step] - *centre);
    float far = (centre[-2 * step] - *centre) + (centre[2 * step] - *centre);
    return *centre + (near * 0.25f + far * 0.0625f);
}

typedef struct halving_scratch {
    float fine[FINE_SIDE * FINE_SIDE];
    float row[FINE_SIDE];
    float coarse[TILE_SIDE * TILE_SIDE];
} halving_scratch;

typedef struct halving {
    pyramid *pyramid;     // its last level is being made
    int ratio_x, ratio_z; // 1 or 2
    halving_scratch *scratch;
} halving;

static bool halve_tile(void *context, int index, int worker) {
    const halving *work = context;
    halving_scratch *scratch = &work->scratch[worker];
    int level = work->pyramid->level_count - 1;
    plane *coarse = &work->pyramid->levels[level].values;
    rect area = tile_area(coarse->width, coarse->height, TILE_SIDE, index);
    rect fine = {area.x * work->ratio_x - FILTER_APRON, area.y * work->ratio_z - FILTER_APRON,
                 area.width * work->ratio_x + 2 * FILTER_APRON,
                 area.height * work->ratio_z + 2 * FILTER_APRON};
    pyramid_read(work->pyramid, level - 1, fine, scratch->fine, FINE_SIDE);

    // A step of 0 makes the filter copy, along an axis that is not halved.
    ptrdiff_t down = work->ratio_z == 2 ? FINE_SIDE : 0;
    for (int y = 0; y < area.height; y++) {
        const float *restrict centres = scratch->fine + (y * work->ratio_z + FILTER_APRON) * FINE_SIDE;
        float *restrict row = scratch->row;
        float *restrict results = scratch->coarse + y * TILE_SIDE;
        for (int x = 0; x < fine.width; x++) {
            row[x] = smoothed(centres + x, down);
        }
        for (int x = 0; x < area.width; x++) {
            results[x] = work->ratio_x == 2 ? smoothed(row + FILTER_APRON + 2 * x, 1) : row[FILTER_APRON + x];
        }
    }
    plane_write(coarse, area, scratch->coarse, TILE_SIDE);
    return true;
}

static bool add_level(job *job, halving *work) {
    const pyramid_level *fine = &work->pyramid->levels[work->pyramid->level_count - 1];
    pyramid_level *coarse = &work->pyramid->levels[work->pyramid->level_count++];
    coarse->cell_x_m = fine->cell_x_m * work->ratio_x;
    coarse->cell_z_m = fine->cell_z_m * work->ratio_z;
    int width = DIVIDE_UP(fine->values.width - 1, work->ratio_x) + 1;
    int height = DIVIDE_UP(fine->values.height - 1, work->ratio_z) + 1;
    return plane_create(job, &coarse->values, width, height, sizeof(float)) &&
           ranks_for(job, tile_count(width, height, TILE_SIDE), halve_tile, work);
}

// False if the last level is coarse enough, or as coarse as it can be.
static bool choose_ratios(halving *work, double cell_m) {
    const pyramid_level *last = &work->pyramid->levels[work->pyramid->level_count - 1];
    bool can_x = last->values.width >= SMALLEST_TO_HALVE;
    bool can_z = last->values.height >= SMALLEST_TO_HALVE;
    work->ratio_x = can_x && (!can_z || last->cell_x_m <= last->cell_z_m * LONG_CELL_RATIO) ? 2 : 1;
    work->ratio_z = can_z && (!can_x || last->cell_z_m <= last->cell_x_m * LONG_CELL_RATIO) ? 2 : 1;
    return (can_x || can_z) && MIN(last->cell_x_m, last->cell_z_m) < cell_m &&
           work->pyramid->level_count < MAX_PYRAMID_LEVELS;
}

bool pyramid_grow(job *job, pyramid *pyramid, double cell_m) {
    halving work = {.pyramid = pyramid};
    if (pyramid->level_count == 0 || !choose_ratios(&work, cell_m)) {
        return true;
    }
    const plane *finest = &pyramid->levels[pyramid->level_count - 1].values;
    SCOPED halving_scratch *scratch = ALLOC(job, halving_scratch, job->run.threads);
    work.scratch = scratch;
    bool ok =
        scratch && job_stage(job, "pyramid", tile_count(finest->width, finest->height, TILE_SIDE) / 3 + 1);
    while (ok && choose_ratios(&work, cell_m)) {
        ok = add_level(job, &work);
    }
    return ok;
}

void pyramid_free(pyramid *pyramid) {
    while (pyramid->level_count > 1) {
        plane_free(&pyramid->levels[--pyramid->level_count].values);
    }
}

int pyramid_find(const pyramid *pyramid, double cell_x_m, double cell_z_m) {
    int level = 0;
    while (level + 1 < pyramid->level_count &&
           (pyramid->levels[level].cell_x_m < cell_x_m || pyramid->levels[level].cell_z_m < cell_z_m)) {
        level++;
    }
    return level;
}
