// How far scattered plants are seen.
#pragma once
#include "render/plant_buffers.h"

BOUND var<uniform> plants: plant_uniforms;

// 1 at the end of a tier's reach. It measures as client/plant_cells.c does, without knowing heights.
fn share_of_reach(position: vec2f, reach: u32) -> f32 {
    return length(vec3f(position, plants.clearance_m)) / max(plants.reach_m[reach], 1e-3);
}

// From 0 where plants have shadows, to 1 where the last cascade has ended.
fn beyond_cascades(position: vec3f) -> f32 {
    let clip = plants.views[CASCADE_COUNT - 1].clip_from_world * vec4f(position, 1);
    return smoothstep(0.86, 0.98, max(max(abs(clip.x), abs(clip.y)), abs(2 * clip.z - 1)));
}
