// The separable distance transform of Felzenszwalb and Huttenlocher (2012): down the columns, and
// then along each row, as the lower envelope of one parabola a column.
#include "terrain/distance.h"

#include "base/memory.h"
#include "base/ranks.h"

#include <math.h>

enum { STRIP_COLUMNS = 64, BAND_ROWS = 32 };

typedef struct measuring {
    job *job;
    const heightfield *ground;
    float level_m, none_m;
    plane *distances;
} measuring;

typedef struct parabola {
    double x_m, at_zero_m2; // its value at x is at_zero_m2 + x * (x - 2 * x_m)
    double lowest_from_m;
    float rows;
} parabola;

// Leaves the distance in rows, which floats hold exactly.
static bool measure_columns(void *context, int strip, int) {
    const measuring *measure = context;
    const plane *heights = &measure->ground->metres;
    rect area = {strip * STRIP_COLUMNS, 0, STRIP_COLUMNS, heights->height};
    size_t count = (size_t)area.width * area.height;
    SCOPED float *rows = ALLOC(measure->job, float, count);
    if (!rows) {
        return false;
    }
    plane_read(heights, area, rows, area.width);
    for (size_t i = 0; i < count; i++) {
        float from_north = i < STRIP_COLUMNS ? INFINITY : rows[i - STRIP_COLUMNS] + 1.0f;
        rows[i] = rows[i] <= measure->level_m ? 0.0f : from_north;
    }
    for (size_t i = count - STRIP_COLUMNS; i-- > 0;) {
        rows[i] = MIN(rows[i], rows[i + STRIP_COLUMNS] + 1.0f);
    }
    plane_write(measure->distances, area, rows, area.width);
    return true;
}

static int find_envelope(const heightfield *ground, const float *rows, parabola *envelope) {
    int count = 0;
    for (int x = 0; x < ground->metres.width; x++) {
        if (rows[x] == INFINITY) {
            continue;
        }
        double x_m = x * ground->cell_x_m;
        double z_m = rows[x] * ground->cell_z_m;
        parabola next = {x_m, x_m * x_m + z_m * z_m, -INFINITY, rows[x]};
        for (; count > 0; count--) {
            const parabola *last = &envelope[count - 1];
            next.lowest_from_m = (next.at_zero_m2 - last->at_zero_m2) / (2.0 * (next.x_m - last->x_m));
            if (next.lowest_from_m > last->lowest_from_m) {
                break;
            }
        }
        envelope[count++] = next;
    }
    return count;
}

static bool measure_rows(void *context, int band, int) {
    const measuring *measure = context;
    const heightfield *ground = measure->ground;
    rect area = {0, band * BAND_ROWS, ground->metres.width, BAND_ROWS};
    SCOPED float *values = ALLOC(measure->job, float, (size_t)area.width *area.height);
    SCOPED parabola *envelope = ALLOC(measure->job, parabola, area.width);
    if (!values || !envelope) {
        return false;
    }
    plane_read(measure->distances, area, values, area.width);
    for (int y = 0; y < area.height; y++) {
        float *row = values + (size_t)y * area.width;
        int count = find_envelope(ground, row, envelope);
        for (int x = 0, nearest = 0; x < area.width; x++) {
            double x_m = x * ground->cell_x_m;
            while (nearest + 1 < count && envelope[nearest + 1].lowest_from_m < x_m) {
                nearest++;
            }
            double east_m = x_m - envelope[nearest].x_m;
            double south_m = envelope[nearest].rows * ground->cell_z_m;
            row[x] = count > 0 ? (float)sqrt(east_m * east_m + south_m * south_m) : measure->none_m;
        }
    }
    plane_write(measure->distances, area, values, area.width);
    return true;
}

bool distance_to_level(job *job, const char *stage, const heightfield *ground, float level_m, float none_m,
                       plane *distance_m) {
    measuring measure = {job, ground, level_m, none_m, distance_m};
    int strips = DIVIDE_UP(ground->metres.width, STRIP_COLUMNS);
    int bands = DIVIDE_UP(ground->metres.height, BAND_ROWS);
    return plane_create(job, distance_m, ground->metres.width, ground->metres.height, sizeof(float)) &&
           job_stage(job, stage, strips + bands) && ranks_for(job, strips, measure_columns, &measure) &&
           ranks_for(job, bands, measure_rows, &measure);
}
