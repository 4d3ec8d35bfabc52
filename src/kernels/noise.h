// Hashes and gradient noise (after Perlin 2002) that are the same on every target.
#pragma once

#include "kernels/lanes.h"

LANE_FUNCTION vu hash_mix(vu value) {
    value = (value ^ (value >> 15)) * 0xa54ff53bu;
    value = (value ^ (value >> 14)) * 0x9b05688du;
    return value ^ (value >> 16);
}

// 32 random bits for a lattice point.
LANE_FUNCTION vu hash_cell(vi x, vi y, uint32_t seed) {
    return hash_mix((vu)x * 0x6a09e667u + (vu)y * 0xbb67ae85u + seed * 0x3c6ef373u);
}

// From 0 up to, but not including, 1.
LANE_FUNCTION vf hash_unit(vu hash) {
    return to_float((vi)(hash >> 8)) * 0x1p-24f;
}

LANE_FUNCTION vf noise_corner(vi x, vi y, uint32_t seed, vf dx, vf dy) {
    vu hash = hash_cell(x, y, seed);
    return to_float((vi)hash) * dx + to_float((vi)(hash << 16)) * dy;
}

LANE_FUNCTION vf noise_fade(vf t) {
    return t * t * t * (10.0f + t * (6.0f * t - 15.0f));
}

// Noise inside the cell whose corners have these lattice coordinates.
LANE_FUNCTION vf noise_in_cell(vi x0, vi x1, vi y0, vi y1, vf dx, vf dy, uint32_t seed) {
    vf u = noise_fade(dx);
    vf v = noise_fade(dy);
    vf top = mix_f(noise_corner(x0, y0, seed, dx, dy), noise_corner(x1, y0, seed, dx - 1.0f, dy), u);
    vf bottom =
        mix_f(noise_corner(x0, y1, seed, dx, dy - 1.0f), noise_corner(x1, y1, seed, dx - 1.0f, dy - 1.0f), u);
    return mix_f(top, bottom, v) * 0x1p-31f;
}

// From -1 to 1, with a standard deviation near 0.18 and features about one unit wide.
// Coordinates stay within 2^30.
LANE_FUNCTION vf noise_at(vf x, vf y, uint32_t seed) {
    vi x0 = to_int(floor_f(x));
    vi y0 = to_int(floor_f(y));
    return noise_in_cell(x0, x0 + 1, y0, y0 + 1, x - floor_f(x), y - floor_f(y), seed);
}

// `cell` modulo `period`, for whole numbers below 2^22.
LANE_FUNCTION vi wrap_cell(vf cell, int period) {
    return to_int(cell - floor_f((cell + 0.5f) * (1.0f / (float)period)) * (float)period);
}

// The same kind of noise, repeating every `period_x` and `period_y` units.
LANE_FUNCTION vf noise_tiling(vf x, vf y, int period_x, int period_y, uint32_t seed) {
    vf left = floor_f(x);
    vf top = floor_f(y);
    return noise_in_cell(wrap_cell(left, period_x), wrap_cell(left + 1.0f, period_x),
                         wrap_cell(top, period_y), wrap_cell(top + 1.0f, period_y), x - left, y - top, seed);
}

// Each octave is finer than the last, and turned so that no grid shows.
LANE_FUNCTION void next_octave(vf *x, vf *y) {
    vf turned = 1.84f * *x + 1.38f * *y + 0.37f;
    *y = 1.84f * *y - 1.38f * *x + 0.71f;
    *x = turned;
}

// Octaves of noise, each `gain` times as strong as the last.
LANE_FUNCTION vf noise_fractal(vf x, vf y, int octaves, float gain, uint32_t seed) {
    vf sum = 0.0f;
    float strength = 1.0f;
    for (int octave = 0; octave < octaves; octave++) {
        sum += noise_at(x, y, seed + (uint32_t)octave * 101u) * strength;
        next_octave(&x, &y);
        strength *= gain;
    }
    return sum;
}
