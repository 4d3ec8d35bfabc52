// The three planes that pictures are projected from.
#pragma once
#include "render/parts/frame.wgsl"

// Looping over set bits, lanes that need different things still work side by side.
fn bits_where(holds: vec4<bool>) -> i32 {
    return dot(vec4i(holds), vec4i(1, 2, 4, 8));
}

// One of three planes: the world's directions for right and for down the picture.
alias projection = mat2x3f;

fn projection_along(axis: i32) -> projection {
    let right = select(vec3f(1, 0, 0), vec3f(0, 0, 1), axis == 0);
    return projection(right, select(-UP, vec3f(0, 0, 1), axis == 1));
}

// Shares of the planes across X, Y and Z. Slight ones are dropped, so gentle ground pays for one.
fn plane_shares(normal: vec3f, sharpness: f32) -> vec3f {
    let size = max(abs(normal), vec3f(1e-6));
    let strengths = pow(size / max(size.x, max(size.y, size.z)), vec3f(sharpness));
    let kept = max(strengths - 0.1, vec3f(0));
    return kept / (kept.x + kept.y + kept.z);
}
