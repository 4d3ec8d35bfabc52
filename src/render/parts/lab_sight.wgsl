// Where a pixel's ray meets the lab's planes.
#pragma once
#include "render/parts/lab.wgsl"

BOUND var depth_map: texture_depth_2d;

struct lab_sight {
    plane: i32, // or -1
    point: surface_point,
    place: vec2f,
    level: i32,
    depth_m: f32,  // of the relief, after fading
    drift: vec2f,  // see drift_of
    per_texel: vec2f, // a step of one texel that way
}

fn sight_of(pixel: vec2i) -> lab_sight {
    let ray = ray_through(vec2f(pixel) + 0.5 + frame.jitter);
    var seen: lab_sight;
    seen.point = point_seen(ray, frame.eye.y / max(-ray.y, 1e-4), UP);
    let east_m = seen.point.position.x + frame.eye.x;
    let solo = i32(frame.settings.solo);
    seen.plane = select(clamp(i32(floor(east_m / PLANE_PITCH_M + 0.5 * PLANE_COUNT)), 0, PLANE_COUNT - 1), solo - 1, solo > 0);
    seen.place = (seen.point.position - plane_centre(seen.plane)).xz;
    if (ray.y >= 0 || (solo == 0 && any(abs(seen.place) > vec2f(0.5 * PLANE_SIDE_M)))) {
        seen.plane = -1;
    }

    // As pages do, it allows for a filter that takes several taps along a slanted footprint.
    let long_m = max(length(seen.point.per_x), length(seen.point.per_y));
    let finest = select(0, mesh_level(), frame.settings.error > 0);
    seen.level = max(level_for(max(seen.point.footprint_m, long_m / PAGE_ANISOTROPY)), finest);
    seen.depth_m = frame.settings.depth * fade_at(seen.point.position);
    seen.drift = drift_of(-ray, UP).xz;
    seen.per_texel = seen.drift * texel_m_of(seen.level) / max(length(seen.drift), 1e-6);
    return seen;
}

fn sees_mesh(pixel: vec2i) -> bool {
    return textureLoad(depth_map, pixel, 0) > 0;
}

// In texels from the flat plane's point, towards the eye.
fn mesh_travel(pixel: vec2i, seen: lab_sight) -> f32 {
    let position = ray_through(vec2f(pixel) + 0.5 + frame.jitter) * frame.near_m / textureLoad(depth_map, pixel, 0);
    return dot((position - seen.point.position).xz, seen.per_texel) / max(dot(seen.per_texel, seen.per_texel), 1e-12);
}
