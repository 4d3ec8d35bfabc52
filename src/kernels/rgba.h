// Texels of four bytes, with red lowest.
#pragma once

#include "kernels/lanes.h"

// From 0 to 255.
LANE_FUNCTION vf rgba_channel(vu texel, int channel) {
    return to_float((vi)((texel >> (8 * channel)) & 255u));
}

// From four channels of 0 to 1.
LANE_FUNCTION vu rgba_pack(const vf *channels) {
    vu texel = 0;
    for (int channel = 0; channel < 4; channel++) {
        texel |= (vu)to_int(saturate_f(channels[channel]) * 255.0f + 0.5f) << (8 * channel);
    }
    return texel;
}

// The four texels around a point, and how far it is from the first to the last.
typedef struct bilinear {
    vi left, right, top, bottom; // offsets, which add up to an index
    vf across, down;
} bilinear;

// Four channels of 0 to 1.
LANE_FUNCTION void rgba_filter(GLOBAL const uint32_t *texels, const bilinear *at, vf *channels) {
    vu top_left = gather_u32(texels, at->top + at->left);
    vu top_right = gather_u32(texels, at->top + at->right);
    vu bottom_left = gather_u32(texels, at->bottom + at->left);
    vu bottom_right = gather_u32(texels, at->bottom + at->right);
    for (int channel = 0; channel < 4; channel++) {
        vf top = mix_f(rgba_channel(top_left, channel), rgba_channel(top_right, channel), at->across);
        vf bottom =
            mix_f(rgba_channel(bottom_left, channel), rgba_channel(bottom_right, channel), at->across);
        channels[channel] = mix_f(top, bottom, at->down) * (1.0f / 255);
    }
}
