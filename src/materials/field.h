// One channel of a texture as floats. It is a torus: every operation wraps at the edges.
// Only exactly rounded arithmetic is used, in a fixed order, so results are the same everywhere.
#pragma once

#include "base/job.h"

typedef struct field {
    int width, height;
    float *at;
} field;

// Frees what the field held and gives it zeros, padded for kernels to run over.
//     ON_EXIT(field_free) field scratch = {0};
bool field_create(job *job, field *field, int width, int height);
void field_free(field *field);

// Frees `to`, and leaves `from` empty.
void field_move(field *from, field *to);

static inline int field_count(const field *field) {
    return field->width * field->height;
}

// For any `index` from -count to 2 * count - 1.
static inline int wrapped(int index, int count) {
    return index < 0 ? index + count : (index >= count ? index - count : index);
}

static inline float *field_row(const field *field, int y) {
    return field->at + (size_t)wrapped(y, field->height) * (size_t)field->width;
}

float field_mean(const field *field);

// Subtracts `origin`, then multiplies.
void field_scale(field *field, float origin, float scale);

// Maps the lowest value to 0 and the highest to 1, and returns how far apart they were.
float field_stretch(field *field);

// Shifts and scales to a mean of 0 and a deviation of 1, or less if it was below `least_deviation`.
void field_standardise(field *field, float least_deviation);

void field_add(field *sum, const field *term, float weight);

bool field_transpose(job *job, field *field);

// A tent filter: a box that reaches `radius` texels each way, twice. `to` may be `from`.
bool field_blur(job *job, const field *from, int radius, field *to);
