// Chooses which BC7 blocks are worth fitting. The texels' moments predict how well each partition
// and rotation will do, so each lane fits only its own most promising few.
#pragma once

#include "kernels/bc7_block.h"

enum { BC7_ROTATIONS = 4 };

#ifdef KNOLL_OPENCL
#define COUNT_BITS popcount
#else
#define COUNT_BITS __builtin_popcount
#endif

// Mode 4 gives its finer indices to the plane that varies more, or with TRIAL_OTHER_SWAP to the other one.
enum { TRIAL_OTHER_SWAP = 1, TRIAL_NOT_OPAQUE = 2 };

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
    int partitions; // how many to look at; the first half suit smooth pictures
} bc7_search;

// About these shares of the variance along a line are lost between its four or eight steps.
#define COARSE_LOSS 0.055f
#define FINE_LOSS 0.012f
#define SUBSET_LOSS 0.02f // likewise, for whichever a partitioned mode has

// Positive floats sort as their bits do.
LANE_FUNCTION vi forecast_key(vf error, vi variant) {
    return (float_bits(max_f(error, 0.0f)) & -BC7_PARTITIONS) | variant;
}

// A variant is a rotation, plus BC7_ROTATIONS if the colour varies more than the scalar and so should have
// the finer indices. The scatter matrix's norm stands in for the variance along the colour's line.
LANE_FUNCTION void forecast_rotations(const bc7_goal *goal, vi *forecasts) {
    vf scatter[4][4];
    find_scatter(&goal->total, 4, scatter);
#pragma unroll
    for (int rotation = 0; rotation < BC7_ROTATIONS; rotation++) {
        int apart = (rotation + ALPHA) % 4;
        vf trace = 0.0f, squares = 0.0f;
        for (int a = 0; a < 4; a++) {
            trace += a == apart ? (vf)0.0f : scatter[a][a];
            for (int b = 0; b <= a; b++) {
                squares += a == apart || b == apart ? (vf)0.0f
                                                    : scatter[a][b] * scatter[a][b] * (a == b ? 1.0f : 2.0f);
            }
        }
        vf along = sqrt_f(squares), scalar = scatter[apart][apart];
        vf error = trace - along + min_f(along, scalar) * COARSE_LOSS + max_f(along, scalar) * FINE_LOSS;
        forecasts[rotation] =
            forecast_key(error, choose_i(along > scalar, rotation + BC7_ROTATIONS, rotation));
    }
}

// Partitions are judged in the plane of the block's two main axes. With a texel as the complex number z,
// a subset's spread follows from its sums of z and of z squared.
typedef struct plane_sums {
    vf real, imaginary, square_real, square_imaginary;
} plane_sums;

LANE_FUNCTION plane_sums add_sums(plane_sums a, plane_sums b, float sign) {
    return (plane_sums){a.real + sign * b.real, a.imaginary + sign * b.imaginary,
                        a.square_real + sign * b.square_real, a.square_imaginary + sign * b.square_imaginary};
}

// Returns the scatter's trace, as measured along axes of AXIS_LENGTH.
LANE_FUNCTION vf find_plane(const bc7_goal *goal, vf (*axes)[4]) {
    vf scatter[4][4], along[4];
    vf trace = find_scatter(&goal->total, 4, scatter);
    find_axis(scatter, 4, axes[0]);
    for (int c = 0; c < 4; c++) {
        along[c] = dot_channels(scatter[c], axes[0], 4);
    }
    vf scale = 1.0f / max_f(dot_channels(along, axes[0], 4), 1.0f);
    for (int a = 0; a < 4; a++) {
        for (int b = 0; b <= a; b++) {
            scatter[a][b] = scatter[b][a] = scatter[a][b] - along[a] * scale * along[b];
        }
    }
    find_axis(scatter, 4, axes[1]);
    return trace * (AXIS_LENGTH * AXIS_LENGTH);
}

// For each row, the sums of every choice among its texels.
typedef plane_sums row_sums[1 << BLOCK_SIDE];

LANE_FUNCTION vf sum_rows(const bc7_goal *goal, row_sums *rows) {
    vf axes[2][4];
    vf trace = find_plane(goal, axes);
    vf centre[2] = {dot_channels(goal->total.sums, axes[0], 4) * (1.0f / BLOCK_TEXELS),
                    dot_channels(goal->total.sums, axes[1], 4) * (1.0f / BLOCK_TEXELS)};
#pragma nounroll
    for (int row = 0; row < BLOCK_SIDE; row++) {
        rows[row][0] = (plane_sums){0};
#pragma unroll
        for (int x = 0; x < BLOCK_SIDE; x++) {
            vf real = dot_texel(goal->texels, row * BLOCK_SIDE + x, axes[0], 4, -centre[0]);
            vf imaginary = dot_texel(goal->texels, row * BLOCK_SIDE + x, axes[1], 4, -centre[1]);
            plane_sums own = {real, imaginary, real * real - imaginary * imaginary, 2.0f * real * imaginary};
            for (int earlier = 0; earlier < 1 << x; earlier++) {
                rows[row][earlier | 1 << x] = earlier ? add_sums(rows[row][earlier], own, 1.0f) : own;
            }
        }
    }
    return trace;
}

