// Points, directions and colours, with C's operators. Only exactly rounded arithmetic is used.
#pragma once

typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float3 __attribute__((ext_vector_type(3)));
typedef float float4 __attribute__((ext_vector_type(4)));

#define UP ((float3){0.0f, 1.0f, 0.0f})

static inline float3 load3(const float *from) {
    return (float3){from[0], from[1], from[2]};
}

static inline void store3(float *to, float3 value) {
    to[0] = value.x;
    to[1] = value.y;
    to[2] = value.z;
}

static inline float dot3(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline float3 cross3(float3 a, float3 b) {
    return a.yzx * b.zxy - a.zxy * b.yzx;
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
    return (float3){saturate(value.x), saturate(value.y), saturate(value.z)};
}
