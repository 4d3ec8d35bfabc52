// Fits one BC7 line to some of a block's texels: two quantised endpoints and an index a texel.
// The principal axis gives the first indices; least squares and projection then take turns.
#pragma once

#include "kernels/bc7_format.h"
#include "kernels/block_lanes.h"

// One channel of a block, 0 to 255.
typedef vf block_channel[BLOCK_TEXELS];

// Sums over texels. Only products[a][b] with b <= a are used.
typedef struct moments {
    vf count, sums[4], products[4][4];
} moments;

typedef struct line_format {
    int channels, bits;
    bc7_parity parity;
    vi index_bits;
    int rounds;  // with more than one, the fit also minds that the steps are slightly uneven
    bool is_odd; // the parity is not chosen, but 1
} line_format;

typedef struct bc7_line {
    vi codes[2][4]; // with the parity as their lowest bit, if there is one
    vf ends[2][4];  // what the codes decode to
} bc7_line;

LANE_FUNCTION vf last_step(line_format format) {
    return to_float(((vi)1 << format.index_bits) - 1);
}

// A step's share of the second endpoint, in sixty-fourths.
LANE_FUNCTION vf step_weight(vf step, line_format format) {
    return nearest_f(step * (64.0f / last_step(format)));
}

// Members have a bit a texel. With every bit set, the compiler drops the tests.
enum { WHOLE_BLOCK = -1 };

LANE_FUNCTION vmask is_member(vi members, int texel) {
    return (~members & (1 << texel)) == 0;
}

LANE_FUNCTION moments measure_moments(const block_channel *texels, int channels, vi members) {
    moments total = {0};
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vmask member = is_member(members, i);
        total.count += choose_f(member, 1.0f, 0.0f);
        for (int a = 0; a < channels; a++) {
            vf value = choose_f(member, texels[a][i], 0.0f);
            total.sums[a] += value;
            for (int b = 0; b <= a; b++) {
                total.products[a][b] = add_exact_product(total.products[a][b], value, texels[b][i]);
            }
        }
    }
    return total;
}

LANE_FUNCTION void subtract_moments(moments *total, const moments *part, int channels) {
    total->count -= part->count;
    for (int a = 0; a < channels; a++) {
        total->sums[a] -= part->sums[a];
        for (int b = 0; b <= a; b++) {
            total->products[a][b] -= part->products[a][b];
        }
    }
}

// Fills the symmetric matrix of products about the mean, and returns its trace.
LANE_FUNCTION vf find_scatter(const moments *total, int channels, vf (*scatter)[4]) {
    vf share = 1.0f / total->count;
    vf trace = 0.0f;
    for (int a = 0; a < channels; a++) {
        for (int b = 0; b <= a; b++) {
            scatter[a][b] = scatter[b][a] = total->products[a][b] - total->sums[a] * share * total->sums[b];
        }
        trace += scatter[a][a];
    }
    return trace;
}

LANE_FUNCTION vf dot_channels(const vf *a, const vf *b, int channels) {
    vf sum = a[0] * b[0];
    for (int c = 1; c < channels; c++) {
        sum += a[c] * b[c];
    }
    return sum;
}

// The axis is in whole numbers.
LANE_FUNCTION vf dot_texel(const block_channel *texels, int texel, const vf *axis, int channels, vf sum) {
    for (int c = 0; c < channels; c++) {
        sum = add_exact_product(sum, texels[c][texel], axis[c]);
    }
    return sum;
}

// Power iteration from the channel that varies most. The axis is in whole numbers, and this long or 0.
#define AXIS_LENGTH 1024.0f
LANE_FUNCTION void find_axis(const vf (*scatter)[4], int channels, vf *axis) {
    vf largest = scatter[0][0];
    for (int c = 0; c < channels; c++) {
        axis[c] = scatter[0][c];
    }
    for (int row = 1; row < channels; row++) {
        for (int c = 0; c < channels; c++) {
            axis[c] = choose_f(scatter[row][row] > largest, scatter[row][c], axis[c]);
        }
        largest = max_f(largest, scatter[row][row]);
    }
    vf scale = 1.0f / max_f(largest, 1.0f);
    for (int round = 0; round < 2; round++) {
        vf next[4];
        for (int c = 0; c < channels; c++) {
            next[c] = dot_channels(scatter[c], axis, channels) * scale;
        }
        for (int c = 0; c < channels; c++) {
            axis[c] = next[c];
        }
    }
    scale = AXIS_LENGTH / sqrt_f(max_f(dot_channels(axis, axis, channels), 1e-12f));
    for (int c = 0; c < channels; c++) {
        axis[c] = nearest_f(axis[c] * scale);
    }
}

// Spreads the steps evenly between the outermost members along the axis. Returns where they coincide.
LANE_FUNCTION vmask step_along_axis(const block_channel *texels, vi members, const vf *axis,
                                    line_format format, vf *steps) {
    vf low = 1e30f, high = -1e30f;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        steps[i] = dot_texel(texels, i, axis, format.channels, -0.0f);
        low = choose_f(is_member(members, i), min_f(steps[i], low), low);
        high = choose_f(is_member(members, i), max_f(steps[i], high), high);
    }
    vf scale = last_step(format) / max_f(high - low, 1e-6f);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        steps[i] = nearest_f((steps[i] - low) * scale);
    }
    return low == high;
}

