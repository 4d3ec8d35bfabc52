// A whole BC7 block in one mode: fitting its lines, and packing them into 128 bits.
#pragma once

#include "kernels/bc7_line.h"

// A stake that settles the parity, for a channel that must come out exactly 0 or 255.
#define STAKE_EXACT 1e3f

typedef struct bc7_goal {
    block_channel texels[4];
    vf stakes[4]; // how much each channel counts in the choice of parity
    vmask is_flat, is_opaque;
    moments total; // of all four channels
} bc7_goal;

typedef struct bc7_block {
    int mode;
    vmask swapped; // mode 4: the colour takes the finer indices
    vi variant;    // the partition or the rotation
    vi shape, anchors;
    bc7_line lines[BC7_MAX_SUBSETS]; // with two planes, the second is the scalar's
    vf indices[2][BLOCK_TEXELS];     // likewise
    block_channel decoded[4];
} bc7_block;

LANE_FUNCTION void load_goal(const block_run *run, GLOBAL const int32_t *rgba, bc7_goal *goal) {
    vi texels[BLOCK_TEXELS];
    load_blocks(run, rgba, texels);
    vi changes = 0;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        changes |= texels[i] ^ texels[0];
        for (int c = 0; c < 4; c++) {
            goal->texels[c][i] = rgba_channel((vu)texels[i], c);
        }
    }
    vmask one_alpha = rgba_channel((vu)changes, ALPHA) == 0.0f;
    vmask is_clear = one_alpha & (goal->texels[ALPHA][0] == 0.0f);
    goal->is_flat = changes == 0;
    goal->is_opaque = one_alpha & (goal->texels[ALPHA][0] == 255.0f);
    goal->stakes[0] = goal->stakes[1] = goal->stakes[2] = 1.0f;
    goal->stakes[ALPHA] = choose_f(goal->is_opaque | is_clear, STAKE_EXACT, 1.0f);
    goal->total = measure_moments(goal->texels, 4, WHOLE_BLOCK);
}

LANE_FUNCTION vf squared_error(const bc7_goal *goal, const bc7_block *block) {
    vf sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        for (int c = 0; c < 4; c++) {
            vf miss = block->decoded[c][i] - goal->texels[c][i];
            sums[c] = add_exact_product(sums[c], miss, miss);
        }
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

LANE_FUNCTION void begin_block(bc7_block *block, int mode, vmask swapped, vi variant) {
    int subsets = bc7_modes[mode].subsets;
    block->mode = mode;
    block->swapped = swapped;
    block->variant = variant;
    block->shape = block->anchors = 0;
    for (int lane = 0; lane < LANES && subsets > 1; lane++) {
        int row = BC7_SHAPE_ROW(subsets, LANE(variant, lane));
        LANE(block->shape, lane) = (int32_t)bc7_shapes[row];
        LANE(block->anchors, lane) = bc7_anchors[row];
    }
}

// Fits the members, and gives them their indices and decoded values.
LANE_FUNCTION void fit_subset(const bc7_goal *goal, vi members, const moments *total, line_format format,
                              int subset, bc7_block *block) {
    vf steps[BLOCK_TEXELS];
    bc7_line line;
    fit_line(goal->texels, members, total, goal->stakes, format, &line, steps);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf weight = step_weight(steps[i], format);
        replace_f(&block->indices[0][i], is_member(members, i), steps[i]);
        for (int c = 0; c < 4; c++) {
            vf value =
                c < format.channels ? decode_weight(line.ends[0][c], line.ends[1][c], weight) : (vf)255.0f;
            replace_f(&block->decoded[c][i], is_member(members, i), value);
        }
    }
    block->lines[subset] = line;
}

// `channels` is 4 if the mode has alpha, else 3. It is apart so that callers can make it a constant.
LANE_FUNCTION line_format subset_format(int number, int channels, int rounds) {
    bc7_mode mode = bc7_modes[number];
    return (line_format){channels, mode.colour_bits, mode.parity, mode.index_bits, rounds};
}

// Mode 6.
LANE_FUNCTION void fit_whole(const bc7_goal *goal, int rounds, bc7_block *block) {
    begin_block(block, 6, NO_LANE, 0);
    fit_subset(goal, WHOLE_BLOCK, &goal->total, subset_format(6, 4, rounds), 0, block);
}

// The subsets are taken from the last, and the first has the moments that are left.
LANE_FUNCTION void fit_subsets(const bc7_goal *goal, int channels, int rounds, bc7_block *block) {
    moments rest = goal->total;
#pragma nounroll
    for (int subset = bc7_modes[block->mode].subsets - 1; subset >= 0; subset--) {
        vi members = BC7_MEMBERS(block->shape, subset);
        moments own = subset > 0 ? measure_moments(goal->texels, channels, members) : rest;
        subtract_moments(&rest, &own, channels);
        fit_subset(goal, members, &own, subset_format(block->mode, channels, rounds), subset, block);
    }
}

