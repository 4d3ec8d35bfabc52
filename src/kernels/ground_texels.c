#define WIDE_LANES
#include "kernels/ground_texels.h"

#include "kernels/kernel.h"
#include "kernels/masks.h"

LANE_FUNCTION int offset_in(plane_layout layout, int x, int y) {
    return layout.first + y * layout.stride + x;
}

LANE_FUNCTION void store_share(GLOBAL uint8_t *to, vf share) {
    store_u8(to, to_int(saturate_f(share) * 255.0f + 0.5f));
}

KERNEL(gather_ground) {
    GLOBAL uint8_t *to = BUFFER(uint8_t, 2) + offset_in(p->to, x, y);
    if (p->with_masks) {
        GLOBAL const float *masks = BUFFER(const float, 0) + offset_in(p->masks, x, y);
        int plane = p->masks.plane;
        store_share(to + PLANE_SLOPE * p->to.plane, load_f32(masks + MASK_SLOPE * plane) * (1.0f / 90.0f));
        store_share(to + PLANE_CURVATURE * p->to.plane,
                    0.5f + load_f32(masks + MASK_CURVATURE * plane) * (0.5f / p->curvature_scale));
        store_share(to + PLANE_CAVITY * p->to.plane, load_f32(masks + MASK_CAVITY * plane));
        store_share(to + PLANE_FLOW * p->to.plane, (load_f32(masks + MASK_FLOW * plane) - p->flow_low) *
                                                       (1.0f / (p->flow_high - p->flow_low)));
        store_share(to + PLANE_OCCLUSION * p->to.plane, load_f32(masks + MASK_OCCLUSION * plane));
    }
    GLOBAL const uint8_t *weights = BUFFER(const uint8_t, 1) + offset_in(p->weights, x, y);
    for (int layer = 0; layer < p->layer_count; layer++) {
        store_u8(to + (PLANE_FIRST_LAYER + layer) * p->to.plane, load_u8(weights + layer * p->weights.plane));
    }
}

LANE_FUNCTION vi sum_of_four(GLOBAL const uint8_t *from, int stride) {
    vi upper = load_u16((GLOBAL const uint16_t *)from);
    vi lower = load_u16((GLOBAL const uint16_t *)(from + stride));
    return (upper & 255) + (upper >> 8) + (lower & 255) + (lower >> 8);
}

// Halves go to the even side, so that levels do not drift upwards.
LANE_FUNCTION vi quarter_of(vi sum) {
    return (sum + 1 + ((sum >> 2) & 1)) >> 2;
}

KERNEL(halve_ground) {
    GLOBAL const uint8_t *from = BUFFER(const uint8_t, 0) + offset_in(p->from, 2 * x, 2 * y);
    GLOBAL uint8_t *to = BUFFER(uint8_t, 1) + offset_in(p->to, x, y);
    for (int plane = 0; p->with_masks && plane < PLANE_FIRST_LAYER; plane++) {
        store_u8(to + plane * p->to.plane,
                 quarter_of(sum_of_four(from + plane * p->from.plane, p->from.stride)));
    }
    // Rounding the running total keeps the sum at 255, and an absent layer at zero.
    vi total = 0;
    vi before = 0;
    for (int plane = PLANE_FIRST_LAYER; plane < PLANE_FIRST_LAYER + p->layer_count; plane++) {
        total += sum_of_four(from + plane * p->from.plane, p->from.stride);
        store_u8(to + plane * p->to.plane, quarter_of(total) - before);
        before = quarter_of(total);
    }
}

KERNEL(interleave_planes) {
    GLOBAL const uint8_t *from = BUFFER(const uint8_t, 0) + offset_in(p->from, x, y);
    vu texel = 0;
    for (int channel = 0; channel < 4; channel++) {
        texel |= (vu)load_u8(from + channel * p->from.plane) << (8 * channel);
    }
    store_u32(BUFFER(uint32_t, 1) + y * p->from.stride + x, texel);
}
