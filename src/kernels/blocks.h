// Block encoders, one 4x4 block a lane. Launch them through kernels/run/block_codec.h.
#pragma once

#include "kernels/types.h"

enum {
    BLOCK_SIDE = 4,
    BLOCK_TEXELS = 16,
    BC4_BYTES = 8,
    BC7_BYTES = 16,
    BC4_MAX_STARTS = 12,
    // A launch counts blocks in reading order, this many to its row, so no picture needs padding.
    BLOCKS_A_LAUNCH_ROW = 64,
};

// The texels to encode. Blocks that hang over the edge repeat the last column and row.
typedef struct block_source {
    int32_t width, height;
    int32_t stride; // texels from row to row
    int32_t first;  // where the top left texel lies in the buffer, in texels
} block_source;

// Buffers: 0 RGBA texels; 1 blocks in reading order.
typedef struct bc7_params {
    block_source source;
    int32_t thorough; // not 0: search longer
} bc7_params;
typedef bc7_params bc7_fast_params;
KERNEL_DECLARE(bc7_fast);
KERNEL_DECLARE(bc7);

// The same buffers. A BC5 block is two BC4 blocks, so one kernel writes both formats.
typedef struct bc4_params {
    block_source source;
    int32_t first_channel, channel_count;
    int32_t starts; // of the search, up to BC4_MAX_STARTS; 0 takes the extremes as they are
} bc4_params;
KERNEL_DECLARE(bc4);
