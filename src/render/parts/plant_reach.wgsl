// How far scattered plants are seen.
#pragma once
#include "render/plant_buffers.h"

BOUND var<uniform> plants: plant_uniforms;

// 1 at the end of a tier's reach. It measures as client/plant_cells.c does, without knowing heights.
fn share_of_reach(position: vec2f, reach: u32) -> f32 {
    return length(vec3f(position, plants.clearance_m)) / max(plants.reach_m[reach], 1e-3);
}
