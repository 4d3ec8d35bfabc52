// Cubic interpolation of a grid of floats, one axis at a time.
#pragma once

#include "kernels/types.h"

typedef enum cubic_kind {
    // Catmull-Rom, which passes through the samples. It overshoots them only at rounded summits
    // and hollows, so that flat ground beside a sheer wall does not ring.
    CUBIC_SHARP,
    CUBIC_SMOOTH, // the B-spline, which hides the grid better and passes only near the samples
} cubic_kind;

// Positions count 2^-32 of a sample. Integers make them the same wherever a tile begins; they are
// split because lanes hold only 32 bits. A launch may span up to 32768 samples.
enum { POSITION_FRACTION_BITS = 32, POSITION_LOW_BITS = 16 };

// Rows share their positions, which take as long to find as to use.
enum { ROWS_ACROSS_AT_ONCE = 8 };

typedef struct split_position {
    int32_t high, low;
} split_position;

// Buffers: 0 samples; 1 results. Result n lies at start + n * step along the axis, counted from
// the second sample. Rows of samples are read up to KERNEL_ROW_MULTIPLE past the last one needed.
typedef struct interpolate_params {
    int32_t sample_first, sample_stride;
    int32_t result_first, result_stride;
    split_position start, step;
    int32_t kind;         // a cubic_kind
    int32_t row_count;    // going across only: a launch's row is ROWS_ACROSS_AT_ONCE of these
    int32_t keeps_larger; // going down only: a result replaces what is there only if it is larger
} interpolate_params;

typedef interpolate_params interpolate_across_params;
typedef interpolate_params interpolate_down_params;
KERNEL_DECLARE(interpolate_across);
KERNEL_DECLARE(interpolate_down);
