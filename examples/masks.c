// Gets slope and drainage from heights in memory.
#include <knoll/knoll.h>
#include <stdio.h>

enum { SIDE = 64 };

static float heights_m[SIDE][SIDE], slope_deg[SIDE][SIDE], flow_m2[SIDE][SIDE];

int main(void) {
    // A ramp that falls two metres with each two-metre cell to the south.
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            heights_m[row][column] = 2.0f * (float)(SIDE - row);
        }
    }

    knoll_mask_arrays_desc desc = knoll_mask_arrays_defaults();
    desc.heights_m = &heights_m[0][0];
    desc.width = desc.height = SIDE;
    desc.cell_size_m[0] = desc.cell_size_m[1] = 2.0;
    desc.masks[KNOLL_MASK_SLOPE] = &slope_deg[0][0];
    desc.masks[KNOLL_MASK_FLOW] = &flow_m2[0][0];

    knoll_error error;
    if (!knoll_mask_arrays(&desc, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("slope %.1f degrees; each cell adds %.0f m2 of drainage\n", slope_deg[32][32],
           flow_m2[33][32] - flow_m2[32][32]);
    return 0;
}
