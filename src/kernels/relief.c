#define WIDE_LANES
#include "kernels/relief.h"

#include "kernels/kernel.h"
#include "kernels/masks.h"
#include "kernels/maths.h"

#define CENTRE (BUFFER(const float, 0) + p->layout.first + y * p->layout.stride + x)
#define RESULT (BUFFER(float, 1) + y * p->layout.stride + x)

// A gully forms over this many doublings of area either side of its threshold, on such slopes.
#define GULLY_FADE_OCTAVES 2.0f
#define GULLY_FLAT_DEG 2.0f
#define GULLY_STEEP_DEG 12.0f

// The sine of a slope's angle, or 0 for a fall.
LANE_FUNCTION vf sine_of_rise(vf rise) {
    rise = clamp_f(rise, 0.0f, 1e6f);
    return rise / sqrt_f(1.0f + rise * rise);
}

// The share of an even sky's light that comes from under a horizon: its angle's sine, squared.
LANE_FUNCTION vf light_under(vf rise) {
    vf square = min_f(rise * rise, 1e12f);
    return square / (1.0f + square);
}

KERNEL(gradient) {
    GLOBAL const float *centre = CENTRE;
    store_f32(RESULT, (load_f32(centre + p->offset) - load_f32(centre - p->offset)) * p->per_run_m);
}

KERNEL(curvature) {
    GLOBAL const float *centre = CENTRE;
    vf height = load_f32(centre);
    vf sum = 0.0f;
    for (int pair = 0; pair < p->pair_count; pair++) {
        // Differences first: they are exact, where a sum of heights would round away a gentle bend.
        int offset = p->offsets[pair];
        vf above = (height - load_f32(centre + offset)) + (height - load_f32(centre - offset));
        sum += above * p->weights[pair];
    }
    store_f32(RESULT, sum);
}

KERNEL(horizon) {
    GLOBAL const float *centre = CENTRE;
    vf height = load_f32(centre);
    vf hidden = 0.0f;
    for (int index = 0; index < HORIZON_LINES; index++) {
        horizon_line line = p->lines[index];
        vf ahead = 0.0f;
        vf behind = 0.0f;
        for (int step = 0; step < line.step_count; step++) {
            int offset = line.offset * p->multiples[step];
            ahead = max_f(ahead, (load_f32(centre + offset) - height) * p->per_multiple[step]);
            behind = max_f(behind, (load_f32(centre - offset) - height) * p->per_multiple[step]);
        }
        hidden += (light_under(ahead * line.per_step_m) + light_under(behind * line.per_step_m)) * line.share;
    }
    store_f32(RESULT, min_f(hidden, 1.0f));
}

KERNEL(stream_width) {
    store_f32(RESULT, sqrt_f(load_f32(CENTRE)));
}

#define WANTS(mask) (p->wanted & MASK_BIT(mask))
#define PLANE(mask) (BUFFER(float, 0) + (mask) * p->plane + y * p->stride + x)

KERNEL(finish_masks) {
    if (WANTS(MASK_SLOPE)) {
        vf east = load_f32(PLANE(MASK_SLOPE));
        vf south = load_f32(PLANE(MASK_ASPECT));
        vf square = east * east + south * south;
        if (p->has_steepness) {
            square = max_f(square, load_f32(PLANE(MASK_GULLY)));
        }
        store_f32(PLANE(MASK_SLOPE), atan2_f(sqrt_f(square), 1.0f) * DEGREES_PER_RADIAN);
        if (WANTS(MASK_ASPECT)) {
            vf degrees = atan2_f(-east, south) * DEGREES_PER_RADIAN;
            store_f32(PLANE(MASK_ASPECT), choose_f(degrees < 0.0f, degrees + 360.0f, degrees));
        }
    }
    if (WANTS(MASK_CAVITY)) {
        // Curvature times radius is how much the slope changes across the hollow, at any scale.
        store_f32(PLANE(MASK_CAVITY), sine_of_rise(load_f32(PLANE(MASK_CAVITY)) * -p->cavity_radius_m));
    }
    if (WANTS(MASK_FLOW)) {
        store_f32(PLANE(MASK_FLOW), 2.0f * log2_f(max_f(load_f32(PLANE(MASK_FLOW)), 1e-9f)));
    }
    if (WANTS(MASK_GULLY)) {
        vf octaves = load_f32(PLANE(MASK_FLOW)) - p->gully_log2_area;
        vf steep = smoothstep_f(GULLY_FLAT_DEG, GULLY_STEEP_DEG, load_f32(PLANE(MASK_SLOPE)));
        store_f32(PLANE(MASK_GULLY), smooth_f(0.5f + octaves * (0.5f / GULLY_FADE_OCTAVES)) * steep);
    }
    if (WANTS(MASK_DEPTH) || WANTS(MASK_SHORE)) {
        vf depth = 0.0f;
        vf shore = p->no_shore_m;
        if (p->has_sea) {
            vf under = p->sea_level_m - load_f32(PLANE(MASK_HEIGHT));
            depth = max_f(under, 0.0f);
            shore = choose_f(under >= 0.0f, 0.0f, load_f32(PLANE(MASK_SHORE)));
        }
        store_f32(PLANE(MASK_DEPTH), depth);
        store_f32(PLANE(MASK_SHORE), shore);
    }
}
