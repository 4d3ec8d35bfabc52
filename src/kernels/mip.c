#include "kernels/mip.h"

#include "kernels/kernel.h"
#include "kernels/srgb.h"

// What an invisible texel's colour counts for: nothing, unless there is no other.
#define INVISIBLE 1e-6f

LANE_FUNCTION int tap_count(int from_size) {
    return from_size == 1 ? 1 : 2 + from_size % 2;
}

// The share of texel `at` that texel `2 * at + tap` of the larger level covers.
LANE_FUNCTION vf tap_weight(vi at, int tap, int from_size, int size) {
    if (tap_count(from_size) < 3) {
        return 1.0f / (float)tap_count(from_size);
    }
    return to_float(tap == 0 ? size - at : tap == 1 ? (vi)size : at + 1) / (float)from_size;
}

// Normals that cancel out become the one that points straight up.
LANE_FUNCTION void renormalise(vf *channels) {
    vf squared = 0.0f;
    for (int c = 0; c < 3; c++) {
        channels[c] -= 0.5f;
        squared += channels[c] * channels[c];
    }
    vf scale = 0.5f / sqrt_f(max_f(squared, 1e-4f));
    for (int c = 0; c < 3; c++) {
        channels[c] = choose_f(squared > 1e-4f, channels[c] * scale + 0.5f, c == 2 ? 1.0f : 0.5f);
    }
}

KERNEL(mip) {
    int row = p->first_y + y;
    if (x >= p->width) {
        return;
    }
    vi column = min_i(x + lane_index(), p->width - 1);
    vf channels[4] = {0.0f, 0.0f, 0.0f, 0.0f}, colour_total = 0.0f;
    for (int down = 0; down < tap_count(p->from_height); down++) {
        GLOBAL const int32_t *from = BUFFER(const int32_t, 0) + (2 * y + down) * p->from_width;
        vf row_weight = tap_weight(row, down, p->from_height, p->height);
        for (int across = 0; across < tap_count(p->from_width); across++) {
            vi texel = gather_i32(from, 2 * column + across);
            vf weight = row_weight * tap_weight(column, across, p->from_width, p->width);
            vf alpha = to_float(texel >> 24 & 255) * (1.0f / 255);
            channels[3] += alpha * weight;
            if (p->is_colour) {
                weight *= choose_f(alpha > 0.0f, 1.0f, INVISIBLE);
            }
            colour_total += weight;
            for (int c = 0; c < 3; c++) {
                vf value = to_float(texel >> (8 * c) & 255) * (1.0f / 255);
                channels[c] += (p->is_colour ? srgb_to_linear(value) : value) * weight;
            }
        }
    }
    for (int c = 0; c < 3 && p->is_colour; c++) {
        channels[c] = linear_to_srgb(channels[c] / colour_total);
    }
    if (p->is_normal) {
        renormalise(channels);
    }

    // Halves go to even, so that a chain of mips does not drift brighter.
    vu texel = 0;
    for (int c = 0; c < 4; c++) {
        texel |= (vu)to_int(round_f(saturate_f(channels[c]) * 255.0f)) << (8 * c);
    }
    scatter_u32(BUFFER(uint32_t, 1) + y * p->width, column, texel);
}
