#include "kernels/plant_cover.h"

#include "kernels/kernel.h"
#include "kernels/rule_cover.h"

// Woody plants gather in hollows and on slopes that face north, so that forests follow the land.
LANE_FUNCTION vf clumps_at(const plant_cover_params *p, const rule_site *site, vf rise_z) {
    float per_metre = 1.0f / p->clump_size_m;
    vf noise = noise_fractal(site->x_m * per_metre, site->z_m * per_metre, p->clump_octaves, 0.65f, p->seed);
    if (p->is_woody) {
        noise += 0.8f * site_value(site, MASK_CAVITY) + 0.6f * clamp_f(rise_z, -0.3f, 0.3f);
    }
    return mix_f(1.0f, smoothstep_f(-0.04f, 0.18f, noise), p->clumping);
}

KERNEL(plant_cover) {
    GLOBAL const rule_set *set = BUFFER(const rule_set, 0);
    GLOBAL const float *masks = BUFFER(const float, 1) + x;
    vf node = to_float(x + lane_index());
    vf row = floor_f((node + 0.5f) / (float)p->stride);
    rule_site site = {masks, masks + MASK_COUNT * p->plane, p->plane,
                      p->west_m + (node - row * (float)p->stride) * p->step_x_m,
                      p->north_m + row * p->step_z_m};
    site_noise noise;
    noise.count = 0;
    vf cover = 0.0f;
    bool has_rules = false;
    for (int i = 0; i < set->rule_count; i++) {
        if (set->rules[i].layer == p->species) {
            has_rules = true;
            cover = max_f(cover, rule_cover(&set->rules[i], &site, &noise));
        }
    }
    cover = has_rules ? cover : (vf)1.0f;
    if (any_lane(cover > 0.0f)) {
        cover *= clumps_at(p, &site, load_f32(BUFFER(const float, 2) + x));
    }
    store_f32(BUFFER(float, 3) + x, saturate_f(cover));
}
