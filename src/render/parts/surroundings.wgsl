// What lies around the world: a plain at its lowest height, and its own cut edges.
#pragma once
#include "render/parts/heights.wgsl"
#include "render/parts/light.wgsl"

const SKY_DEPTH_M = 1e7;

struct sighting {
    light: vec3f,
    depth_m: f32, // along the view's axis
}

// The depth at which a ray from outside meets one of the world's edges below the ground.
fn edge_depth(ray: vec3f) -> f32 {
    let direction = select(ray.xz, vec2f(1e-9), ray.xz == vec2f(0));
    let low = frame.bounds.xy / direction;
    let high = frame.bounds.zw / direction;
    let enter_m = max(min(low.x, high.x), min(low.y, high.y));
    if (enter_m <= 0 || enter_m >= min(max(low.x, high.x), max(low.y, high.y))) {
        return SKY_DEPTH_M;
    }
    let position = ray * enter_m;
    let level = i32(pyramid_level(PYRAMID_GROUND, 4 * enter_m * frame.pixel_angle));
    return select(SKY_DEPTH_M, enter_m, position.y < ground_height(ground_find(position.xz, level)));
}

// For a ray that meets nothing that was drawn.
fn surroundings(ray: vec3f) -> sighting {
    let floor_m = frame.lowest_m - frame.eye.y;
    let plain_m = select(SKY_DEPTH_M, min(floor_m / ray.y, 0.9 * SKY_DEPTH_M), ray.y < 0 && floor_m < 0);
    let edge_m = edge_depth(ray);
    let depth_m = min(plain_m, edge_m);
    if (depth_m == SKY_DEPTH_M) {
        return sighting(sky_with_sun(normalize(ray)), depth_m);
    }
    let position = ray * depth_m;
    let place = frame.eye.xz + position.xz;
    let span_m = depth_m * frame.pixel_angle * inverseSqrt(abs(ray.y) + 0.01);
    let mottle = noise_at(place, 30000, span_m).zw + noise_at(place, 2300, span_m).wz;
    let albedo = palette.lowland_albedo * exp2(0.3 * mottle.x + mottle.y * vec3f(0.3, 0.1, 0.1));
    let ground = surface(albedo * select(1, 0.5, edge_m < plain_m), UP, 1, 1, 1, 0);
    return sighting(light_from(ground, -normalize(ray), cloud_shadow(position)), depth_m);
}
