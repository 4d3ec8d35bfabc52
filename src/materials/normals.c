#include "materials/normals.h"

#include "materials/resample.h"

#include <math.h>

// Statistics need no more rows than this.
enum { SAMPLED_ROWS = 128 };

static const float USUAL_SLOPE = 0.25f;     // root mean square along one axis, for ground
static const float MAX_DEPTH_SHARE = 0.08f; // of the texture's side
static const float CLEAR_CORRELATION = 0.1f;

static inline float rise_right(const float *row, int x, int size) {
    return (row[(x + 1) & (size - 1)] - row[(x - 1) & (size - 1)]) / 2;
}

static inline float rise_up(const field *field, int x, int y) {
    return (field_row(field, y - 1)[x] - field_row(field, y + 1)[x]) / 2;
}

// Near the horizon a normal's Z is mostly rounding error.
static inline float normal_z(float x, float y) {
    float squared = 1 - x * x - y * y;
    return sqrtf(MAX(squared, 0.04f));
}

typedef struct pairs {
    double aa, ab, bb;
} pairs;

static void add_pair(pairs *sums, float a, float b) {
    sums->aa += a * a;
    sums->ab += a * b;
    sums->bb += b * b;
}

static float correlation(pairs sums) {
    return (float)(sums.ab / sqrt(sums.aa * sums.bb + 1e-30));
}

typedef struct agreement {
    pairs axis[2]; // the height's fall, and the normal
    pairs mixed;   // the two mixed derivatives, which are equal on any real surface
    int samples;
} agreement;

static agreement compare(const texture_set *set) {
    agreement sums = {0};
    int size = set->colour->width;
    for (int y = 0; y < size; y += DIVIDE_UP(size, SAMPLED_ROWS) | 1) {
        for (int x = 0; x < size; x++, sums.samples++) {
            float normal[2] = {0};
            if (set->normal->at) {
                normal[0] = field_row(&set->normal[0], y)[x];
                normal[1] = field_row(&set->normal[1], y)[x];
                add_pair(&sums.mixed, rise_up(&set->normal[0], x, y),
                         rise_right(field_row(&set->normal[1], y), x, size));
            }
            if (set->height.at) {
                add_pair(&sums.axis[0], -rise_right(field_row(&set->height, y), x, size), normal[0]);
                add_pair(&sums.axis[1], -rise_up(&set->height, x, y), normal[1]);
            }
        }
    }
    return sums;
}

void normals_check_convention(texture_set *set) {
    agreement sums = compare(set);
    float red = correlation(sums.axis[0]);
    float green = correlation(sums.axis[1]);
    bool by_height = MIN(fabsf(red), fabsf(green)) > CLEAR_CORRELATION;
    if (by_height ? red * green < 0 : correlation(sums.mixed) < -CLEAR_CORRELATION) {
        field_scale(&set->normal[1], 0, -1);
        texture_set_report(set, "flipped the normal map's green, which disagreed with %s",
                           by_height ? "the height" : "its red");
    }
    if (by_height && red < -3 * CLEAR_CORRELATION) {
        field_scale(&set->height, 1, -1);
        texture_set_report(set, "inverted the height, which disagreed with the normal map");
    }
}

static inline void store_normal(field normal[2], int index, float lean_x, float lean_y) {
    float z = 1 / sqrtf(1 + lean_x * lean_x + lean_y * lean_y);
    normal[0].at[index] = lean_x * z;
    normal[1].at[index] = lean_y * z;
}

