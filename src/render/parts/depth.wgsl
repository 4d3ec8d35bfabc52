// What the geometry passes left at each pixel, and where its shaded colour goes.
#pragma once
#include "render/parts/frame.wgsl"

BOUND var depth_map: texture_depth_2d;
BOUND var surface_shapes: texture_2d<f32>;
// The colour for the screen, and in alpha the nearness: one over the root of the depth.
BOUND var shaded: texture_storage_2d<rgba16float, write>;

struct drawn_pixel {
    ray: vec3f,
    depth_m: f32, // 0 where nothing was drawn
    shape: vec4f, // see packed_surface
}

fn ray_at(pixel: vec2i) -> vec3f {
    return ray_through(vec2f(pixel) + 0.5 + frame.jitter);
}

fn drawn_at(pixel: vec2i) -> drawn_pixel {
    let depth = textureLoad(depth_map, pixel, 0);
    return drawn_pixel(ray_at(pixel), select(0, frame.near_m / depth, depth > 0), textureLoad(surface_shapes, pixel, 0));
}

fn write_shaded(pixel: vec2i, colour: vec3f, depth_m: f32) {
    textureStore(shaded, pixel, vec4f(colour, inverseSqrt(depth_m)));
}
