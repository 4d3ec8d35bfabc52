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
#define NO_LANE ((vi)0 != 0)

// Four bytes a lane, at any alignment.
LANE_FUNCTION vu load_words(GLOBAL const uint8_t *from) {
#ifdef KNOLL_OPENCL
    return as_uint(vload4(0, from));
#else
    vu words;
    __builtin_memcpy(&words, from, sizeof words);
    return words;
#endif
}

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

// Where a texel of each block lies, in a run that wraps to the next row or hangs over an edge.
LANE_FUNCTION vi texel_places(const block_run *run, int texel) {
    block_source source = run->source;
    vi block = min_i(run->first + lane_index(), run->total - 1);
    vi x = block % run->across * BLOCK_SIDE + texel % BLOCK_SIDE;
    vi y = block / run->across * BLOCK_SIDE + texel / BLOCK_SIDE;
    return source.first + min_i(y, source.height - 1) * source.stride + min_i(x, source.width - 1);
}

// Where the run starts in the buffer, or -1 if its blocks are not whole and side by side.
LANE_FUNCTION int run_start(const block_run *run) {
    block_source source = run->source;
    int left = run->first % run->across * BLOCK_SIDE;
    int top = run->first / run->across * BLOCK_SIDE;
    bool is_whole = left + LANES * BLOCK_SIDE <= source.width && top + BLOCK_SIDE <= source.height;
    return is_whole ? source.first + top * source.stride + left : -1;
}

// Fills `texels` in reading order.
LANE_FUNCTION void load_blocks(const block_run *run, GLOBAL const int32_t *base, vi *texels) {
    int start = run_start(run);
    if (start < 0) {
#pragma nounroll
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            texels[i] = gather_i32(base, texel_places(run, i));
        }
        return;
    }
    for (int row = 0; row < BLOCK_SIDE; row++) {
        vi part[4];
        for (int i = 0; i < 4; i++) {
            part[i] = load_i32(base + start + row * run->source.stride + i * LANES);
        }
        vi even[2] = {UNZIP(part[0], part[1], 0), UNZIP(part[2], part[3], 0)};
        vi odd[2] = {UNZIP(part[0], part[1], 1), UNZIP(part[2], part[3], 1)};
        texels[row * BLOCK_SIDE + 0] = UNZIP(even[0], even[1], 0);
        texels[row * BLOCK_SIDE + 1] = UNZIP(odd[0], odd[1], 0);
        texels[row * BLOCK_SIDE + 2] = UNZIP(even[0], even[1], 1);
        texels[row * BLOCK_SIDE + 3] = UNZIP(odd[0], odd[1], 1);
    }
}

// From a plane of bytes: a word for each row, with its first texel lowest.
LANE_FUNCTION void load_block_rows(const block_run *run, GLOBAL const uint8_t *base, vu *rows) {
    int start = run_start(run);
    for (int row = 0; row < BLOCK_SIDE; row++) {
        rows[row] = start < 0 ? (vu)0 : load_words(base + start + row * run->source.stride);
    }
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS && start < 0; i++) {
        rows[i / BLOCK_SIDE] |= (vu)gather_u8(base, texel_places(run, i)) << (i % BLOCK_SIDE * 8);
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
