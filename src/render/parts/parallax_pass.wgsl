// The part of a parallax pass that is the same on pages and on cliffs. Besides what
// parts/march.wgsl needs, the including shader defines:
//
//     const IS_FOR_CLIFFS, SHADOW_STEPS
//     fn ray_at_point(point: surface_point, page_level: f32) -> relief_ray  // sets `depth_m`
//     fn ray_aimed(ray: relief_ray, bottom: vec3f, span: vec3f) -> relief_ray
//     fn ray_march(ray: ptr<function, relief_ray>) -> f32
#pragma once
#include "render/parts/depth.wgsl"
#include "render/parts/ground_surface.wgsl"
#include "render/parts/march.wgsl"

BOUND var parallax_found: texture_storage_2d<r32uint, write>;

fn parallax_at(point: surface_point, level: f32, fade: f32) -> parallax {
    let start = ray_at_point(point, level);
    let depth_m = start.depth_m * fade * frame.settings.amplitude / CENTRED_SCALE;
    if (depth_m < 0.25 * point.footprint_m) {
        return parallax(0, 1);
    }
    let span = drift_of(-point.position, point.normal) * depth_m;
    var ray = ray_aimed(start, point.position - 0.5 * span, span);
    let height = ray_march(&ray);

    var sunlit = 1.0;
    if (frame.settings.self_shadow > 0 && dot(frame.sun, point.normal) > -0.2) {
        let to_sun = drift_of(frame.sun, point.normal) * depth_m;
        ray = ray_aimed(start, point.position + (height - 0.5) * span - height * to_sun, to_sun);
        sunlit = self_shadow(&ray, height, SHADOW_STEPS);
    }
    // Shadows go before the relief does, so that neither ends at an edge.
    let strength = fade * smoothstep(0.25, 3, depth_m / point.footprint_m);
    return parallax((height - 0.5) * depth_m, mix(1, sunlit, strength));
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn find_parallax(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if (any(pixel >= frame.size)) {
        return;
    }
    let drawn = drawn_at(pixel);
    let position = drawn.ray * drawn.depth_m;
    let fade = parallax_fade(position);
    if (drawn.depth_m == 0 || surface_kind(drawn.shape) != KIND_GROUND || fade == 0) {
        return;
    }
    let point = point_seen(drawn.ray, drawn.depth_m, smooth_normal(position));
    let level = page_level(point);
    if ((cliff_share(point, level) > 0.5) == IS_FOR_CLIFFS) {
        textureStore(parallax_found, pixel, parallax_pack(parallax_at(point, level, fade)));
    }
}
