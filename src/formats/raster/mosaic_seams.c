// Tools differ in how many samples neighbouring tiles share, and in whether y counts north or south.
// The samples themselves tell: shared lines are equal, and a true seam is smooth.
#include "formats/raster/mosaic.h"

#include "base/memory.h"

#include <math.h>

// Lines count as equal when they differ by less than this share of what neighbouring lines do.
#define EQUAL_SHARE 0.02

typedef struct search {
    const mosaic *set;
    const plane *values;
    float *lines; // room for two
} search;

static double line_difference(const search *search, rect a, rect b) {
    int count = a.width * a.height;
    float *first = search->lines, *second = first + count;
    plane_read(search->values, a, first, a.width);
    plane_read(search->values, b, second, b.width);
    double sum = 0.0;
    for (int i = 0; i < count; i++) {
        float difference = fabsf(first[i] - second[i]);
        sum += isnan(difference) ? 0.0 : difference;
    }
    return sum;
}

// Over all seams: how much the line `before` samples inside one tile differs from the line `after`
// samples inside the next. A negative `after` stays in the first tile.
static double seam_difference(const search *search, bool y0_is_south, int before, int after) {
    const mosaic *set = search->set;
    int width = search->values->width, height = search->values->height;
    double sum = 0.0;
    for (int column = 1; column < set->columns; column++) {
        int x = set->tiles[column].area.x;
        sum += line_difference(search, (rect){x - 1 - before, 0, 1, height}, (rect){x + after, 0, 1, height});
    }
    for (int row = 1; row < set->rows; row++) {
        rect north = set->tiles[(row - !y0_is_south) * set->columns].area;
        rect south = set->tiles[(row - y0_is_south) * set->columns].area;
        int end = north.y + north.height;
        sum += line_difference(search, (rect){0, end - 1 - before, width, 1},
                               (rect){0, (after < 0 ? end : south.y) + after, width, 1});
    }
    return sum;
}

// 0 if no lines are shared.
static int find_overlap(const search *search, bool y0_is_south, int most) {
    double equal = EQUAL_SHARE * seam_difference(search, y0_is_south, 1, -1);
    for (int overlap = 1; overlap <= most; overlap++) {
        if (seam_difference(search, y0_is_south, overlap - 1, 0) < equal &&
            seam_difference(search, y0_is_south, 0, overlap - 1) < equal) {
            return overlap;
        }
    }
    return 0;
}

bool mosaic_find_seams(const mosaic *set, const plane *values, seams *found) {
    SCOPED float *lines = ALLOC(set->job, float, 2 * MAX(values->width, values->height));
    if (!lines) {
        return false;
    }
    search search = {set, values, lines};
    int side = INT32_MAX;
    for (int i = 0; i < set->count; i++) {
        side = MIN(side, MIN(set->tiles[i].area.width, set->tiles[i].area.height));
    }
    for (int y0_is_south = 0; y0_is_south <= (set->rows > 1); y0_is_south++) {
        *found = (seams){find_overlap(&search, y0_is_south, side / 2), y0_is_south};
        if (found->overlap > 0) {
            return true;
        }
    }
    double from_north = seam_difference(&search, false, 0, 0);
    double from_south = seam_difference(&search, true, 0, 0);
    // Flat seams tell nothing, but tiles of 2^n + 1 are made to share an edge.
    bool shares_edge = fmin(from_north, from_south) == 0.0 && __builtin_popcount(side - 1) == 1;
    *found = (seams){.overlap = shares_edge, .y0_is_south = 2.0 * from_south < from_north};
    return true;
}
