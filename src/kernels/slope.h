// Steepness from central differences (Zevenbergen and Thorne 1987).
#pragma once

#include "kernels/types.h"

// Buffers: 0 heights with a one-cell apron; 1 rise over run.
typedef struct slope_params {
    int32_t height_stride, slope_stride;
    float cell_x_m, cell_z_m;
} slope_params;
KERNEL_DECLARE(slope);