LANE_FUNCTION plane_sums sum_members(const row_sums *rows, uint32_t members) {
    plane_sums sums = rows[0][members & 15];
    for (int row = 1; row < BLOCK_SIDE; row++) {
        sums = add_sums(sums, rows[row][members >> (row * BLOCK_SIDE) & 15], 1.0f);
    }
    return sums;
}

// Twice what a subset's own mean and line take from the error, less a part that all partitions share.
LANE_FUNCTION vf forecast_gain(plane_sums sums, uint32_t members) {
    float share = 1.0f / (float)COUNT_BITS(members);
    vf real = sums.real * sums.real * share, imaginary = sums.imaginary * sums.imaginary * share;
    vf stretch = sums.square_real - (real - imaginary);
    vf shear = sums.square_imaginary - sums.real * sums.imaginary * (2.0f * share);
    return (real + imaginary) * ((1.0f + SUBSET_LOSS) / (1.0f - SUBSET_LOSS)) +
           sqrt_f(stretch * stretch + shear * shear);
}

LANE_FUNCTION void forecast_partitions(const bc7_goal *goal, int subsets, int count, vi *forecasts) {
    row_sums rows[BLOCK_SIDE];
    vf most = sum_rows(goal, rows) * 2.25f; // more than the gains can total
    plane_sums total = sum_members(rows, EVERY_TEXEL);
#pragma nounroll
    for (int partition = 0; partition < count; partition++) {
        uint32_t shape = bc7_shapes[BC7_SHAPE_ROW(subsets, partition)];
        plane_sums rest = total;
        vf error = most;
        for (int subset = 1; subset < subsets; subset++) {
            plane_sums own = sum_members(rows, BC7_MEMBERS(shape, subset));
            rest = add_sums(rest, own, -1.0f);
            error -= forecast_gain(own, BC7_MEMBERS(shape, subset));
        }
        forecasts[partition] = forecast_key(error - forecast_gain(rest, BC7_MEMBERS(shape, 0)), partition);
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

LANE_FUNCTION void begin_search(bc7_search *search, int partitions) {
    search->partitions = partitions;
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

LANE_FUNCTION vi choose_variant(bc7_search *search, const bc7_goal *goal, bc7_trial trial) {
    bc7_mode mode = bc7_modes[trial.mode];
    vi *forecasts = search->forecasts[mode.subsets - 1];
    int partitions = mode.subsets == 2 ? search->partitions : BC7_PARTITIONS;
    if (!search->has_forecasts[mode.subsets - 1]) {
        search->has_forecasts[mode.subsets - 1] = true;
        if (mode.subsets == 1) {
            forecast_rotations(goal, forecasts);
        } else if (mode.subsets == 2) {
            forecast_partitions(goal, 2, partitions, forecasts);
        } else {
            forecast_partitions(goal, 3, partitions, forecasts);
        }
    }
    int variants = 1 << (mode.partition_bits + mode.rotation_bits);
    return variant_of_rank(forecasts, variants < partitions ? variants : partitions, trial.rank);
}

LANE_FUNCTION void fit_trial(bc7_search *search, const bc7_goal *goal, bc7_trial trial, bc7_block *block) {
    bc7_mode mode = bc7_modes[trial.mode];
    if (trial.mode == 6) {
        fit_whole(goal, trial.rounds, block);
        return;
    }
    vi variant = choose_variant(search, goal, trial);
    if (mode.scalar_index_bits) {
        vmask swapped = trial.options & TRIAL_OTHER_SWAP ? variant < BC7_ROTATIONS : variant >= BC7_ROTATIONS;
        begin_block(block, trial.mode, mode.swap_bits ? swapped : NO_LANE, variant & (BC7_ROTATIONS - 1));
        fit_planes(goal, trial.rounds, block);
        return;
    }
    begin_block(block, trial.mode, NO_LANE, variant);
    if (mode.alpha_bits) {
        fit_subsets(goal, 4, trial.rounds, block);
    } else {
        fit_subsets(goal, 3, trial.rounds, block);
    }
}
