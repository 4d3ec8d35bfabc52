#include "formats/height_repair.h"

#include "base/memory.h"
#include "base/ranks.h"

#include <math.h>

// Just under half a step, so that rounding still gives the stored number.
#define MOST_SHIFT 0.499f

enum { TILE_SIDE = 256 };

// Each round blurs along both axes with samples this far apart: wide terraces need the far ones.
static const int reaches[] = {1, 2, 4, 8, 2, 1};
enum {
    APRON = 1 + 2 + 4 + 8 + 2 + 1,
    PADDED_SIDE = TILE_SIDE + 2 * APRON,
    PADDED_COUNT = PADDED_SIDE * PADDED_SIDE
};

typedef struct smoothing {
    job *job;
    const plane *from;
    plane *to;
} smoothing;

// Blurs only what rounding could have caused, so that cliffs, ridges and voids stay as they are.
static void blur(const float *restrict from, float *restrict to, int reach, int stride) {
    int offset = reach * stride;
    float most_rise = reach == 1 ? INFINITY : 2.0f;
    for (int i = offset; i < PADDED_COUNT - offset; i++) {
        float before = from[i - offset], after = from[i + offset];
        float bend = before + after - 2.0f * from[i];
        to[i] = from[i] + ((fabsf(bend) < 2.0f) && (fabsf(after - before) < most_rise) ? bend / 4.0f : 0.0f);
    }
}

static bool smooth_tile(void *context, int index, int) {
    const smoothing *pass = context;
    SCOPED float *stored = ALLOC(pass->job, float, 3 * PADDED_COUNT);
    if (!stored) {
        return false;
    }
    float *across = stored + PADDED_COUNT, *smooth = across + PADDED_COUNT;
    rect area = tile_area(pass->from->width, pass->from->height, TILE_SIDE, index);
    plane_read(pass->from, (rect){area.x - APRON, area.y - APRON, PADDED_SIDE, PADDED_SIDE}, stored,
               PADDED_SIDE);
    for (int round = 0; round < COUNT_OF(reaches); round++) {
        blur(round == 0 ? stored : smooth, across, reaches[round], 1);
        blur(across, smooth, reaches[round], PADDED_SIDE);
    }
    for (int i = 0; i < PADDED_COUNT; i++) {
        smooth[i] = stored[i] + fminf(fmaxf(smooth[i] - stored[i], -MOST_SHIFT), MOST_SHIFT);
    }
    plane_write(pass->to, area, smooth + APRON * PADDED_SIDE + APRON, PADDED_SIDE);
    return true;
}

bool heights_smooth_terraces(job *job, plane *values) {
    ON_EXIT(plane_free) plane stored = *values;
    return plane_create(job, values, stored.width, stored.height, sizeof(float)) &&
           ranks_for(job, tile_count(stored.width, stored.height, TILE_SIDE), smooth_tile,
                     &(smoothing){job, &stored, values});
}
