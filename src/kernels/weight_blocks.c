// Searches BC7 as kernels/bc7.c does, but judges a block by the weights that a shader gets from it.
#include "kernels/weight_blocks.h"

#include "kernels/bc7_search.h"
#include "kernels/kernel.h"
#include "kernels/rules.h"

// Mode 6 comes first because it never leaks: its channels are all quantised alike.
// clang-format off
TABLE bc7_trial trials[] = {
    {6, 0, 1}, {4, 0, 1}, {4, 0, 1, TRIAL_SWAPPED}, {4, 1, 1},
    {1, 0, 1}, {7, 0, 1, TRIAL_NOT_OPAQUE}, {2, 0, 1}, {0, 0, 1},
};
// clang-format on

#define GOOD_ENOUGH 64.0f   // a block's error, below which the search stops
#define LEAK_COST 2.0f      // how much more an error counts where the layer should be zero
#define LARGE_ERROR 4096.0f // a texel's squared error of this size counts double

// Sums over the layers of the other maps: as decoded for earlier maps, and exact for later ones.
typedef struct other_layers {
    block_channel total, squares, times_exact, exact_squares;
} other_layers;

typedef struct weight_map {
    block_channel exact[LAYERS_A_MAP];
    vmask is_absent[LAYERS_A_MAP];
    bool has_totals;
} weight_map;

LANE_FUNCTION void load_map(const weight_blocks_params *p, const block_run *run, GLOBAL const uint8_t *planes,
                            int number, weight_map *map) {
#pragma nounroll
    for (int c = 0; c < LAYERS_A_MAP; c++) {
        int layer = number * LAYERS_A_MAP + c;
        vi texels[BLOCK_TEXELS] = {0}, present = 0;
        if (layer < p->layer_count) {
            load_blocks(run, planes + (int64_t)layer * p->plane, 1, texels);
        }
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            present |= texels[i];
            map->exact[c][i] = to_float(texels[i]);
        }
        map->is_absent[c] = present == 0;
    }
    map->has_totals = p->layer_count <= LAYERS_A_MAP;
}

LANE_FUNCTION void count_layers(other_layers *others, const weight_map *map, const block_channel *values,
                                float sign) {
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            vf value = sign * values[c][i];
            others->total[i] += value;
            others->squares[i] += value * values[c][i];
            others->times_exact[i] += value * map->exact[c][i];
            others->exact_squares[i] += sign * map->exact[c][i] * map->exact[c][i];
        }
    }
}

LANE_FUNCTION void set_goal(const weight_map *map, bc7_goal *goal) {
    goal->is_flat = EVERY_LANE;
#pragma nounroll
    for (int c = 0; c < LAYERS_A_MAP; c++) {
        vf low = 255.0f, high = 0.0f;
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            vf value = map->exact[c][i] + (map->has_totals && c > 0 ? goal->texels[c - 1][i] : (vf)0.0f);
            goal->texels[c][i] = value;
            low = min_f(value, low);
            high = max_f(value, high);
        }
        goal->is_flat &= low == high;
        // A zero outranks all else. A third total of 255 must match the alpha of the opaque modes.
        vf stake = choose_f(low == 255.0f, c == ALPHA ? 1.0f : STAKE_EXACT, 1.0f);
        goal->stakes[c] = choose_f(high == 0.0f, STAKE_EXACT * STAKE_EXACT, stake);
    }
    goal->is_opaque = (vi)map->has_totals != 0;
}

// The error of all layers' weights after decoding, or a huge one if an absent layer appears.
LANE_FUNCTION vf judge(const weight_map *map, const other_layers *others, const block_channel *decoded) {
    vf error = 0.0f, leaked = 0.0f;
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf weights[LAYERS_A_MAP], total = others->total[i];
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            weights[c] =
                map->has_totals && c > 0 ? max_f(decoded[c][i] - decoded[c - 1][i], 0.0f) : decoded[c][i];
            total += weights[c];
            leaked += choose_f(map->is_absent[c], weights[c], 0.0f);
        }
        vf scale = 255.0f / max_f(total, 1.0f);
        vf squared =
            scale * (scale * others->squares[i] - 2.0f * others->times_exact[i]) + others->exact_squares[i];
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            vf miss = weights[c] * scale - map->exact[c][i];
            squared += miss * choose_f(map->exact[c][i] == 0.0f, miss * LEAK_COST, miss);
        }
        error += squared * (1.0f + squared * (1.0f / LARGE_ERROR));
    }
    return choose_f(leaked > 0.0f, 1e30f, error);
}

// Leaves in `decoded` the channels of the block that it packs.
LANE_FUNCTION void encode_map(const weight_map *map, const other_layers *others, block_channel *decoded,
                              vu *words) {
    bc7_goal goal;
    set_goal(map, &goal);
    pack_flat(&goal, words);
    for (int i = 0; i < LAYERS_A_MAP * BLOCK_TEXELS; i++) {
        decoded[i / BLOCK_TEXELS][i % BLOCK_TEXELS] = goal.texels[i / BLOCK_TEXELS][i % BLOCK_TEXELS];
    }
    if (all_lanes(goal.is_flat)) {
        return;
    }
    vf least = choose_f(goal.is_flat, 0.0f, 1e30f);
    bc7_search search;
    begin_search(&search);
    bc7_block block;
#pragma nounroll
    for (int t = 0; t < (int)(sizeof trials / sizeof trials[0]); t++) {
        vmask wanted = trial_suits(&goal, trials[t]) & (least > GOOD_ENOUGH);
        if (!any_lane(wanted)) {
            continue;
        }
        fit_trial(&search, &goal, trials[t], &block);
        vmask better = keep_if_better(&block, judge(map, others, block.decoded), wanted, &least, words);
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            for (int i = 0; i < BLOCK_TEXELS; i++) {
                decoded[c][i] = choose_f(better, block.decoded[c][i], decoded[c][i]);
            }
        }
    }
}

KERNEL(weight_blocks) {
    block_run run;
    if (!find_blocks(p->source, x, y, &run)) {
        return;
    }
    int count = WEIGHT_MAPS(p->layer_count);
    weight_map maps[WEIGHT_MAPS(MAX_LAYERS)];
    other_layers others = {0};
#pragma nounroll
    for (int m = 0; m < count; m++) {
        load_map(p, &run, BUFFER(const uint8_t, 0), m, &maps[m]);
        count_layers(&others, &maps[m], maps[m].exact, 1.0f);
    }
#pragma nounroll
    for (int m = 0; m < count; m++) {
        block_channel decoded[LAYERS_A_MAP];
        vu words[4];
        count_layers(&others, &maps[m], maps[m].exact, -1.0f);
        encode_map(&maps[m], &others, decoded, words);
        count_layers(&others, &maps[m], decoded, 1.0f);
        store_blocks(&run, BUFFER(uint32_t, 1) + (int64_t)m * run.total * 4, words, 4);
    }
}
