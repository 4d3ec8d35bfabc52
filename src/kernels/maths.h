// Functions that libm would round differently on each target, built from exact operations.
// The series are plain Taylor series on a reduced range, good to about a part in a million.
#pragma once

#include "kernels/lanes.h"

#define PI_F 3.14159265f
#define DEGREES_PER_RADIAN 57.2957795f

// 0 below 0, 1 above 1, and an S-curve between.
LANE_FUNCTION vf smooth_f(vf t) {
    t = saturate_f(t);
    return t * t * (3.0f - 2.0f * t);
}

LANE_FUNCTION vf smoothstep_f(vf zero_at, vf one_at, vf value) {
    return smooth_f((value - zero_at) / (one_at - zero_at));
}

// The angle of (x, y) in radians, from -pi to pi; 0 at the origin.
LANE_FUNCTION vf atan2_f(vf y, vf x) {
    vf small = min_f(abs_f(x), abs_f(y));
    vf large = max_f(max_f(abs_f(x), abs_f(y)), 1e-30f);
    // Past 22.5 degrees, measure from 45 instead.
    vmask upper = small > large * 0.41421356f;
    vf t = choose_f(upper, small - large, small) / choose_f(upper, small + large, large);
    vf s = t * t;
    vf tail = 1.0f / 7 - s * (1.0f / 9 - s * (1.0f / 11 - s * (1.0f / 13)));
    vf angle = t * (1.0f - s * (1.0f / 3 - s * (1.0f / 5 - s * tail))) + choose_f(upper, PI_F / 4, 0.0f);
    angle = choose_f(abs_f(y) > abs_f(x), PI_F / 2 - angle, angle);
    angle = choose_f(x < 0.0f, PI_F - angle, angle);
    return choose_f(y < 0.0f, -angle, angle);
}

// For a positive, normal value.
LANE_FUNCTION vf log2_f(vf value) {
    const int32_t root_half_bits = 0x3f3504f3;
    vi exponent = (float_bits(value) - root_half_bits) >> 23;
    vf mantissa = bits_float(float_bits(value) - exponent * (1 << 23));
    vf t = (mantissa - 1.0f) / (mantissa + 1.0f);
    vf s = t * t;
    return to_float(exponent) + t * 2.88539008f * (1.0f + s * (1.0f / 3 + s * (1.0f / 5 + s * (1.0f / 7))));
}

LANE_FUNCTION vf exp2_f(vf power) {
    power = clamp_f(power, -126.0f, 126.0f);
    vf whole = round_f(power);
    vf t = (power - whole) * 0.693147181f;
    vf tail = 1.0f / 24 + t * (1.0f / 120 + t * (1.0f / 720));
    return (1.0f + t * (1.0f + t * (0.5f + t * (1.0f / 6 + t * tail)))) *
           bits_float((to_int(whole) + 127) << 23);
}

// A base of zero or less counts as the smallest float.
LANE_FUNCTION vf pow_f(vf base, vf power) {
    return exp2_f(log2_f(max_f(base, 1.2e-38f)) * power);
}

// The sine of an angle in whole turns.
LANE_FUNCTION vf sin_turns_f(vf turns) {
    vf part = turns - round_f(turns);
    part = choose_f(abs_f(part) > 0.25f, choose_f(part < 0.0f, -0.5f, 0.5f) - part, part);
    vf t = part * (2.0f * PI_F);
    vf s = t * t;
    vf tail = 1.0f / 5040 - s * (1.0f / 362880 - s * (1.0f / 39916800));
    return t * (1.0f - s * (1.0f / 6 - s * (1.0f / 120 - s * tail)));
}

LANE_FUNCTION vf cos_turns_f(vf turns) {
    return sin_turns_f(turns + 0.25f);
}
