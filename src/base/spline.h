// The Catmull-Rom spline in floats, which is the shape of the ground between its samples.
// world/land.h has it in integers, for edits.
#pragma once

#include "base/float3.h"

// Of four samples in a row, at a share `t` of the way from the second to the third.
static inline float4 spline_weights(float t) {
    float before = -0.5f * t * (1 - t) * (1 - t);
    float after = -0.5f * t * t * (1 - t);
    float next = t * (0.5f + t * (2 - 1.5f * t));
    return (float4){before, 1 - before - next - after, next, after};
}

// `second` points to the second sample. Differences from it are mixed, so that rounding does not roughen
// high ground.
static inline float spline_mix(float4 weights, const float *second, int stride) {
    float base = *second;
    return base + (weights[0] * (second[-stride] - base) + weights[2] * (second[stride] - base) +
                   weights[3] * (second[2 * stride] - base));
}
