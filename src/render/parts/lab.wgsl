// The lab's planes and their relief. Places are metres from a plane's centre.
#pragma once
#include "render/lab.h"
#include "render/parts/march.wgsl"
#include "render/parts/noise.wgsl"
#include "render/parts/palette.wgsl"
#include "render/parts/surface.wgsl"

BOUND var lab_reliefs: texture_2d_array<f32>;

struct relief_ray {
    texels: f32,
    level: i32,
    uv_bottom: vec2f,
    uv_span: vec2f,
}

fn probe(ray: ptr<function, relief_ray>, ray_height: f32) -> relief_probe {
    let uv = (*ray).uv_bottom + (*ray).uv_span * ray_height;
    let under = textureSampleLevel(lab_reliefs, repeat_sampler, uv, (*ray).level, 0);
    return relief_probe(under.x, under.y, under.z, 1);
}

fn texel_m_of(level: i32) -> f32 {
    return ldexp(frame.settings.repeat / f32(textureDimensions(lab_reliefs).x), level);
}

fn level_for(texel_m: f32) -> i32 {
    return clamp(i32(log2(texel_m / texel_m_of(0))), 0, LAB_LEVELS - 1);
}

fn mesh_level() -> i32 {
    return level_for(1.4 * PLANE_SIDE_M / (MESH_SIDE - 1));
}

// It passes `place` at `height`, and moves by `span` from the relief's bottom to its top.
fn ray_through_place(place: vec2f, height: f32, span: vec2f, level: i32) -> relief_ray {
    let per_m = ldexp(1 / frame.settings.repeat, -level);
    let texels = max(abs(span.x), abs(span.y)) / texel_m_of(level);
    return relief_ray(texels, level, (place - height * span) * per_m, span * per_m);
}

fn height_at(place: vec2f, level: i32) -> f32 {
    var ray = ray_through_place(place, 0, vec2f(0), level);
    return probe(&ray, 0).height;
}

fn mean_height() -> f32 {
    return palette.layers[i32(frame.settings.layer)].mean_height;
}

// From the eye. A plane that fills the view lies at the origin.
fn plane_centre(plane: i32) -> vec3f {
    let east_m = select((f32(plane) - 0.5 * (PLANE_COUNT - 1)) * PLANE_PITCH_M, 0, frame.settings.solo > 0);
    return vec3f(east_m, 0, 0) - frame.eye;
}

fn fade_at(position: vec3f) -> f32 {
    return parallax_fade_at(length(position));
}
