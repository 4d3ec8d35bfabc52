// How much of the ground one rule covers.
#pragma once

#include "kernels/maths.h"
#include "kernels/rules.h"
#include "kernels/shared_noise.h"

// The lanes' place in the mask planes and in the world.
typedef struct rule_site {
    GLOBAL const float *masks;
    GLOBAL const float *images;
    int plane;
    vf x_m, z_m;
} rule_site;

// The noise at a site, for the last few sizes that rules asked for. Only `count` needs setting, to 0.
enum { KEPT_LATTICES = 4 };
typedef struct site_noise {
    int count;
    float sizes_m[KEPT_LATTICES];
    noise_lattice lattices[KEPT_LATTICES];
} site_noise;

LANE_FUNCTION vf site_value(const rule_site *site, int mask) {
    return mask < MASK_COUNT ? load_f32(site->masks + mask * site->plane)
                             : load_f32(site->images + (mask - MASK_COUNT) * site->plane);
}

// How far inside a range the value is: 0 where a fade starts, 1 where it ends, and on past both.
LANE_FUNCTION vf range_depth(GLOBAL const rule_range *range, vf value) {
    if (range->mask == MASK_ASPECT) {
        float middle = 0.5f * (range->rise_end + range->fall_start);
        value += round_f((middle - value) * (1.0f / 360.0f)) * 360.0f;
    }
    vf depth = RANGE_OPEN;
    if (range->rise_start > -RANGE_OPEN) {
        depth = (value - range->rise_start) * (1.0f / (range->rise_end - range->rise_start));
    }
    if (range->fall_end < RANGE_OPEN) {
        depth = min_f(depth, (range->fall_end - value) * (1.0f / (range->fall_end - range->fall_start)));
    }
    return depth;
}

LANE_FUNCTION const noise_lattice *lattice_of_size(site_noise *kept, const rule_site *site, float size_m) {
    for (int i = 0; i < KEPT_LATTICES && i < kept->count; i++) {
        if (kept->sizes_m[i] == size_m) {
            return &kept->lattices[i];
        }
    }
    int slot = kept->count++ % KEPT_LATTICES;
    kept->sizes_m[slot] = size_m;
    find_lattice(site->x_m * (1.0f / size_m), site->z_m * (1.0f / size_m), &kept->lattices[slot]);
    return &kept->lattices[slot];
}

// Spread about evenly from -1 to 1.
LANE_FUNCTION vf rule_noise(GLOBAL const rule *rule, const rule_site *site, site_noise *kept) {
    vf noise = 3.2f * noise_on_lattice(lattice_of_size(kept, site, rule->noise_size_m), rule->seed);
    return clamp_f(noise / sqrt_f(0.8f + 0.6f * noise * noise), -1.0f, 1.0f);
}

LANE_FUNCTION vf rule_cover(GLOBAL const rule *rule, const rule_site *site, site_noise *kept) {
    vf depth = RANGE_OPEN;
    for (int i = 0; i < rule->range_count; i++) {
        depth = min_f(depth, range_depth(&rule->ranges[i], site_value(site, rule->ranges[i].mask)));
    }

    // Noise is most of the cost, and changes nothing far from an edge.
    bool patchy = rule->patches < 1.0f;
    vmask reachable = depth + rule->noise > 0.0f;
    if (!any_lane(reachable)) {
        return 0.0f;
    }
    if (patchy || (rule->noise > 0.0f && any_lane(reachable & (depth - rule->noise < 1.0f)))) {
        vf noise = rule_noise(rule, site, kept);
        depth += noise * rule->noise;
        if (patchy) {
            // The curve follows the noise's spread, and at its ends leaves nothing or everything.
            float share = 2.0f * rule->patches - 1.0f;
            depth = min_f(depth, 0.5f + 2.0f * noise + share * (1.7f + 0.8f * share * share));
        }
    }

    vf cover = smooth_f(depth) * rule->strength;
    return rule->image < 0 ? cover : cover * saturate_f(site_value(site, MASK_COUNT + rule->image));
}
