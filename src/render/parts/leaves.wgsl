// The light of leaves and grass, which are thin and many: it wraps around them and comes through.
#pragma once
#include "render/parts/light.wgsl"

// Sunlight gets up to this far past the first leaf that it meets, which softens a plant's own shadows.
// Far away it gets further, to hide the straight edge of an impostor's.
const PENETRATION_M = vec2f(0.9, 3);
const WAX_GLEAM = 0.012;

// Where to look for a leaf's shadow.
fn leaf_entry(position: vec3f, dither: f32) -> vec3f {
    return position + frame.sun * mix(PENETRATION_M.x, PENETRATION_M.y, smoothstep(30, 150, length(position))) * dither;
}

fn leaf_light(lit: surface, to_eye: vec3f, sun_visibility: f32) -> vec3f {
    let sun = daylight.sun * sun_visibility * saturate(0.35 + lit.openness);
    let to_sun = dot(lit.normal, frame.sun);
    let behind = -dot(to_eye, frame.sun);
    let matt = max(to_sun, 0.3 * saturate(0.6 + to_sun)) * (1 - 0.2 * behind);
    // What has passed through a leaf is richer in colour.
    let richness = lit.albedo / max(max(lit.albedo.r, lit.albedo.g), max(lit.albedo.b, 1e-4));
    let through = lit.translucency * (0.1 + 1.2 * pow(saturate(behind), 4)) * sqrt(richness);
    // Light that leaves pass to each other keeps shade from going black, and wax mirrors a little of the sky.
    let sky = ambient_light(normalize(lit.normal + UP), lit.openness);
    let passed_on = 0.1 * daylight.sun * saturate(2 * frame.sun.y) * (1 - sun_visibility) * saturate(0.6 + 0.4 * lit.normal.y);
    return lit.albedo * (sun * (matt + through) + 1.15 * sky + passed_on) + WAX_GLEAM * (sky + 0.6 * sun * matt);
}
