// How much of the ground one rule covers.
#pragma once

#include "kernels/maths.h"
#include "kernels/noise.h"
#include "kernels/rules.h"

// The lanes' place in the mask planes and in the world.
typedef struct rule_site {
    GLOBAL const float *masks;
    GLOBAL const float *images;
    int plane;
    vf x_m, z_m;
} rule_site;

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

// Spread about evenly from -1 to 1.
LANE_FUNCTION vf rule_noise(GLOBAL const rule *rule, const rule_site *site) {
    float per_metre = 1.0f / rule->noise_size_m;
    vf noise = 3.2f * noise_fractal(site->x_m * per_metre, site->z_m * per_metre, 3, 0.65f, rule->seed);
    return clamp_f(noise / sqrt_f(0.8f + 0.6f * noise * noise), -1.0f, 1.0f);
}

LANE_FUNCTION vf rule_cover(GLOBAL const rule *rule, const rule_site *site) {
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
        vf noise = rule_noise(rule, site);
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