// Alpha trades places with the channel that a rotation names.
LANE_FUNCTION void rotate_channels(vi rotation, vf *channels) {
    vf alpha = channels[ALPHA];
    for (int c = 0; c < ALPHA; c++) {
        channels[ALPHA] = choose_f(rotation == c + 1, channels[c], channels[ALPHA]);
        channels[c] = choose_f(rotation == c + 1, alpha, channels[c]);
    }
}

LANE_FUNCTION vi plane_index_bits(const bc7_block *block, int plane) {
    bc7_mode mode = bc7_modes[block->mode];
    return choose_i(plane ? block->swapped == 0 : block->swapped, mode.scalar_index_bits, mode.index_bits);
}

LANE_FUNCTION void decode_planes(line_format colour, line_format scalar, bc7_block *block) {
    vf ends[2][4];
    for (int end = 0; end < 2; end++) {
        for (int c = 0; c < 4; c++) {
            ends[end][c] = c < ALPHA ? block->lines[0].ends[end][c] : block->lines[1].ends[end][0];
        }
        rotate_channels(block->variant, ends[end]);
    }
    vi rotation = block->variant;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf weights[2] = {step_weight(block->indices[0][i], colour),
                         step_weight(block->indices[1][i], scalar)};
        for (int c = 0; c < 4; c++) {
            vf weight = choose_f(rotation == (c + 1) % 4, weights[1], weights[0]);
            block->decoded[c][i] = decode_weight(ends[0][c], ends[1][c], weight);
        }
    }
}

LANE_FUNCTION void fit_planes(const bc7_goal *goal, int rounds, bc7_block *block) {
    bc7_mode mode = bc7_modes[block->mode];
    line_format colour = {3, mode.colour_bits, PARITY_NONE, plane_index_bits(block, 0), rounds};
    line_format scalar = {1, mode.alpha_bits, PARITY_NONE, plane_index_bits(block, 1), rounds};
    block_channel rotated[4];
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        vf texel[4] = {goal->texels[0][i], goal->texels[1][i], goal->texels[2][i], goal->texels[3][i]};
        rotate_channels(block->variant, texel);
        for (int c = 0; c < 4; c++) {
            rotated[c][i] = texel[c];
        }
    }
    moments total = measure_moments(rotated, 3, WHOLE_BLOCK);
    fit_line(rotated, WHOLE_BLOCK, &total, goal->stakes, colour, &block->lines[0], block->indices[0]);
    total = measure_moments(rotated + ALPHA, 1, WHOLE_BLOCK);
    fit_line(rotated + ALPHA, WHOLE_BLOCK, &total, goal->stakes, scalar, &block->lines[1], block->indices[1]);
    decode_planes(colour, scalar, block);
}

// Shifts 1 to 31 bits in at the top. A block's fields total 128, so the first ends at the bottom.
LANE_FUNCTION void push_bits(vu *words, vi value, vi count) {
    for (int i = 0; i < 4; i++) {
        words[i] = words[i] >> (vu)count | (i < 3 ? words[i + 1] : (vu)value) << (vu)(32 - count);
    }
}

// A line runs backwards where its anchor's index would have its top bit set.
LANE_FUNCTION vmask must_reverse(const vf *indices, vi index_bits, vi anchor) {
    vf index = indices[0];
    for (int i = 1; i < BLOCK_TEXELS; i++) {
        index = choose_f(anchor == i, indices[i], index);
    }
    return index >= to_float((vi)1 << (index_bits - 1));
}

LANE_FUNCTION void push_pair(vu *words, vi first, vi second, int bits, vmask reversed) {
    push_bits(words, choose_i(reversed, second | first << bits, first | second << bits), 2 * bits);
}

LANE_FUNCTION void push_ends(vu *words, const bc7_block *block, const vmask *reversed) {
    bc7_mode mode = bc7_modes[block->mode];
    int parity_bits = mode.parity != PARITY_NONE;
    for (int c = 0; c < (mode.alpha_bits ? 4 : 3); c++) {
        bool is_scalar = c == ALPHA && mode.scalar_index_bits;
        for (int subset = 0; subset < mode.subsets; subset++) {
            int line = is_scalar ? 1 : subset, channel = is_scalar ? 0 : c;
            push_pair(words, block->lines[line].codes[0][channel] >> parity_bits,
                      block->lines[line].codes[1][channel] >> parity_bits,
                      c == ALPHA ? mode.alpha_bits : mode.colour_bits, reversed[line]);
        }
    }
    for (int subset = 0; subset < mode.subsets && parity_bits; subset++) {
        const bc7_line *line = &block->lines[subset];
        if (mode.parity == PARITY_A_SUBSET) {
            push_bits(words, line->codes[0][0] & 1, 1);
        } else {
            push_pair(words, line->codes[0][0] & 1, line->codes[1][0] & 1, 1, reversed[subset]);
        }
    }
}

