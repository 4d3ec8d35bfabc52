// Chooses which BC7 blocks are worth fitting. The texels' moments predict how well each partition
// and rotation will do, so each lane fits only its own most promising few.
#pragma once

#include "kernels/bc7_block.h"

enum { BC7_ROTATIONS = 4 };

#ifdef KNOLL_OPENCL
#define LOWEST_BIT(bits) (31 - clz((bits) & -(bits)))
#else
#define LOWEST_BIT(bits) __builtin_ctz(bits)
#endif

enum { TRIAL_SWAPPED = 1, TRIAL_NOT_OPAQUE = 2 };

typedef struct bc7_trial {
    uint8_t mode;
    uint8_t rank;   // 0 takes the most promising partition or rotation, 1 the next
    uint8_t rounds; // more usually help, but not in a block of low contrast
    uint8_t options;
} bc7_trial;

typedef struct bc7_search {
    // Predicted errors with the variant's number in their low bits, by the count of subsets less one.
    vi forecasts[BC7_MAX_SUBSETS][BC7_PARTITIONS];
    bool has_forecasts[BC7_MAX_SUBSETS];
} bc7_search;

// About this share of the variance along a line is lost between its few steps.
#define STEP_LOSS 0.04f

// The scatter matrix's norm stands in for its largest eigenvalue, the variance along the line.
LANE_FUNCTION vf forecast_line(const vf (*scatter)[4], int channels, int left_out) {
    vf trace = 0.0f, diagonal = 0.0f, others = 0.0f;
    for (int a = 0; a < channels; a++) {
        if (a != left_out) {
            trace += scatter[a][a];
            diagonal += scatter[a][a] * scatter[a][a];
            for (int b = 0; b < a; b++) {
                others += b == left_out ? (vf)0.0f : scatter[a][b] * scatter[a][b];
            }
        }
    }
    return trace - sqrt_f(diagonal + others + others) * (1.0f - STEP_LOSS);
}

// Positive floats sort as their bits do.
LANE_FUNCTION vi forecast_key(vf error, int variant) {
    return (float_bits(max_f(error, 0.0f)) & -BC7_PARTITIONS) | variant;
}

LANE_FUNCTION void forecast_rotations(const bc7_goal *goal, vi *forecasts) {
    moments total = measure_moments(goal->texels, 4, EVERY_TEXEL);
    vf scatter[4][4];
    find_scatter(&total, 4, scatter);
    for (int rotation = 0; rotation < BC7_ROTATIONS; rotation++) {
        int scalar = (rotation + ALPHA) % 4;
        forecasts[rotation] = forecast_key(
            forecast_line(scatter, 4, scalar) + scatter[scalar][scalar] * (STEP_LOSS / 2), rotation);
    }
}

LANE_FUNCTION void add_moments(moments *total, const moments *part, int channels, float sign) {
    total->count += sign * part->count;
    for (int a = 0; a < channels; a++) {
        total->sums[a] += sign * part->sums[a];
        for (int b = 0; b <= a; b++) {
            total->products[a][b] += sign * part->products[a][b];
        }
    }
}

LANE_FUNCTION vf forecast_subset(const moments *total, int channels) {
    vf scatter[4][4];
    find_scatter(total, channels, scatter);
    return forecast_line(scatter, channels, -1);
}

// Values count from the first texel's. A constant alpha then adds exactly nothing, so lanes agree
// whether their group looks at three channels or four.
LANE_FUNCTION void forecast_partitions(const bc7_goal *goal, int channels, int subsets, vi *forecasts) {
    moments of_texel[BLOCK_TEXELS], total = {0};
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        of_texel[i].count = 1.0f;
        for (int a = 0; a < channels; a++) {
            of_texel[i].sums[a] = goal->texels[a][i] - goal->texels[a][0];
            for (int b = 0; b <= a; b++) {
                of_texel[i].products[a][b] = of_texel[i].sums[a] * of_texel[i].sums[b];
            }
        }
        add_moments(&total, &of_texel[i], channels, 1.0f);
    }
    for (int partition = 0; partition < BC7_PARTITIONS; partition++) {
        uint32_t shape = bc7_shapes[BC7_SHAPE_ROW(subsets, partition)];
        moments rest = total;
        vf error = 0.0f;
        for (int subset = 1; subset < subsets; subset++) {
            moments part = {0};
            for (uint32_t members = BC7_MEMBERS(shape, subset); members; members &= members - 1) {
                add_moments(&part, &of_texel[LOWEST_BIT(members)], channels, 1.0f);
            }
            add_moments(&rest, &part, channels, -1.0f);
            error += forecast_subset(&part, channels);
        }
        forecasts[partition] = forecast_key(error + forecast_subset(&rest, channels), partition);
    }
}

LANE_FUNCTION vi variant_of_rank(const vi *forecasts, int count, int rank) {
    vi taken = -1;
    for (int round = 0; round <= rank; round++) {
        vi next = 0x7fffffff;
        for (int i = 0; i < count; i++) {
            next = choose_i(forecasts[i] > taken, min_i(forecasts[i], next), next);
        }
        taken = next;
    }
    return taken & (BC7_PARTITIONS - 1);
}

LANE_FUNCTION void begin_search(bc7_search *search) {
    for (int i = 0; i < BC7_MAX_SUBSETS; i++) {
        search->has_forecasts[i] = false;
    }
}

LANE_FUNCTION vmask trial_suits(const bc7_goal *goal, bc7_trial trial) {
    if (trial.options & TRIAL_NOT_OPAQUE) {
        return goal->is_opaque == 0;
    }
    return bc7_modes[trial.mode].alpha_bits ? EVERY_LANE : goal->is_opaque;
}

LANE_FUNCTION void fit_trial(bc7_search *search, const bc7_goal *goal, bc7_trial trial, bc7_block *block) {
    bc7_mode mode = bc7_modes[trial.mode];
    vi *forecasts = search->forecasts[mode.subsets - 1];
    int variants = 1 << (mode.partition_bits + mode.rotation_bits);
    if (variants > 1 && !search->has_forecasts[mode.subsets - 1]) {
        search->has_forecasts[mode.subsets - 1] = true;
        if (mode.subsets == 1) {
            forecast_rotations(goal, forecasts);
        } else if (mode.subsets == 3 || all_lanes(goal->is_opaque)) {
            forecast_partitions(goal, 3, mode.subsets, forecasts);
        } else {
            forecast_partitions(goal, 4, 2, forecasts);
        }
    }
    begin_block(block, trial.mode, trial.options & TRIAL_SWAPPED,
                variants > 1 ? variant_of_rank(forecasts, variants, trial.rank) : (vi)0);
    if (mode.scalar_index_bits) {
        fit_planes(goal, trial.rounds, block);
    } else if (mode.alpha_bits) {
        fit_subsets(goal, 4, trial.rounds, block);
    } else {
        fit_subsets(goal, 3, trial.rounds, block);
    }
}
