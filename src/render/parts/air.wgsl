// The atmosphere's make-up, and the layout of the picture of the sky.
#pragma once
#include "render/parts/frame.wgsl"

// Per metre at the ground, and the heights over which they fall by a factor of e.
const AIR_SCATTERING = vec3f(5.8e-6, 13.5e-6, 33.1e-6);
const AIR_HEIGHT_M = 8000.0;
const HAZE_HEIGHT_M = 1400.0;

fn haze_scattering() -> f32 {
    return 1.7e-5 * frame.settings.haze;
}

// Across, the angle around from the sun; down, the angle up from the horizon. Both are squared,
// for more texels where the sky changes fastest.
fn sky_uv(direction: vec3f) -> vec2f {
    let around = acos(clamp(dot(normalize(direction.xz + 1e-6), normalize(frame.sun.xz)), -1, 1));
    return sqrt(vec2f(around, 2 * asin(saturate(direction.y))) / PI);
}

fn sky_direction(uv: vec2f) -> vec3f {
    let angles = uv * uv * vec2f(PI, PI / 2);
    let sunward = normalize(frame.sun.xz);
    let level = sunward * cos(angles.x) + vec2f(-sunward.y, sunward.x) * sin(angles.x);
    return vec3f(level.x, 0, level.y) * cos(angles.y) + UP * sin(angles.y);
}

// Henyey and Greenstein's phase function.
fn forward_scattering(cosine: f32, bias: f32) -> f32 {
    return (1 - bias * bias) / (4 * PI * pow(1 + bias * bias - 2 * bias * cosine, 1.5));
}
