// Points, directions and colours, with C's operators. Only exactly rounded arithmetic is used.
#pragma once

#include "base/basics.h"

typedef VECTOR(float, 2) float2;
typedef VECTOR(float, 4) float3; // the last lane means nothing
typedef VECTOR(float, 4) float4;

#define UP ((float3){0.0f, 1.0f, 0.0f})
#define WHITE ((float3){1.0f, 1.0f, 1.0f})

static inline float3 load3(const float *from) {
    return (float3){from[0], from[1], from[2]};
}

static inline void store3(float *to, float3 value) {
    to[0] = value[X];
    to[1] = value[Y];
    to[2] = value[Z];
}

static inline float dot3(float3 a, float3 b) {
    return a[X] * b[X] + a[Y] * b[Y] + a[Z] * b[Z];
}

// Each lane takes the next one's value.
static inline float3 rotate3(float3 a) {
    return (float3){a[Y], a[Z], a[X]};
}

static inline float3 min3(float3 a, float3 b) {
    return (float3){MIN(a[X], b[X]), MIN(a[Y], b[Y]), MIN(a[Z], b[Z])};
}

static inline float3 max3(float3 a, float3 b) {
    return (float3){MAX(a[X], b[X]), MAX(a[Y], b[Y]), MAX(a[Z], b[Z])};
}

static inline float3 cross3(float3 a, float3 b) {
    return (float3){a[Y] * b[Z] - a[Z] * b[Y], a[Z] * b[X] - a[X] * b[Z], a[X] * b[Y] - a[Y] * b[X]};
}

static inline float length3(float3 a) {
    return __builtin_sqrtf(dot3(a, a));
}

// What has no direction points up.
static inline float3 unit3(float3 a) {
    float length = length3(a);
    return length > 1e-18f && length < 1e18f ? a / length : UP;
}

static inline float3 mix3(float3 a, float3 b, float share_of_b) {
    return a + (b - a) * share_of_b;
}

// A NaN becomes 0.
static inline float saturate(float value) {
    return value > 0.0f ? (value < 1.0f ? value : 1.0f) : 0.0f;
}

static inline float3 saturate3(float3 value) {
    return (float3){saturate(value[X]), saturate(value[Y]), saturate(value[Z])};
}
