#include "kernels/interpolate.h"

#include "kernels/kernel.h"

enum { HIGH_FRACTION_BITS = POSITION_FRACTION_BITS - POSITION_LOW_BITS };

// The high part of a result's position.
#define POSITION(n) \
    (p->start.high + (n) * p->step.high + ((p->start.low + (n) * p->step.low) >> POSITION_LOW_BITS))

LANE_FUNCTION vf fraction_of(vi position) {
    return to_float(position & ((1 << HIGH_FRACTION_BITS) - 1)) * (1.0f / (1 << HIGH_FRACTION_BITS));
}

// Between b and c. Working in differences from b keeps level ground exactly level.
LANE_FUNCTION vf cubic(int kind, vf a, vf b, vf c, vf d, vf t) {
    vf u = 1.0f - t;
    if (kind == CUBIC_SMOOTH) {
        vf of_c = 1.0f + 3.0f * t * (1.0f + t * u);
        return b + ((a - b) * (u * u * u) + (c - b) * of_c + (d - b) * (t * t * t)) * (1.0f / 6);
    }
    vf of_c = 1.0f + t * (4.0f - 3.0f * t);
    vf value = b + ((c - b) * of_c - (a - b) * (u * u) - (d - b) * (t * u)) * (0.5f * t);
    // A true summit bends at both b and c, and the foot of a wall at only one.
    vf room = 0.25f * min_f(abs_f((a - b) + (c - b)), abs_f((b - c) + (d - c)));
    return clamp_f(value, min_f(b, c) - room, max_f(b, c) + room);
}

// A gather for indices that rise from 0 and stay below LANES: one load and one shuffle.
LANE_FUNCTION vf gather_near(GLOBAL const float *base, vi index) {
    vf window = load_f32(base);
#if LANES == 8
    return __builtin_ia32_permvarsf256(window, index); // clang does not find this one by itself
#else
    vf value = 0.0f;
    for (int lane = 0; lane < LANES; lane++) {
        LANE(value, lane) = LANE(window, LANE(index, lane));
    }
    return value;
#endif
}

KERNEL(interpolate_across) {
    vi position = POSITION(x + lane_index());
    int first = POSITION(x) >> HIGH_FRACTION_BITS;
    int last = POSITION(x + LANES - 1) >> HIGH_FRACTION_BITS;
    vi index = (position >> HIGH_FRACTION_BITS) - first;
    vf fraction = fraction_of(position);
#pragma nounroll
    for (int row = y * ROWS_ACROSS_AT_ONCE; row < (y + 1) * ROWS_ACROSS_AT_ONCE && row < p->row_count;
         row++) {
        GLOBAL const float *samples =
            BUFFER(const float, 0) + p->sample_first + row * p->sample_stride + first;
        vf taps[4];
        if (last - first < LANES) {
            for (int tap = 0; tap < 4; tap++) {
                taps[tap] = gather_near(samples + tap, index);
            }
        } else {
            for (int tap = 0; tap < 4; tap++) {
                taps[tap] = gather_f32(samples + tap, index);
            }
        }
        store_f32(BUFFER(float, 1) + p->result_first + row * p->result_stride + x,
                  cubic(p->kind, taps[0], taps[1], taps[2], taps[3], fraction));
    }
}

KERNEL(interpolate_down) {
    int position = POSITION(y);
    int stride = p->sample_stride;
    GLOBAL const float *samples =
        BUFFER(const float, 0) + p->sample_first + (position >> HIGH_FRACTION_BITS) * stride + x;
    vf value = cubic(p->kind, load_f32(samples), load_f32(samples + stride), load_f32(samples + 2 * stride),
                     load_f32(samples + 3 * stride), fraction_of(position));
    GLOBAL float *result = BUFFER(float, 1) + p->result_first + y * p->result_stride + x;
    store_f32(result, p->keeps_larger ? max_f(value, load_f32(result)) : value);
}