// `reversed` and `anchors` have a bit a texel.
LANE_FUNCTION void push_indices(vu *words, const vf *indices, int bits, vi reversed, vi anchors) {
#pragma unroll
    for (int row = 0; row < BLOCK_TEXELS; row += BLOCK_SIDE) {
        vi packed = 0, count = 0;
        for (int i = row; i < row + BLOCK_SIDE; i++) {
            vi index = to_int(indices[i]);
            packed |= choose_i(is_member(reversed, i), index ^ ((1 << bits) - 1), index) << count;
            count += choose_i(is_member(anchors, i), bits - 1, bits);
        }
        push_bits(words, packed, count);
    }
}

LANE_FUNCTION void keep_words(const vu *words, vmask wanted, vu *kept) {
    for (int i = 0; i < 4; i++) {
        kept[i] = (vu)replace_i((vi)kept[i], wanted, (vi)words[i]);
    }
}

LANE_FUNCTION void push_head(vu *words, const bc7_block *block) {
    bc7_mode mode = bc7_modes[block->mode];
    int variant_bits = mode.partition_bits + mode.rotation_bits;
    vi variant = block->variant | choose_i(block->swapped, 1 << variant_bits, 0);
    push_bits(words, (variant << 1 | 1) << block->mode, block->mode + 1 + variant_bits + mode.swap_bits);
}

LANE_FUNCTION void push_subsets(vu *words, const bc7_block *block) {
    bc7_mode mode = bc7_modes[block->mode];
    vmask reversed[BC7_MAX_SUBSETS];
    vi reversed_texels = 0, anchor_texels = 0;
    for (int subset = 0; subset < mode.subsets; subset++) {
        vi anchor = BC7_ANCHOR(block->anchors, subset);
        reversed[subset] = must_reverse(block->indices[0], mode.index_bits, anchor);
        reversed_texels |= choose_i(reversed[subset], BC7_MEMBERS(block->shape, subset), 0);
        anchor_texels |= (vi)1 << anchor;
    }
    push_ends(words, block, reversed);
    push_indices(words, block->indices[0], mode.index_bits, reversed_texels, anchor_texels);
}

// The coarser indices come first.
LANE_FUNCTION void push_planes(vu *words, const bc7_block *block) {
    bc7_mode mode = bc7_modes[block->mode];
    vmask reversed[2];
    for (int plane = 0; plane < 2; plane++) {
        reversed[plane] = must_reverse(block->indices[plane], plane_index_bits(block, plane), 0);
    }
    push_ends(words, block, reversed);
    for (int plane = 0; plane < 2; plane++) {
        vf indices[BLOCK_TEXELS];
        for (int i = 0; i < BLOCK_TEXELS; i++) {
            indices[i] = choose_f(block->swapped, block->indices[1 - plane][i], block->indices[plane][i]);
        }
        vmask is_reversed = choose_i(block->swapped, reversed[1 - plane], reversed[plane]);
        push_indices(words, indices, plane ? mode.scalar_index_bits : mode.index_bits,
                     choose_i(is_reversed, EVERY_TEXEL, 0), 1);
    }
}

// Replaces `kept` in the wanted lanes.
LANE_FUNCTION void pack_block(const bc7_block *block, vmask wanted, vu *kept) {
    vu words[4] = {0, 0, 0, 0};
    push_head(words, block);
    if (bc7_modes[block->mode].scalar_index_bits) {
        push_planes(words, block);
    } else {
        push_subsets(words, block);
    }
    keep_words(words, wanted, kept);
}

// Returns the lanes where the block was wanted and its error the least so far.
LANE_FUNCTION vmask keep_if_better(const bc7_block *block, vf error, vmask wanted, vf *least, vu *kept) {
    vmask better = wanted & (error < *least);
    if (any_lane(better)) {
        *least = choose_f(better, error, *least);
        pack_block(block, better, kept);
    }
    return better;
}

// Packs the first texel's colour, exactly.
LANE_FUNCTION void pack_flat(const bc7_goal *goal, vu *words) {
    bc7_block block;
    begin_block(&block, 5, NO_LANE, 0);
    vf colour[3] = {goal->texels[0][0], goal->texels[1][0], goal->texels[2][0]};
    line_format format = {3, bc7_modes[5].colour_bits, PARITY_NONE, bc7_modes[5].index_bits};
    block.lines[0] = (bc7_line){0};
    aim_first_step(colour, EVERY_LANE, format, &block.lines[0]);
    block.lines[1].codes[0][0] = block.lines[1].codes[1][0] = to_int(goal->texels[ALPHA][0]);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        block.indices[0][i] = 1.0f;
        block.indices[1][i] = 0.0f;
    }
    words[0] = words[1] = words[2] = words[3] = 0;
    pack_block(&block, EVERY_LANE, words);
}
