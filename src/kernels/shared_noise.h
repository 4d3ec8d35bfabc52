// Fractal noise like noise_fractal's, for many seeds at one point. The lattice is found once, and each seed
// then costs a multiplication and a dot product a corner.
#pragma once

#include "kernels/noise.h"

enum { SHARED_OCTAVES = 3, SHARED_CORNERS = 4 * SHARED_OCTAVES };
#define SHARED_GAIN 0.65f
#define SHARED_UNIT 16384.0f

typedef struct noise_lattice {
    vu hashes[SHARED_CORNERS];
    vu offsets[SHARED_CORNERS]; // from the corner, times its share: x and y in 16 bits each, of SHARED_UNIT
} noise_lattice;

LANE_FUNCTION void find_lattice(vf x, vf y, noise_lattice *lattice) {
    float strength = SHARED_UNIT;
#pragma GCC unroll 3
    for (int octave = 0; octave < SHARED_OCTAVES; octave++) {
        vf dx = x - floor_f(x), dy = y - floor_f(y);
        vf across = noise_fade(dx), down = noise_fade(dy) * strength;
        for (int corner = 0; corner < 4; corner++) {
            int right = corner % 2, below = corner / 2;
            vf share = (right ? across : 1.0f - across) * (below ? down : strength - down);
            vu east = (vu)to_int(share * (dx - (float)right)),
               south = (vu)to_int(share * (dy - (float)below));
            lattice->offsets[4 * octave + corner] = east + (south << 16);
            lattice->hashes[4 * octave + corner] =
                hash_cell(to_int(floor_f(x)) + right, to_int(floor_f(y)) + below, (uint32_t)octave);
        }
        next_octave(&x, &y);
        strength *= SHARED_GAIN;
    }
}

// Different odd multipliers turn the same hashes into unrelated gradients.
LANE_FUNCTION vf noise_on_lattice(const noise_lattice *lattice, uint32_t seed) {
    uint32_t multiplier = (2 * seed + 1) * 0x9b05688du;
    multiplier = (multiplier ^ (multiplier >> 15 & ~1u)) * 0xa54ff53bu;
    vi sum = 0;
    for (int corner = 0; corner < SHARED_CORNERS; corner++) {
        sum += dot_halves(lattice->hashes[corner] * multiplier, lattice->offsets[corner]);
    }
    return to_float(sum) * (0x1p-15f / SHARED_UNIT);
}
