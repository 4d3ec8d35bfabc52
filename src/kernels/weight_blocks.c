// Searches BC7 as kernels/bc7.c does, but judges a block by the weights that a shader gets from it.
#include "kernels/weight_blocks.h"

#include "kernels/bc7_search.h"
#include "kernels/kernel.h"
#include "kernels/rules.h"

// Mode 6 comes first because it never leaks: its channels are all quantised alike.
// clang-format off
TABLE bc7_trial trials[] = {
    {6, 0, 1}, {4, 0, 1}, {7, 0, 1, TRIAL_NOT_OPAQUE}, {1, 0, 1}, {2, 0, 1}, {0, 0, 1}, {2, 1, 1},
};
// clang-format on

#define GOOD_ENOUGH 64.0f   // a block's error, below which the search stops
#define WORTH_MODE_7 500.0f // likewise, for the dearest trial, whose endpoints are coarse
#define FOLLOWING_DAMPING 25.0f
#define LEAK_COST 2.0f      // how much more an error counts where the layer should be zero
#define LARGE_ERROR 4096.0f // a texel's squared error of this size counts double

// A texel's sums over all layers. All but the last leave out the map in hand, and take earlier maps as
// decoded and later ones as exact.
typedef struct layer_sums {
    block_channel total, squares, times_exact, exact_squares;
} layer_sums;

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
        vu rows[BLOCK_SIDE] = {0};
        if (layer < p->layer_count) {
            load_block_rows(run, planes + (int64_t)layer * p->plane, rows);
        }
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            map->exact[c][i] = rgba_channel(rows[i / BLOCK_SIDE], i % BLOCK_SIDE);
        }
        map->is_absent[c] = (rows[0] | rows[1] | rows[2] | rows[3]) == 0u;
    }
    map->has_totals = p->layer_count <= LAYERS_A_MAP;
}

LANE_FUNCTION void begin_sums(layer_sums *sums, const weight_map *maps, int count) {
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf squares = 0.0f;
#pragma nounroll
        for (int m = 0; m < count; m++) {
            for (int c = 0; c < LAYERS_A_MAP; c++) {
                squares = add_exact_product(squares, maps[m].exact[c][i], maps[m].exact[c][i]);
            }
        }
        sums->total[i] = 255.0f;
        sums->squares[i] = sums->times_exact[i] = sums->exact_squares[i] = squares;
    }
}

LANE_FUNCTION void count_layers(layer_sums *sums, const weight_map *map, const block_channel *values,
                                float sign) {
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf total = sums->total[i], squares = sums->squares[i], times_exact = sums->times_exact[i];
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            vf value = sign * values[c][i];
            total += value;
            squares = add_exact_product(squares, value, values[c][i]);
            times_exact = add_exact_product(times_exact, value, map->exact[c][i]);
        }
        sums->total[i] = total;
        sums->squares[i] = squares;
        sums->times_exact[i] = times_exact;
    }
}

// A shader divides by the total of all maps. So where earlier maps decode too high or low, this one follows
// them, as far as they held a share of the texel, and the division cancels their error.
LANE_FUNCTION void follow_earlier_maps(const weight_map *map, const layer_sums *sums, block_channel *texels) {
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf own = map->exact[0][i] + map->exact[1][i] + map->exact[2][i] + map->exact[3][i];
        vf gain = 1.0f + (sums->total[i] + own - 255.0f) / (255.0f + FOLLOWING_DAMPING - own);
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            texels[c][i] = nearest_f(clamp_f(map->exact[c][i] * gain, 0.0f, 255.0f));
        }
    }
}

LANE_FUNCTION void set_goal(const weight_map *map, const layer_sums *sums, bool is_first, bc7_goal *goal) {
    if (is_first) {
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            for (int c = 0; c < LAYERS_A_MAP; c++) {
                goal->texels[c][i] =
                    map->exact[c][i] + (map->has_totals && c > 0 ? goal->texels[c - 1][i] : (vf)0.0f);
            }
        }
    } else {
        follow_earlier_maps(map, sums, goal->texels);
    }
    goal->is_flat = EVERY_LANE;
#pragma nounroll
    for (int c = 0; c < LAYERS_A_MAP; c++) {
        vf low = 255.0f, high = 0.0f;
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            low = min_f(goal->texels[c][i], low);
            high = max_f(goal->texels[c][i], high);
        }
        goal->is_flat &= low == high;
        // A zero outranks all else. A third total of 255 must match the alpha of the opaque modes.
        vf stake = choose_f(low == 255.0f, c == ALPHA ? 1.0f : STAKE_EXACT, 1.0f);
        goal->stakes[c] = choose_f(high == 0.0f, STAKE_EXACT * STAKE_EXACT, stake);
    }
    goal->is_opaque = (vi)map->has_totals != 0;
}

