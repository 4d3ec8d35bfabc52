// Passes over a plane of stored heights.
#pragma once

#include "terrain/plane.h"

typedef struct value_summary {
    float lowest, highest;
    uint64_t void_count;
} value_summary;

// Turns `void_value` into NaN, and every other value into value * factor + offset.
typedef struct value_change {
    float void_value;
    double factor, offset;
} value_change;

// `change` may be NULL. The summary is of the values after it.
bool heights_summarise(job *job, plane *values, const value_change *change, value_summary *summary);

// A fill value that no tag names, such as the zeros around a reprojected map; NaN if there is none.
bool heights_find_void_value(job *job, const plane *values, const value_summary *summary, float *void_value);

// Smooths the terraces of whole numbers, moving no value by more than half a step.
bool heights_smooth_terraces(job *job, plane *values);
