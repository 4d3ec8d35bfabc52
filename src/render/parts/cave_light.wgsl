// Light where rock hides the sky.
#pragma once
#include "render/parts/light.wgsl"

const LAMP_COLOUR = vec3f(1, 0.88, 0.72) * 1.7; // on a white wall close by, once exposed
const LAMP_REACH_M = 8.0;                      // where it has fallen to half

// The share of daylight, from what a cave's mesh left in the colour target's alpha. On rock that is its root.
// On plain ground it is what is hidden, so that a cleared target is open sky.
fn cave_daylight(kind: u32, stored: f32) -> f32 {
    return select(select(1, stored * stored, kind == KIND_CAVE), 1 - stored, kind == KIND_GROUND);
}

// Shadow maps do not reach through a mountain, so the sun goes out with the last of the daylight.
fn under_rock(open: surface, kind: u32, daylight_share: f32) -> surface {
    var lit = open;
    lit.openness = daylight_share * select(open.openness, 1, kind == KIND_CAVE);
    lit.sunlit *= smoothstep(0, 0.05, daylight_share);
    return lit;
}

// The lamp is held above the right shoulder, since light from the eye itself would hide all relief. It shows only
// where daylight fails.
fn cave_glow(lit: surface, position: vec3f, daylight_share: f32) -> vec3f {
    let to_lamp = 0.4 * UP + 0.5 * normalize(frame.ray_per_x) - position;
    let facing = saturate(0.25 + 0.75 * dot(lit.normal, normalize(to_lamp)));
    let falloff = 1 / (1 + dot(to_lamp, to_lamp) / (LAMP_REACH_M * LAMP_REACH_M));
    let darkness = (1 - daylight_share) * (1 - daylight_share);
    // Daylight that has come round a corner has no direction left, and reaches the roof too.
    let bounced = 2 * luminance(daylight.sky_above) * daylight_share * (1 - daylight_share);
    return lit.albedo * (LAMP_COLOUR * (facing * falloff * darkness / daylight.exposure) + bounced);
}
