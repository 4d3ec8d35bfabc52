#include "kernels/rules.h"

#include "kernels/kernel.h"
#include "kernels/rule_cover.h"

// Turns covers into the share of the ground that each layer and those before it hold.
LANE_FUNCTION void stack_painted(vf *covers, int count) {
    vf left = 1.0f;
    for (int layer = count - 1; layer >= 0; layer--) {
        vf cover = covers[layer];
        covers[layer] = left;
        left *= 1.0f - cover;
    }
}

LANE_FUNCTION void stack_shares(vf *covers, int count) {
    for (int layer = 1; layer < count; layer++) {
        covers[layer] += covers[layer - 1];
    }
    vf total = covers[count - 1];
    for (int layer = 0; layer < count; layer++) {
        covers[layer] = choose_f(total > 1e-6f, covers[layer] / max_f(total, 1e-6f), 1.0f);
    }
}

KERNEL(rules) {
    GLOBAL const rule_set *set = BUFFER(const rule_set, 0);
    int at = y * p->mask_stride + x;
    rule_site site = {
        .masks = BUFFER(const float, 1) + at,
        .images = BUFFER(const float, 2) + at,
        .plane = p->mask_plane,
        .x_m = p->origin_x_m + to_float(p->first_x + x + lane_index()) * p->spacing_x_m,
        .z_m = p->origin_z_m + (float)(p->first_y + y) * p->spacing_z_m,
    };

    site_noise noise;
    noise.count = 0;

    int count = set->layer_count;
    vf covers[MAX_LAYERS];
    for (int layer = 0, next = 0; layer < count; layer++) {
        vf cover = 0.0f;
        for (; next < set->rule_count && set->rules[next].layer == layer; next++) {
            cover = max_f(cover, rule_cover(&set->rules[next], &site, &noise));
        }
        covers[layer] = cover;
    }
    if (set->shares) {
        stack_shares(covers, count);
    } else {
        stack_painted(covers, count);
    }

    // Rounding the running total keeps the sum at 255, and an absent layer at zero.
    GLOBAL uint8_t *weights = BUFFER(uint8_t, 3) + y * p->weight_stride + x;
    vi before = 0;
    for (int layer = 0; layer < count; layer++) {
        vi through = to_int(covers[layer] * 255.0f + 0.5f);
        store_u8(weights + layer * p->weight_plane, through - before);
        before = through;
    }
}
