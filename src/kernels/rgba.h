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

LANE_FUNCTION vi corner_index(const bilinear *at, int corner) {
    return (corner / 2 ? at->bottom : at->top) + (corner % 2 ? at->right : at->left);
}

// Four channels of 0 to 1, from the four texels in reading order.
LANE_FUNCTION void rgba_mix(const vu *corners, const bilinear *at, vf *channels) {
    for (int channel = 0; channel < 4; channel++) {
        vf top = mix_f(rgba_channel(corners[0], channel), rgba_channel(corners[1], channel), at->across);
        vf bottom = mix_f(rgba_channel(corners[2], channel), rgba_channel(corners[3], channel), at->across);
        channels[channel] = mix_f(top, bottom, at->down) * (1.0f / 255);
    }
}

LANE_FUNCTION void rgba_filter(GLOBAL const uint32_t *texels, const bilinear *at, vf *channels) {
    vu corners[4];
    for (int corner = 0; corner < 4; corner++) {
        corners[corner] = gather_u32(texels, corner_index(at, corner));
    }
    rgba_mix(corners, at, channels);
}

// Eight channels, from texels of two words.
LANE_FUNCTION void rgba_filter_pairs(GLOBAL const uint32_t *texels, const bilinear *at, vf *channels) {
    vu corners[2][4];
    for (int corner = 0; corner < 4; corner++) {
        gather_pairs(texels, corner_index(at, corner), &corners[0][corner], &corners[1][corner]);
    }
    rgba_mix(corners[0], at, channels);
    rgba_mix(corners[1], at, channels + 4);
}
