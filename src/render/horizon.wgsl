// Marches from each texel's ground towards the sun.
#include "render/horizon.h"
#include "render/parts/heights.wgsl"

BOUND var<uniform> horizon: horizon_uniforms;
BOUND var horizon_maps: texture_storage_2d_array<rgba8unorm, write>;

// A texel holds the angle from the skyline up to the sun: 0.5 for none, 0 and 1 for this much.
const ANGLE_RANGE = 0.1;

fn height_at(place: vec2f, detail_m: f32) -> f32 {
    return ground_height(ground_find(place, i32(pyramid_level(PYRAMID_GROUND, detail_m))));
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn find_horizon(@builtin(global_invocation_id) id: vec3u) {
    let map = horizon.maps[id.z];
    let side = i32(textureDimensions(horizon_maps).x);
    let texel = vec2i(id.xy) + vec2i(0, horizon.first_row);
    let texel_m = map.extent_m / f32(side);
    let start = map.origin + (vec2f((texel - map.first_texel.xy) & vec2i(side - 1)) + 0.5) * texel_m;
    // The rim is filled too, so that filtering at the world's edge has neighbours.
    if (any(start < frame.bounds.xy - 2 * texel_m) || any(start > frame.bounds.zw + 2 * texel_m)) {
        textureStore(horizon_maps, texel, id.z, vec4f(1));
        return;
    }

    let floor_m = select(frame.lowest_m, frame.sea_level_m, frame.has_sea != 0) - frame.eye.y;
    let ground_m = max(height_at(start, texel_m), floor_m);
    let sun_angle = asin(frame.sun.y);
    let lowest_slope = tan(sun_angle - ANGLE_RANGE);
    var steepest = lowest_slope;
    for (var distance_m = 1.5 * texel_m; ; distance_m += 0.12 * distance_m + 0.6 * texel_m) {
        let place = start + normalize(frame.sun.xz) * distance_m;
        if (!is_over_world(place) || ground_m + frame.eye.y + steepest * distance_m > frame.highest_m) {
            break;
        }
        steepest = max(steepest, (height_at(place, texel_m + 0.02 * distance_m) - ground_m) / distance_m);
    }
    textureStore(horizon_maps, texel, id.z, vec4f(0.5 + 0.5 * (sun_angle - atan(steepest)) / ANGLE_RANGE));
}
