// Patterns over the unit square that repeat with it.
#pragma once

#include "kernels/maths.h"
#include "kernels/noise.h"

// A material uses dozens of patterns. Inlining them all would only slow the compiler.
#define PATTERN_FUNCTION static __attribute__((noinline, unused))

typedef struct spot {
    vf u, v;
} spot;

// Fractal noise whose largest features number `across` by `down`. Mostly within -1 to 1.
PATTERN_FUNCTION vf clouds(spot at, int across, int down, int octaves, float gain, uint32_t seed) {
    vf sum = 0.0f;
    float strength = 2.2f;
    for (int octave = 0; octave < octaves; octave++) {
        float shift = 0.37f * (float)(octave + 1) + 0.113f * (float)(seed % 8u);
        sum += strength * noise_tiling(at.u * (float)across + shift, at.v * (float)down + 1.7f * shift,
                                       across, down, seed * 16u + (uint32_t)octave);
        across *= 2;
        down *= 2;
        strength *= gain;
    }
    return sum;
}

LANE_FUNCTION spot warped(spot at, int count, int octaves, float reach, uint32_t seed) {
    spot moved = {at.u + reach * clouds(at, count, count, octaves, 0.5f, seed),
                  at.v + reach * clouds(at, count, count, octaves, 0.5f, seed + 50u)};
    return moved;
}

// Voronoi cells (Worley 1996). Values blend into the neighbours' over the bevel.
typedef struct cell {
    vf facet;  // a plane of the cell's own height and tilt, near -1 to 1
    vf tone;   // random, 0 to 1
    vf hue;    // likewise
    vf edge;   // the distance to the border, in cells
    vf pillow; // 0 on the border and 1 past the bevel, with rounded corners
} cell;

PATTERN_FUNCTION cell cells(spot at, int across, int down, float jitter, vf bevel, uint32_t seed) {
    vf x = at.u * (float)across;
    vf y = at.v * (float)down;
    vf to_x[9], to_y[9];
    vu hashes[9];
    vf nearest = 100.0f, nearest_x = 0.0f, nearest_y = 0.0f;
    for (int i = 0; i < 9; i++) {
        int row_step = i / 3 - 1;
        vf row = floor_f(y) + (float)row_step;
        vi row_index = wrap_cell(row, down);
        vf stagger = hash_unit(hash_cell(0, row_index, seed + 7u));
        vf column = floor_f(x - stagger) + (float)(i % 3 - 1);
        hashes[i] = hash_cell(wrap_cell(column, across), row_index, seed);
        to_x[i] = column + stagger + 0.5f + jitter * (hash_unit(hashes[i]) - 0.5f) - x;
        to_y[i] = row + 0.5f + jitter * (hash_unit(hashes[i] << 12) - 0.5f) - y;
        vf squared = to_x[i] * to_x[i] + to_y[i] * to_y[i];
        nearest_x = choose_f(squared < nearest, to_x[i], nearest_x);
        nearest_y = choose_f(squared < nearest, to_y[i], nearest_y);
        nearest = min_f(squared, nearest);
    }

    vf facet = 0.0f, tone = 0.0f, hue = 0.0f, edge = 1.0f, pillow = 1.0f, total = 0.0f;
    for (int i = 0; i < 9; i++) {
        vf apart_x = to_x[i] - nearest_x;
        vf apart_y = to_y[i] - nearest_y;
        vf apart = sqrt_f(apart_x * apart_x + apart_y * apart_y);
        vf border = (to_x[i] * to_x[i] + to_y[i] * to_y[i] - nearest) / (2.0f * apart + 1e-6f);
        vf near = saturate_f(1.0f - border / bevel);
        vf weight = near * near;
        vu hash = hash_mix(hashes[i]);
        vf tilt = (hash_unit(hash << 8) - 0.5f) * to_x[i] + (hash_unit(hash << 16) - 0.5f) * to_y[i];
        facet += weight * (hash_unit(hash) - 0.5f + 2.0f * tilt);
        tone += weight * hash_unit(hash << 22);
        hue += weight * hash_unit(hashes[i] << 24);
        total += weight;
        edge = choose_f(apart > 0.0f, min_f(edge, border), edge);
        pillow *= choose_f(apart > 0.0f, 1.0f - weight, 1.0f);
    }
    cell result = {facet / total, tone / total, hue / total, edge, pillow};
    return result;
}

// Rises from 0 to 1 over the first `rise` of each whole number, and falls over the rest.
LANE_FUNCTION vf sawtooth(vf phase, float rise) {
    vf part = phase - floor_f(phase);
    return min_f(part / rise, (1.0f - part) / (1.0f - rise));
}