// The endpoints of least squared error, given each member's step.
LANE_FUNCTION void solve_ends(const block_channel *texels, vi members, const moments *total, const vf *steps,
                              line_format format, vf (*ends)[4]) {
    vf sum = 0.0f, squares = 0.0f, crossed[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf step = choose_f(is_member(members, i), steps[i], 0.0f);
        step = format.rounds > 1 ? step_weight(step, format) : step;
        sum += step;
        squares = add_exact_product(squares, step, step);
        for (int c = 0; c < format.channels; c++) {
            crossed[c] = add_exact_product(crossed[c], step, texels[c][i]);
        }
    }
    vf share = 1.0f / total->count;
    vf spread = squares * total->count - sum * sum; // a whole number, and exact
    vf scale = 1.0f / max_f(spread, 1.0f);
    for (int c = 0; c < format.channels; c++) {
        vf slope = (crossed[c] * total->count - sum * total->sums[c]) * scale;
        vf start = (total->sums[c] - slope * sum) * share;
        ends[0][c] = clamp_f(start, 0.0f, 255.0f);
        ends[1][c] =
            clamp_f(start + slope * (format.rounds > 1 ? (vf)64.0f : last_step(format)), 0.0f, 255.0f);
    }
}

// `stakes` weigh the channels' errors in the choice of parity.
LANE_FUNCTION void quantise_ends(const vf (*ends)[4], const vf *stakes, line_format format, bc7_line *line) {
    int bits = format.bits + (format.parity != PARITY_NONE);
    float scale = (float)((1 << bits) - 1) / 255.0f;
    vi odd_codes[2][4];
    vf odd_gain[2] = {0.0f, 0.0f};
    for (int end = 0; end < 2; end++) {
        for (int c = 0; c < format.channels; c++) {
            vf exact = ends[end][c] * scale;
            if (format.parity == PARITY_NONE) {
                line->codes[end][c] = nearest_i(exact);
                continue;
            }
            vi even = min_i(to_int(exact + 1.0f), (1 << bits) - 1) & ~1;
            vi odd = to_int(exact) | 1;
            vf even_error = to_float(even) - exact, odd_error = to_float(odd) - exact;
            odd_gain[end] += stakes[c] * (even_error * even_error - odd_error * odd_error);
            line->codes[end][c] = even;
            odd_codes[end][c] = odd;
        }
    }
    for (int end = 0; end < 2; end++) {
        vf gain = format.parity == PARITY_A_SUBSET ? odd_gain[0] + odd_gain[1] : odd_gain[end];
        vmask take_odd = format.is_odd ? EVERY_LANE : gain > 0.0f;
        for (int c = 0; c < format.channels; c++) {
            if (format.parity != PARITY_NONE) {
                line->codes[end][c] = choose_i(take_odd, odd_codes[end][c], line->codes[end][c]);
            }
            line->ends[end][c] = to_float(BC7_EXPAND(line->codes[end][c], bits));
        }
    }
}

// A line's first step can reach colours between the codes: start at the nearest code and aim past
// the colour. With 7 bits and 2-bit indices, that hits every byte exactly. For formats with no parity.
LANE_FUNCTION void aim_first_step(const vf *colour, vmask wanted, line_format format, bc7_line *line) {
    int top = (1 << format.bits) - 1;
    float scale = (float)top / 255.0f;
    for (int c = 0; c < format.channels; c++) {
        vi codes[2] = {nearest_i(colour[c] * scale)};
        vf miss = colour[c] - to_float(BC7_EXPAND(codes[0], format.bits));
        codes[1] = clamp_i(codes[0] + nearest_i(miss * (scale * last_step(format))), 0, top);
        for (int end = 0; end < 2; end++) {
            line->codes[end][c] = choose_i(wanted, codes[end], line->codes[end][c]);
            line->ends[end][c] = to_float(BC7_EXPAND(line->codes[end][c], format.bits));
        }
    }
}

LANE_FUNCTION void step_along_line(const block_channel *texels, const bc7_line *line, line_format format,
                                   vf *steps) {
    vf last = last_step(format);
    vf axis[4];
    for (int c = 0; c < format.channels; c++) {
        axis[c] = line->ends[1][c] - line->ends[0][c];
    }
    vf scale = last / max_f(dot_channels(axis, axis, format.channels), 1.0f);
    vf start = dot_channels(line->ends[0], axis, format.channels);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf place = clamp_f(dot_texel(texels, i, axis, format.channels, -start) * scale, 0.0f, last);
        if (format.rounds > 1) {
            vf below = nearest_f(place - 0.5f);
            vf twice_midway = step_weight(below, format) + step_weight(below + 1.0f, format);
            steps[i] = choose_f(place * (128.0f / last) > twice_midway, below + 1.0f, below);
        } else {
            steps[i] = nearest_f(place);
        }
    }
}

// Only the members' steps mean anything. Channels that are equal throughout come out equal.
LANE_FUNCTION void fit_line(const block_channel *texels, vi members, const moments *total, const vf *stakes,
                            line_format format, bc7_line *line, vf *steps) {
    vf axis[4] = {1.0f, 0.0f, 0.0f, 0.0f};
    if (format.channels > 1) {
        vf scatter[4][4];
        find_scatter(total, format.channels, scatter);
        find_axis(scatter, format.channels, axis);
    }
    vmask is_point = step_along_axis(texels, members, axis, format, steps);
    for (int round = 0; round < format.rounds; round++) {
        vf ends[2][4];
        solve_ends(texels, members, total, steps, format, ends);
        quantise_ends(ends, stakes, format, line);
        if (format.parity == PARITY_NONE) {
            aim_first_step(ends[0], is_point, format, line);
        }
        step_along_line(texels, line, format, steps);
    }
}

// Exactly what a GPU will decode, at a step_weight. The small addition makes halves round up.
LANE_FUNCTION vf decode_weight(vf first_end, vf second_end, vf weight) {
    return add_exact_product(first_end + ROUNDER, (second_end - first_end) * (1.0f / 64) + 0x1p-13f, weight) -
           ROUNDER;
}
