#include "kernels/light.h"

#include "kernels/ground_frame.h"
#include "kernels/kernel.h"
#include "kernels/rgba.h"
#include "kernels/srgb.h"

// At full strength, an enlarged material's bumps would pass for landforms.
#define BUMP_STRENGTH 0.5f

TABLE float sun_colour[3] = {2.7f, 2.25f, 1.7f};
TABLE float sky_colour[3] = {0.32f, 0.45f, 0.72f};
TABLE float water_colour[3] = {0.012f, 0.05f, 0.085f};
TABLE float water_absorption[3] = {9.0f, 3.6f, 2.6f};

// Straight through the darks, with a shoulder that keeps the shape of sunlit snow.
LANE_FUNCTION vf tone_map(vf light) {
    return linear_to_srgb(1.0f - exp2_f(-1.6f * light));
}

KERNEL(light) {
    GLOBAL const float *masks = BUFFER(const float, 0) + y * p->mask_stride + x;
    int at = y * p->stride + x;
    vu colour = load_u32(BUFFER(const uint32_t, 1) + at);
    vu surface = load_u32(BUFFER(const uint32_t, 1) + p->plane + at);

    vector3 normal = ground_normal(masks, p->mask_plane);
    vf bump = normal.y * (BUMP_STRENGTH / 127.5f);
    normal.x = normal.x * p->exaggeration + (rgba_channel(surface, 0) - 127.5f) * bump;
    normal.z = normal.z * p->exaggeration - (rgba_channel(surface, 1) - 127.5f) * bump;
    normal = normalise(normal);

    vf depth = max_f(p->sea_level_m - load_f32(masks + MASK_HEIGHT * p->mask_plane), 0.0f) / p->sea_depth_m;
    vf sun_seen = load_f32(BUFFER(const float, 2) + at);
    vf facing = SUN_UP * normal.y - SUN_LEVEL * 0.70710678f * (normal.x + normal.z);
    vf sun = max_f(facing, 0.0f) * sun_seen;
    vf open = 1.0f - load_f32(masks + MASK_OCCLUSION * p->mask_plane);
    vf hollow = load_f32(masks + MASK_CAVITY * p->mask_plane);
    vf sky = open * open * (1.0f - 0.5f * hollow) * rgba_channel(surface, 3) * (1.0f / 255);

    vf lit[4];
    for (int channel = 0; channel < 3; channel++) {
        vf albedo = srgb_to_linear(rgba_channel(colour, channel) * (1.0f / 255));
        vf ground = albedo * (sun_colour[channel] * (sun + 0.06f) + sky_colour[channel] * sky);
        vf water = water_colour[channel] * (0.7f + 0.7f * sun_seen);
        vf clear = choose_f(depth > 0.0f, 0.75f * exp2_f(-water_absorption[channel] * depth), 1.0f);
        lit[channel] = tone_map(mix_f(water, ground, clear));
    }
    lit[3] = 1.0f;
    store_u32(BUFFER(uint32_t, 3) + at, rgba_pack(lit));
}
