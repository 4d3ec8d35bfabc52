#include "materials/field.h"

#include "base/memory.h"
#include "kernels/types.h"

#include <math.h>

// Independent running sums or extremes, so that the compiler can vectorise without reordering.
enum { STRANDS = 16 };

bool field_create(job *job, field *field, int width, int height) {
    field_free(field);
    size_t count = (size_t)width * (size_t)height;
    *field = (struct field){width, height, ALLOC(job, float, ROUND_UP(count, KERNEL_ROW_MULTIPLE))};
    return field->at != NULL;
}

void field_free(field *field) {
    memory_free(field->at);
    *field = (struct field){0};
}

void field_move(field *from, field *to) {
    field_free(to);
    *to = *from;
    *from = (field){0};
}

// The mean of the differences from `centre`, or of their squares.
static inline float mean_about(const field *field, float centre, bool squared) {
    double strands[STRANDS] = {0};
    int count = field_count(field);
    int i = 0;
    for (; i + STRANDS <= count; i += STRANDS) {
        for (int strand = 0; strand < STRANDS; strand++) {
            float difference = field->at[i + strand] - centre;
            strands[strand] += squared ? difference * difference : difference;
        }
    }
    double sum = 0;
    for (; i < count; i++) {
        float difference = field->at[i] - centre;
        sum += squared ? difference * difference : difference;
    }
    for (int strand = 0; strand < STRANDS; strand++) {
        sum += strands[strand];
    }
    return (float)(sum / count);
}

float field_mean(const field *field) {
    return mean_about(field, 0, false);
}

static float field_deviation(const field *field) {
    return sqrtf(mean_about(field, field_mean(field), true));
}

void field_scale(field *field, float origin, float scale) {
    for (int i = 0, count = field_count(field); i < count; i++) {
        field->at[i] = (field->at[i] - origin) * scale;
    }
}

float field_stretch(field *field) {
    float low = field->at[0];
    float high = low;
    for (int i = 0, count = field_count(field); i < count; i++) {
        low = MIN(low, field->at[i]);
        high = MAX(high, field->at[i]);
    }
    field_scale(field, low, 1 / MAX(high - low, 1e-20f));
    return high - low;
}

void field_standardise(field *field, float least_deviation) {
    field_scale(field, field_mean(field), 1 / fmaxf(field_deviation(field), least_deviation));
}

void field_add(field *sum, const field *term, float weight) {
    for (int i = 0, count = field_count(sum); i < count; i++) {
        sum->at[i] += term->at[i] * weight;
    }
}

// In blocks, as a column of a power-of-two field falls into one set of the cache.
static void transpose(const field *from, field *to) {
    enum { BLOCK = 8 };
    int width = from->width;
    int height = from->height;
    to->width = height;
    to->height = width;
    for (int top = 0; top < height; top += BLOCK) {
        int bottom = MIN(top + BLOCK, height);
        for (int x = 0; x < width; x++) {
            for (int y = top; y < bottom; y++) {
                to->at[x * height + y] = from->at[y * width + x];
            }
        }
    }
}

bool field_transpose(job *job, field *field) {
    struct field turned = {0};
    if (!field_create(job, &turned, field->height, field->width)) {
        return false;
    }
    transpose(field, &turned);
    field_move(&turned, field);
    return true;
}

// Each row is the one above it, plus the row that enters the box and less the one that leaves.
static void box_down_columns(const field *from, int radius, field *to) {
    int width = from->width;
    to->width = width;
    to->height = from->height;
    radius = MIN(radius, (from->height - 1) / 2);
    float share = 1 / (float)(2 * radius + 1);
    for (int x = 0; x < width; x++) {
        to->at[x] = 0;
    }
    for (int y = -radius; y <= radius; y++) {
        const float *row = field_row(from, y);
        for (int x = 0; x < width; x++) {
            to->at[x] += row[x] * share;
        }
    }
    for (int y = 1; y < from->height; y++) {
        const float *entering = field_row(from, y + radius);
        const float *leaving = field_row(from, y - radius - 1);
        const float *above = field_row(to, y - 1);
        float *row = field_row(to, y);
        for (int x = 0; x < width; x++) {
            row[x] = above[x] + (entering[x] - leaving[x]) * share;
        }
    }
}

bool field_blur(job *job, const field *from, int radius, field *to) {
    ON_EXIT(field_free) field a = {0};
    ON_EXIT(field_free) field b = {0};
    if (!field_create(job, &a, from->width, from->height) || !field_create(job, &b, a.width, a.height)) {
        return false;
    }
    box_down_columns(from, radius, &a);
    box_down_columns(&a, radius, &b);
    transpose(&b, &a);
    box_down_columns(&a, radius, &b);
    box_down_columns(&b, radius, &a);
    transpose(&a, &b);
    field_move(&b, to);
    return true;
}
