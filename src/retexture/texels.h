// RGBA texels on the CPU, as a GPU would filter them.
#pragma once

#include "base/basics.h"

typedef uint8_t texel_bytes __attribute__((ext_vector_type(4), aligned(1)));
typedef float texel_channels __attribute__((ext_vector_type(4)));

static inline texel_channels texel_along(const texel_bytes *row, float x) {
    float east = x - __builtin_floorf(x);
    texel_channels west = __builtin_convertvector(row[(int)x], texel_channels);
    return west + (__builtin_convertvector(row[(int)x + (east > 0)], texel_channels) - west) * east;
}

// Texels' centres lie on whole numbers, and (x, y) must lie among them. Channels run to 255.
static inline texel_channels texel_between(const texel_bytes *texels, int stride, float x, float y) {
    float south = y - __builtin_floorf(y);
    texel_channels north = texel_along(texels + (int)y * stride, x);
    return north + (texel_along(texels + ((int)y + (south > 0)) * stride, x) - north) * south;
}
