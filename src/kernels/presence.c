#include "kernels/presence.h"

#include "kernels/block_lanes.h"
#include "kernels/kernel.h"

KERNEL(presence_blocks) {
    block_run run;
    if (!find_blocks(p->source, x, y, &run)) {
        return;
    }
    for (int map = 0; map < PRESENCE_MAPS(p->layer_count); map++) {
        int first = map * LAYERS_A_PRESENCE_MAP;
        vu rows[BLOCK_SIDE] = {0};
#pragma nounroll
        for (int bit = 0; bit < LAYERS_A_PRESENCE_MAP && first + bit < p->layer_count; bit++) {
            vi weights[BLOCK_TEXELS];
            load_blocks(&run, BUFFER(const uint8_t, 0) + (first + bit) * p->plane, 1, weights);
            for (int i = 0; i < BLOCK_TEXELS; i++) {
                rows[i / BLOCK_SIDE] |= (vu)min_i(weights[i], 1) << (8 * (i % BLOCK_SIDE) + bit);
            }
        }
        store_blocks(&run, BUFFER(uint32_t, 1) + map * run.total * BLOCK_SIDE, rows, BLOCK_SIDE);
    }
}
