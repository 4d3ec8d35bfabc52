// BC7 by search: the default and best qualities.
#include "kernels/bc7_search.h"
#include "kernels/kernel.h"

enum { DEFAULT_TRIALS = 8 };

// Opaque blocks skip mode 7, since for them mode 3 is the same but finer.
// clang-format off
TABLE bc7_trial trials[] = {
    {6, 0, 1}, {5, 0, 1}, {4, 0, 1}, {1, 0, 1}, {1, 1, 1}, {3, 0, 1},
    {7, 0, 1, TRIAL_NOT_OPAQUE}, {7, 1, 1, TRIAL_NOT_OPAQUE},
    // The best quality goes on.
    {4, 0, 1, TRIAL_OTHER_SWAP}, {6, 0, 3},
    {6, 0, 2}, {6, 0, 4},
    {5, 0, 3}, {4, 0, 3}, {4, 0, 3, TRIAL_OTHER_SWAP}, {0, 0, 2}, {2, 0, 2}, {1, 0, 3}, {3, 0, 3},
    {5, 1, 3}, {4, 1, 3}, {4, 1, 3, TRIAL_OTHER_SWAP}, {0, 1, 2}, {2, 1, 2}, {1, 1, 3}, {3, 1, 3},
    {5, 2, 3}, {4, 2, 3}, {4, 2, 3, TRIAL_OTHER_SWAP}, {0, 2, 2}, {2, 2, 2}, {1, 2, 3}, {3, 2, 3},
    {5, 3, 3}, {4, 3, 3}, {4, 3, 3, TRIAL_OTHER_SWAP}, {0, 3, 2}, {2, 3, 2}, {1, 3, 3}, {3, 3, 3},
    {7, 0, 3, TRIAL_NOT_OPAQUE}, {7, 1, 3, TRIAL_NOT_OPAQUE}, {7, 2, 3, TRIAL_NOT_OPAQUE},
    {1, 4, 2}, {1, 5, 2}, {1, 6, 2}, {1, 7, 2}, {3, 4, 2}, {3, 5, 2}, {3, 6, 2}, {3, 7, 2},
};
// clang-format on

KERNEL(bc7) {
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
    vf least = choose_f(goal.is_flat, 0.0f, 1e30f);

    bc7_search search;
    begin_search(&search, BC7_PARTITIONS);
    bc7_block block;
    int count = p->thorough ? (int)(sizeof trials / sizeof trials[0]) : DEFAULT_TRIALS;
#pragma nounroll
    for (int i = 0; i < count; i++) {
        vmask wanted = trial_suits(&goal, trials[i]) & (least > 0.0f);
        if (any_lane(wanted)) {
            fit_trial(&search, &goal, trials[i], &block);
            keep_if_better(&block, squared_error(&goal, &block), wanted, &least, words);
        }
    }
    store_blocks(&run, BUFFER(uint32_t, 1), words, 4);
}