void normals_level(texture_set *set) {
    enum { MAX_ROUNDS = 6 };
    const float unnoticed = 0.005f; // a flat map saved as 128 is off by 0.004
    field *normal = set->normal;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        float mean_x = field_mean(&normal[0]);
        float mean_y = field_mean(&normal[1]);
        if (MAX(fabsf(mean_x), fabsf(mean_y)) < unnoticed) {
            return;
        }
        float tilt_percent = 100 * sqrtf(mean_x * mean_x + mean_y * mean_y);
        if (round == 0 && tilt_percent >= 2) {
            texture_set_report(set, "removed a mean slope of %.0f%%", tilt_percent);
        }
        for (int i = 0, count = field_count(normal); i < count; i++) {
            float z = normal_z(normal[0].at[i], normal[1].at[i]);
            store_normal(normal, i, normal[0].at[i] / z - mean_x, normal[1].at[i] / z - mean_y);
        }
    }
}

float normals_likely_depth(const texture_set *set) {
    agreement sums = compare(set);
    double wanted =
        set->normal->at ? sums.axis[0].bb + sums.axis[1].bb : 2.0 * sums.samples * USUAL_SLOPE * USUAL_SLOPE;
    float depth = (float)sqrt(wanted / (sums.axis[0].aa + sums.axis[1].aa + 1e-30));
    return MIN(depth, MAX_DEPTH_SHARE * (float)set->height.width);
}

bool normals_from_height(job *job, const field *height, float depth, field normal[2]) {
    int size = height->width;
    if (!field_create(job, &normal[0], size, size) || !field_create(job, &normal[1], size, size)) {
        return false;
    }
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            normal[0].at[y * size + x] = -rise_right(field_row(height, y), x, size) * depth;
            normal[1].at[y * size + x] = -rise_up(height, x, y) * depth;
        }
    }
    // A step in the height would otherwise give a line of normals that lie on their side.
    for (int i = 0; i < size * size; i++) {
        float x = normal[0].at[i];
        float y = normal[1].at[i];
        float ease = 1 / sqrtf(1 + (x * x + y * y) / 4);
        store_normal(normal, i, x * ease, y * ease);
    }
    return true;
}

// Poisson's equation, solved from coarse to fine with a few Gauss-Seidel sweeps at each size.
static bool solve_poisson(job *job, const field *laplacian, field *height) {
    enum { SMALLEST = 4, SWEEPS = 6 };
    int size = laplacian->width;
    ON_EXIT(field_free) field coarse = {0};
    if (size == SMALLEST) {
        field_create(job, height, size, size);
    } else if (resample_field(job, laplacian, size / 2, &coarse)) {
        field_scale(&coarse, field_mean(&coarse), 4);
        if (solve_poisson(job, &coarse, height)) {
            resample_field(job, height, size, height);
        }
    }
    int sweeps = MAX(SWEEPS, 1024 / size);
    for (int line = 0; line < sweeps * size && job_ok(job); line++) {
        int y = line % size;
        float *row = field_row(height, y);
        const float *above = field_row(height, y - 1);
        const float *below = field_row(height, y + 1);
        for (int x = 0; x < size; x++) {
            float around = above[x] + below[x] + row[(x + 1) & (size - 1)];
            row[x] = (around - laplacian->at[y * size + x] + row[(x - 1) & (size - 1)]) / 4;
        }
    }
    return job_ok(job);
}

bool normals_integrate(job *job, const field normal[2], field *height) {
    int size = normal->width;
    ON_EXIT(field_free) field lean_x = {0};
    ON_EXIT(field_free) field lean_y = {0};
    ON_EXIT(field_free) field laplacian = {0};
    if (!field_create(job, &lean_x, size, size) || !field_create(job, &lean_y, size, size) ||
        !field_create(job, &laplacian, size, size)) {
        return false;
    }
    for (int i = 0; i < size * size; i++) {
        float z = normal_z(normal[0].at[i], normal[1].at[i]);
        lean_x.at[i] = normal[0].at[i] / z;
        lean_y.at[i] = normal[1].at[i] / z;
    }
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            laplacian.at[y * size + x] = -rise_right(field_row(&lean_x, y), x, size) - rise_up(&lean_y, x, y);
        }
    }
    return solve_poisson(job, &laplacian, height);
}
