// BC4 and BC5, from the RGTC chapter of the Khronos Data Format Specification. A block has two
// endpoint bytes and three bits a texel. With the larger byte first it has eight even steps;
// otherwise six, and then 0 and 255.
#include "kernels/block_lanes.h"
#include "kernels/kernel.h"

enum { HALF_BLOCK = BLOCK_TEXELS / 2, STEP_OF_0 = 6, STEP_OF_255 = 7, EACH_STEP = 011111111 };

typedef struct bc4_block {
    vf first, second; // whole numbers
    vi steps[2];      // counted from `first`, three bits a texel
} bc4_block;

// For values that lie between the endpoints.
LANE_FUNCTION bc4_block fit_extremes(const vf *values) {
    vf low = values[0], high = values[0];
    for (int i = 1; i < BLOCK_TEXELS; i++) {
        low = min_f(values[i], low);
        high = max_f(values[i], high);
    }
    // With a plain constant here, NVIDIA's OpenCL compiler builds a kernel that reads each block's
    // first row as zeros (seen on an H200). Check on such a card after changing this file.
    volatile vf seven = 7.0f;
    vf scale = seven / max_f(high - low, 1.0f);
    bc4_block block = {high, low, {0, 0}};
#if LANES > 1
#pragma unroll
#endif
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        block.steps[i / HALF_BLOCK] |= nearest_i((high - values[i]) * scale) << (i % HALF_BLOCK * 3);
    }
    return block;
}

// Steps the values between the trial's endpoints and keeps it if that is the best yet. Then moves
// the endpoints to the least squared error for those steps. `last` is 7 or 5.
LANE_FUNCTION void try_and_refine(const vf *values, float last, bc4_block *trial, bc4_block *best,
                                  vf *least) {
    vf rise = (trial->second - trial->first) / last;
    vf scale = 1.0f / choose_f(rise == 0.0f, 1.0f, rise);
    vf error = 0.0f, count = 0.0f, sum = 0.0f, squares = 0.0f, total = 0.0f, crossed = 0.0f;
    trial->steps[0] = trial->steps[1] = 0;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf step = nearest_f(clamp_f((values[i] - trial->first) * scale, 0.0f, last));
        vf miss = abs_f(trial->first + step * rise - values[i]);
        vf to_limit = last < 7.0f ? min_f(values[i], 255.0f - values[i]) : (vf)255.0f;
        vmask on_line = miss <= to_limit;
        vi stored = choose_i(on_line, to_int(step), choose_i(values[i] < 128.0f, STEP_OF_0, STEP_OF_255));
        trial->steps[i / HALF_BLOCK] |= stored << (i % HALF_BLOCK * 3);
        miss = min_f(miss, to_limit);
        error += miss * miss;
        step = choose_f(on_line, step, 0.0f);
        count += choose_f(on_line, 1.0f, 0.0f);
        total += choose_f(on_line, values[i], 0.0f);
        sum += step;
        squares += step * step;
        crossed += step * values[i];
    }
    vmask in_order = last < 7.0f ? trial->first <= trial->second : trial->first > trial->second;
    vmask better = in_order & (error < *least);
    *least = choose_f(better, error, *least);
    best->first = choose_f(better, trial->first, best->first);
    best->second = choose_f(better, trial->second, best->second);
    for (int i = 0; i < 2; i++) {
        best->steps[i] = choose_i(better, trial->steps[i], best->steps[i]);
    }

    vf slope = (crossed * count - sum * total) / max_f(squares * count - sum * sum, 1.0f);
    vf start = (total - slope * sum) / max_f(count, 1.0f);
    trial->first = nearest_f(clamp_f(start, 0.0f, 255.0f));
    trial->second = nearest_f(clamp_f(start + slope * last, 0.0f, 255.0f));
}

// How far each start moves the high and low extremes inwards, in sixteenths of their range.
TABLE float shifts[BC4_MAX_STARTS][2] = {{0, 0},  {1, 1},  {2, 0},   {0, 2}, {-2, 0}, {0, -2},
                                         {1, -1}, {-1, 1}, {-1, -1}, {2, 2}, {2, -2}, {-2, 2}};

// Refines eight steps from each start, and then six over the values that are not 0 or 255.
LANE_FUNCTION void search(const vf *values, int starts, bc4_block *best) {
    vf high = best->first, low = best->second, least = choose_f(high == low, 0.0f, 1e30f);
    vf unit = max_f((high - low) * (1.0f / 16), 1.0f);
#pragma nounroll
    for (int start = 0; start < starts; start++) {
        bc4_block trial = {nearest_f(clamp_f(high - unit * shifts[start][0], 0.0f, 255.0f)),
                           nearest_f(clamp_f(low + unit * shifts[start][1], 0.0f, 255.0f))};
#pragma nounroll
        for (int round = 0; round < 3; round++) {
            try_and_refine(values, 7.0f, &trial, best, &least);
        }
    }
    bc4_block trial = {255.0f, 0.0f};
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        trial.first = choose_f(values[i] > 0.0f, min_f(values[i], trial.first), trial.first);
        trial.second = choose_f(values[i] < 255.0f, max_f(values[i], trial.second), trial.second);
    }
#pragma nounroll
    for (int round = 0; round < 2; round++) {
        try_and_refine(values, 5.0f, &trial, best, &least);
    }
}

// Has the lowest bit set in each three-bit field that equals `step`.
LANE_FUNCTION vi fields_equal(vi steps, int step) {
    vi differ = steps ^ (step * EACH_STEP);
    return ~(differ | differ >> 1 | differ >> 2) & EACH_STEP;
}

// The format numbers the endpoints 0 and 1, and the steps between them from 2.
LANE_FUNCTION vi indices_of(vi steps, vmask has_eight) {
    vi at_second = choose_i(has_eight, fields_equal(steps, 7), fields_equal(steps, 5));
    vi at_limit = choose_i(has_eight, 0, steps >> 1 & steps >> 2 & EACH_STEP);
    vi unmoved = fields_equal(steps, 0) | at_limit;
    return (steps & ~(at_second * 7)) + (EACH_STEP & ~unmoved);
}

LANE_FUNCTION void encode_channel(const vi *texels, int channel, int starts, vu *words) {
    vf values[BLOCK_TEXELS];
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        values[i] = rgba_channel((vu)texels[i], channel);
    }
    bc4_block block = fit_extremes(values);
    if (starts > 0 && any_lane(block.first > block.second)) {
        search(values, starts, &block);
    }
    vu early = (vu)indices_of(block.steps[0], block.first > block.second);
    vu late = (vu)indices_of(block.steps[1], block.first > block.second);
    words[0] = (vu)(to_int(block.first) | to_int(block.second) << 8) | early << 16;
    words[1] = early >> 16 | late << 8;
}

KERNEL(bc4) {
    block_run run;
    if (!find_blocks(p->source, x, y, &run)) {
        return;
    }
    vi texels[BLOCK_TEXELS];
    load_blocks(&run, BUFFER(const int32_t, 0), texels);
    vu words[4];
#pragma nounroll
    for (int i = 0; i < p->channel_count; i++) {
        encode_channel(texels, p->first_channel + i, p->starts, words + 2 * i);
    }
    store_blocks(&run, BUFFER(uint32_t, 1), words, p->channel_count == 1 ? 2 : 4);
}
