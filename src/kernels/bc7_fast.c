// BC7 with no partitions. An opaque block is one line (mode 6). Any other also tries a line for
// colour and another for alpha (modes 4 and 5).
#include "kernels/bc7_block.h"
#include "kernels/kernel.h"

#define SMALL_ERROR 48.0f // squared, over a block

// An alpha of 255 is odd, which settles the parity and leaves three channels to fit.
LANE_FUNCTION void encode_opaque(const bc7_goal *goal, vmask wanted, vu *words) {
    bc7_mode mode = bc7_modes[6];
    line_format format = {3, mode.colour_bits, mode.parity, mode.index_bits, .rounds = 1, .is_odd = true};
    bc7_block block;
    begin_block(&block, 6, NO_LANE, 0);
    fit_line(goal->texels, WHOLE_BLOCK, &goal->total, goal->stakes, format, &block.lines[0],
             block.indices[0]);
    block.lines[0].codes[0][ALPHA] = block.lines[0].codes[1][ALPHA] = 255;
    pack_block(&block, wanted, words);
}

LANE_FUNCTION void encode_with_alpha(const bc7_goal *goal, vmask wanted, vu *words) {
    bc7_block block;
    fit_whole(goal, 2, &block);
    vf least = 1e30f;
    keep_if_better(&block, squared_error(goal, &block), wanted, &least, words);
    // Unrolled, the trials share their moments and axes.
#pragma unroll
    for (int swapped = 0; swapped < 2; swapped++) {
        begin_block(&block, 4, swapped ? EVERY_LANE : NO_LANE, 0);
        fit_planes(goal, 1, &block);
        keep_if_better(&block, squared_error(goal, &block), wanted, &least, words);
    }
    // Mode 5 has finer endpoints but coarser steps, which pays only where the error is small already.
    wanted &= (least > 0.0f) & (least < SMALL_ERROR);
    if (any_lane(wanted)) {
        begin_block(&block, 5, NO_LANE, 0);
        fit_planes(goal, 1, &block);
        keep_if_better(&block, squared_error(goal, &block), wanted, &least, words);
    }
}

KERNEL(bc7_fast) {
    block_run run;
    if (!find_blocks(p->source, x, y, &run)) {
        return;
    }
    bc7_goal goal;
    load_goal(&run, BUFFER(const int32_t, 0), &goal);
    vu words[4] = {0, 0, 0, 0};
    if (any_lane(goal.is_flat)) {
        pack_flat(&goal, words);
    }
    vmask varies = goal.is_flat == 0;
    if (any_lane(varies & goal.is_opaque)) {
        encode_opaque(&goal, varies & goal.is_opaque, words);
    }
    if (any_lane(varies & (goal.is_opaque == 0))) {
        encode_with_alpha(&goal, varies & (goal.is_opaque == 0), words);
    }
    store_blocks(&run, BUFFER(uint32_t, 1), words, 4);
}
