// BC7 with no search: one line through all four channels (mode 6) or, where alpha varies and does
// better by itself, a line for each of colour and alpha (mode 5).
#include "kernels/bc7_block.h"
#include "kernels/kernel.h"

KERNEL(bc7_fast) {
    block_run run;
    if (!find_blocks(p->source, x, y, &run)) {
        return;
    }
    bc7_goal goal;
    vmask alpha_varies = load_goal(&run, BUFFER(const uint8_t, 0), &goal);
    vu words[4];
    pack_flat(&goal, words);

    if (!all_lanes(goal.is_flat)) {
        bc7_block together;
        begin_block(&together, 6, false, 0);
        fit_subsets(&goal, 4, 1, &together);
        pack_block(&together, goal.is_flat == 0, words);
        if (any_lane(alpha_varies)) {
            bc7_block apart;
            begin_block(&apart, 5, false, 0);
            fit_planes(&goal, 1, &apart);
            pack_block(&apart,
                       alpha_varies & (squared_error(&goal, &apart) < squared_error(&goal, &together)),
                       words);
        }
    }
    store_blocks(&run, BUFFER(uint32_t, 1), words, 4);
}
