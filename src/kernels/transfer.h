// Between sRGB and linear light.
#pragma once

#include "kernels/types.h"

// Buffers: 0 one row of floats, changed in place and clamped to 0 to 1.
typedef struct transfer_params {
    int32_t to_linear;
} transfer_params;
KERNEL_DECLARE(transfer);
