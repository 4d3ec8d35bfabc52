// Moves a launch's blocks between memory and lanes.
#pragma once

#include "kernels/blocks.h"
#include "kernels/rgba.h"

// UNZIP takes every other value of two vectors laid end to end, and ZIP undoes it.
// clang-format off
#if LANES == 1
#define UNZIP(a, b, odd) ((odd) ? (b) : (a))
#define ZIP(a, b, later) ((later) ? (b) : (a))
#else
#define EACH_OF_4(f, n, i) f(n, i), f(n, (i) + 1), f(n, (i) + 2), f(n, (i) + 3)
#if LANES == 4
#define EACH_LANE(f, n) EACH_OF_4(f, n, 0)
#elif LANES == 8
#define EACH_LANE(f, n) EACH_OF_4(f, n, 0), EACH_OF_4(f, n, 4)
#else
#define EACH_LANE(f, n) EACH_OF_4(f, n, 0), EACH_OF_4(f, n, 4), EACH_OF_4(f, n, 8), EACH_OF_4(f, n, 12)
#endif
#define UNZIP_FROM(odd, lane) (2 * (lane) + (odd))
#define ZIP_FROM(later, lane) ((lane) % 2 * LANES + ((lane) + (later) * LANES) / 2)
#define UNZIP(a, b, odd) __builtin_shufflevector(a, b, EACH_LANE(UNZIP_FROM, odd))
#define ZIP(a, b, later) __builtin_shufflevector(a, b, EACH_LANE(ZIP_FROM, later))
#endif
// clang-format on

#define EVERY_LANE ((vi)0 == 0)

// The consecutive blocks that the lanes hold.
typedef struct block_run {
    block_source source;
    int first, across, total;
} block_run;

// False if the launch's rounding put the run past the last block.
LANE_FUNCTION bool find_blocks(block_source source, int x, int y, block_run *run) {
    run->source = source;
    run->first = y * BLOCKS_A_LAUNCH_ROW + x;
    run->across = (source.width + BLOCK_SIDE - 1) / BLOCK_SIDE;
    run->total = run->across * ((source.height + BLOCK_SIDE - 1) / BLOCK_SIDE);
    return run->first < run->total;
}

LANE_FUNCTION vi load_texels(GLOBAL const uint8_t *base, int texel_bytes, int at) {
    return texel_bytes == 1 ? load_u8(base + at) : load_i32((GLOBAL const int32_t *)base + at);
}

// For runs that wrap to the next row or hang over an edge.
LANE_FUNCTION void gather_blocks(const block_run *run, GLOBAL const uint8_t *base, int texel_bytes,
                                 vi *texels) {
    block_source source = run->source;
    vi block = min_i(run->first + lane_index(), run->total - 1);
    vi left = block % run->across * BLOCK_SIDE;
    vi top = block / run->across * BLOCK_SIDE;
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vi at = source.first + min_i(top + i / BLOCK_SIDE, source.height - 1) * source.stride +
                min_i(left + i % BLOCK_SIDE, source.width - 1);
        texels[i] = texel_bytes == 1 ? gather_u8(base, at) : gather_i32((GLOBAL const int32_t *)base, at);
    }
}

// Fills `texels` in reading order, from texels of 1 or 4 bytes.
LANE_FUNCTION void load_blocks(const block_run *run, GLOBAL const uint8_t *base, int texel_bytes,
                               vi *texels) {
    block_source source = run->source;
    int left = run->first % run->across * BLOCK_SIDE;
    int top = run->first / run->across * BLOCK_SIDE;
    if (left + LANES * BLOCK_SIDE > source.width || top + BLOCK_SIDE > source.height) {
        gather_blocks(run, base, texel_bytes, texels);
        return;
    }
    for (int row = 0; row < BLOCK_SIDE; row++) {
        vi part[4];
        for (int i = 0; i < 4; i++) {
            part[i] =
                load_texels(base, texel_bytes, source.first + (top + row) * source.stride + left + i * LANES);
        }
        vi even[2] = {UNZIP(part[0], part[1], 0), UNZIP(part[2], part[3], 0)};
        vi odd[2] = {UNZIP(part[0], part[1], 1), UNZIP(part[2], part[3], 1)};
        texels[row * BLOCK_SIDE + 0] = UNZIP(even[0], even[1], 0);
        texels[row * BLOCK_SIDE + 1] = UNZIP(odd[0], odd[1], 0);
        texels[row * BLOCK_SIDE + 2] = UNZIP(even[0], even[1], 1);
        texels[row * BLOCK_SIDE + 3] = UNZIP(odd[0], odd[1], 1);
    }
}

// Stores blocks of 2 or 4 words.
LANE_FUNCTION void store_blocks(const block_run *run, GLOBAL uint32_t *base, const vu *words,
                                int word_count) {
    GLOBAL uint32_t *to = base + run->first * word_count;
    if (run->first + LANES > run->total) {
#pragma nounroll
        for (int i = 0; i < (run->total - run->first) * word_count; i++) {
            to[i] = LANE(words[i % word_count], i / word_count);
        }
    } else if (word_count == 2) {
        store_u32(to, ZIP(words[0], words[1], 0));
        store_u32(to + LANES, ZIP(words[0], words[1], 1));
    } else {
        vu even[2] = {ZIP(words[0], words[2], 0), ZIP(words[0], words[2], 1)};
        vu odd[2] = {ZIP(words[1], words[3], 0), ZIP(words[1], words[3], 1)};
        for (int i = 0; i < 2; i++) {
            store_u32(to + 2 * i * LANES, ZIP(even[i], odd[i], 0));
            store_u32(to + (2 * i + 1) * LANES, ZIP(even[i], odd[i], 1));
        }
    }
}

// Adding 1.5 * 2^23 leaves a small value, rounded, in the float's lowest bits. That is one
// instruction on every target, which round_f and to_int are not.
#define ROUNDER 12582912.0f

LANE_FUNCTION vf nearest_f(vf value) {
    return value + ROUNDER - ROUNDER;
}

LANE_FUNCTION vi nearest_i(vf value) {
    return float_bits(value + ROUNDER) - float_bits(ROUNDER);
}