// The error of all layers' weights after decoding, or a huge one if an absent layer appears.
LANE_FUNCTION vf judge(const weight_map *map, bool has_totals, const layer_sums *sums,
                       const block_channel *decoded) {
    vf error = 0.0f, most[LAYERS_A_MAP] = {0};
#pragma nounroll
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf total = sums->total[i], squares = sums->squares[i], times_exact = sums->times_exact[i];
        for (int c = 0; c < LAYERS_A_MAP; c++) {
            vf weight = has_totals && c > 0 ? max_f(decoded[c][i] - decoded[c - 1][i], 0.0f) : decoded[c][i];
            total += weight;
            squares = add_exact_product(squares, weight,
                                        choose_f(map->exact[c][i] == 0.0f, weight * LEAK_COST, weight));
            times_exact = add_exact_product(times_exact, weight, map->exact[c][i]);
            most[c] = max_f(most[c], weight);
        }
        vf scale = 255.0f / max_f(total, 1.0f);
        vf squared = scale * (scale * squares - 2.0f * times_exact) + sums->exact_squares[i];
        error += squared * (1.0f + squared * (1.0f / LARGE_ERROR));
    }
    for (int c = 0; c < LAYERS_A_MAP; c++) {
        error = choose_f(map->is_absent[c] & (most[c] > 0.0f), 1e30f, error);
    }
    return error;
}

// Fills `decoded`, if later maps need it, with the channels of the block that it packs.
LANE_FUNCTION void encode_map(const weight_map *map, const layer_sums *others, bc7_goal *goal, bool is_last,
                              block_channel *decoded, vu *words) {
    if (any_lane(goal->is_flat)) {
        pack_flat(goal, words);
    }
    for (int i = 0; !is_last && i < LAYERS_A_MAP * BLOCK_TEXELS; i++) {
        decoded[i / BLOCK_TEXELS][i % BLOCK_TEXELS] = goal->texels[i / BLOCK_TEXELS][i % BLOCK_TEXELS];
    }
    if (all_lanes(goal->is_flat)) {
        return;
    }
    goal->total = measure_moments(goal->texels, 4, WHOLE_BLOCK);
    vf least = choose_f(goal->is_flat, 0.0f, 1e30f);
    bc7_search search;
    begin_search(&search, map->has_totals ? BC7_PARTITIONS : BC7_PARTITIONS / 2);
    bc7_block block;
#pragma nounroll
    for (int t = 0; t < (int)(sizeof trials / sizeof trials[0]); t++) {
        vmask wanted =
            trial_suits(goal, trials[t]) & (least > (trials[t].mode == 7 ? WORTH_MODE_7 : GOOD_ENOUGH));
        if (!any_lane(wanted)) {
            continue;
        }
        fit_trial(&search, goal, trials[t], &block);
        vf error = map->has_totals ? judge(map, true, others, block.decoded)
                                   : judge(map, false, others, block.decoded);
        vmask better = keep_if_better(&block, error, wanted, &least, words);
        for (int c = 0; !is_last && c < LAYERS_A_MAP; c++) {
            for (int i = 0; i < BLOCK_TEXELS; i++) {
                replace_f(&decoded[c][i], better, block.decoded[c][i]);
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
#pragma nounroll
    for (int m = 0; m < count; m++) {
        load_map(p, &run, BUFFER(const uint8_t, 0), m, &maps[m]);
    }
    layer_sums others;
    begin_sums(&others, maps, count);
#pragma nounroll
    for (int m = 0; m < count; m++) {
        bool is_last = m == count - 1;
        count_layers(&others, &maps[m], maps[m].exact, -1.0f);
        bc7_goal goal;
        set_goal(&maps[m], &others, m == 0, &goal);
        block_channel decoded[LAYERS_A_MAP];
        vu words[4] = {0, 0, 0, 0};
        encode_map(&maps[m], &others, &goal, is_last, decoded, words);
        if (!is_last) {
            count_layers(&others, &maps[m], decoded, 1.0f);
        }
        store_blocks(&run, BUFFER(uint32_t, 1) + (int64_t)m * run.total * 4, words, 4);
    }
}
