// Makes the next mip of an RGBA picture with a box filter. An odd side is covered exactly, by
// three weighted texels instead of two.
#pragma once

#include "kernels/types.h"

// Buffers: 0 the larger level, from row 2 * first_y; 1 the smaller, from row first_y. Neither is padded.
typedef struct mip_params {
    int32_t from_width, from_height;
    int32_t width, height;
    int32_t first_y; // the launch's first row of the smaller level
    int32_t is_colour, is_normal;
} mip_params;
KERNEL_DECLARE(mip);
