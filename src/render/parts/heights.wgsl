// The ground's shape.
#pragma once
#include "render/parts/pyramid.wgsl"

BOUND var ground_heights: texture_2d<u32>; // the bits of floats, which not every adapter filters
BOUND var ground_normals: texture_2d<f32>; // and in alpha, 0 where there is a hole

// These two are metres above the eye.
fn ground_sample(texel: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(ground_heights, texel, 0).x) - frame.eye.y;
}

fn ground_height(hit: tile_hit) -> f32 {
    let corner = vec2i(hit.texel);
    let share = fract(hit.texel);
    if (all(share == vec2f(0))) {
        return ground_sample(corner);
    }
    let north = mix(ground_sample(corner), ground_sample(corner + vec2i(1, 0)), share.x);
    let south = mix(ground_sample(corner + vec2i(0, 1)), ground_sample(corner + vec2i(1, 1)), share.x);
    return mix(north, south, share.y);
}

fn ground_find(position: vec2f, level: i32) -> tile_hit {
    return pyramid_find(PYRAMID_GROUND, pyramid_place(PYRAMID_GROUND, position), level);
}

fn ground_texel(hit: tile_hit) -> vec4f {
    return textureSampleLevel(ground_normals, clamp_sampler, atlas_uv(PYRAMID_GROUND, hit.texel + 0.5), 0);
}

fn ground_normal(hit: tile_hit) -> vec3f {
    return normalize(ground_texel(hit).xyz * 1023 - 512);
}

// East and north along the ground, and its normal: the frame of the pages' normals.
fn ground_frame(normal: vec3f) -> mat3x3f {
    let east = normalize(vec3f(max(normal.y, 1e-4), -normal.x, 0));
    return mat3x3f(east, cross(normal, east), normal);
}

fn is_over_world(position: vec2f) -> bool {
    return all(position >= frame.bounds.xy) && all(position <= frame.bounds.zw);
}
