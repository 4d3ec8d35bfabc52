// Rules turn masks into layer weights. Layers are painted in order, each over those before it,
// and the first takes whatever is left.
#pragma once

#include "kernels/masks.h"

enum { MAX_LAYERS = 16, MAX_RULES = 64, MAX_RULE_RANGES = 8, MAX_MASK_IMAGES = 16 };

// An edge that nothing reaches, for a range that is open on one side.
#define RANGE_OPEN 1e30f

// Holds fully between rise_end and fall_start, and fades to nothing at the outer two.
// In the mask's own units. An aspect range may run past 360 to cross north.
typedef struct rule_range {
    int32_t mask; // a mask_id, or MASK_COUNT + the number of a mask image (0 to 1)
    float rise_start, rise_end, fall_start, fall_end;
} rule_range;

// Covers the ground where all its ranges hold. A layer covers what any of its rules does.
typedef struct rule {
    int32_t layer;
    int32_t image;  // a mask image that scales the cover, or -1
    float strength; // 0 to 1
    float patches;  // about this share of the ground is covered, in noise-shaped patches; 1 is all
    float noise;    // how far noise moves the edges, in widths of their fades
    float noise_size_m;
    uint32_t seed;
    int32_t range_count;
    rule_range ranges[MAX_RULE_RANGES];
} rule;

// Plain data, frozen in a world's manifest. Rules are in the order of their layers.
typedef struct rule_set {
    int32_t layer_count, rule_count;
    // Not 0: covers are shares, scaled to a total of one, instead of being painted in order.
    // That suits weights that were made in another tool.
    int32_t shares;
    rule rules[MAX_RULES];
} rule_set;

// Buffers: 0 a rule_set; 1 masks, a float plane for each mask_id; 2 mask images, a float plane
// each; 3 weights, a byte plane a layer. A texel's bytes total exactly 255.
typedef struct rules_params {
    int32_t mask_stride, mask_plane; // elements from row to row, and plane to plane; images too
    int32_t weight_stride, weight_plane;
    // Texel (x, y) of the launch lies at origin + (first + x) * spacing.
    int32_t first_x, first_y;
    float origin_x_m, origin_z_m, spacing_x_m, spacing_z_m;
} rules_params;
KERNEL_DECLARE(rules);
