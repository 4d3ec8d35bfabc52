// Resizes tiling pictures with a Catmull-Rom filter that wraps at the edges.
#pragma once

#include "formats/image.h"
#include "materials/field.h"

// A stretch of one axis, where the picture runs from 0 to 1 and then repeats.
typedef struct span {
    double start, length;
} span;

typedef struct framing {
    span x, y;
    int size; // of the square result
} framing;

static inline framing whole_picture(int size) {
    return (framing){{0, 1}, {0, 1}, size};
}

// Colours are filtered in linear light and come out as sRGB. Floats are taken to be linear already.
typedef enum resample_content { RESAMPLE_DATA, RESAMPLE_COLOUR } resample_content;

// The result is finite. A picture that needs no resizing keeps its exact values.
bool resample_image(job *job, const image *from, int channel, resample_content content, framing framing,
                    field *to);

// `to` may be `from`.
bool resample_field(job *job, const field *from, int size, field *to);

// In place, over `count` values rounded up to KERNEL_ROW_MULTIPLE.
void srgb_to_linear_all(float *values, int count);
