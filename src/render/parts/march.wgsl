// Finds where a ray enters a relief. Heights run from 0 to 1, and a ray is followed by its height.
// The including shader defines:
//
//     struct relief_ray { texels: f32, ... }  // how many it crosses from top to bottom
//     fn probe(ray: ptr<function, relief_ray>, ray_height: f32) -> relief_probe
#pragma once
#include "render/parallax.h"

// What lies under a point of the ray. A relief with no bounds gives tops of 1.
struct relief_probe {
    height: f32,
    near_top: f32, // nothing within NEAR_REACH texels is higher
    far_top: f32,  // nor within FAR_REACH
    room: f32,     // how much further the ray may fall before those two stop holding
}

// Two heights of the ray on either side of the surface, and how far above it each is.
struct bracket {
    above: vec2f,
    below: vec2f,
}

fn secant_of(span: bracket) -> f32 {
    return mix(span.above.x, span.below.x, saturate(span.above.y / max(span.above.y - span.below.y, 1e-6)));
}

fn refined(ray: ptr<function, relief_ray>, found: bracket, secants: i32) -> f32 {
    var span = found;
    for (var i = 0; i < secants; i++) {
        let ray_height = secant_of(span);
        let next = vec2f(ray_height, ray_height - probe(ray, ray_height).height);
        span = bracket(select(span.above, next, next.y > 0), select(next, span.below, next.y > 0));
    }
    return select(span.below.x, secant_of(span), secants > 0);
}

// Leaps as far as the bounds prove empty, and otherwise takes one of `steps` even steps. Unlike
// cones, these bounds are made after layers are blended, and a filter between them stays a bound.
fn march(ray: ptr<function, relief_ray>, steps: f32, secants: i32) -> f32 {
    let per_texel = 1 / max((*ray).texels, 1e-3);
    let least = max(1, FULL_STEPS_TEXELS * per_texel) / steps;
    var span = bracket(vec2f(1, 0), vec2f(1, 0));
    loop {
        let ray_height = span.below.x;
        let under = probe(ray, ray_height);
        span.below.y = ray_height - under.height;
        if (span.below.y <= 0) {
            break;
        }
        let clear = min(ray_height - vec2f(under.near_top, under.far_top), vec2f(NEAR_REACH, FAR_REACH) * per_texel);
        span.above = span.below;
        span.below.x = max(ray_height - max(least, min(max(clear.x, clear.y), under.room)), 0);
    }
    return refined(ray, span, secants);
}

// The usual way, for comparison: every step is read, with no early exit.
fn march_evenly(ray: ptr<function, relief_ray>, steps: f32, secants: i32) -> f32 {
    var span = bracket(vec2f(1, 0), vec2f(1, 0));
    var has_hit = false;
    for (var step = 0.0; step <= steps; step += 1) {
        let ray_height = 1 - step / steps;
        let next = vec2f(ray_height, ray_height - probe(ray, ray_height).height);
        span = bracket(select(next, span.above, has_hit | (next.y <= 0)), select(next, span.below, has_hit));
        has_hit |= next.y <= 0;
    }
    return refined(ray, span, secants);
}

fn march_as_set(ray: ptr<function, relief_ray>, chosen: settings) -> f32 {
    if (chosen.march == MARCH_BOUNDED) {
        return march(ray, chosen.steps, i32(chosen.secant));
    }
    return march_evenly(ray, chosen.steps, 3 * i32(chosen.secant));
}

// The share of the sun that reaches a point of the relief. `ray` leads from there to the sun.
// Steps widen with distance, and so does the penumbra.
fn self_shadow(ray: ptr<function, relief_ray>, height: f32, steps: i32) -> f32 {
    var sunlit = 1.0;
    for (var step = 1; step <= steps && sunlit > 0; step++) {
        let share = f32(step) / f32(steps);
        let rise = (1 - height) * share * share;
        let hidden = probe(ray, height + rise).height - height - rise;
        sunlit = min(sunlit, 1 - hidden / (0.04 + 0.5 * rise));
    }
    return saturate(sunlit);
}
