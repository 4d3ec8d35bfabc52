// The ground's surface at a pixel.
#pragma once
#include "render/parts/cover.wgsl"
#include "render/parts/pages.wgsl"
#include "render/parts/parallax.wgsl"
#include "render/parts/relief.wgsl"

// The level of the mesh at a distance, with a fraction. It inverts ground_range_m.
fn ground_level_at(distance_m: f32) -> f32 {
    let doublings = log2(distance_m / ground_levels.first_range_m);
    let ramp = clamp((doublings - ground_levels.ramp_start) / (1 + RANGE_RAMP), 0, ground_levels.ramp_levels);
    return max(doublings - RANGE_RAMP * ramp, 0);
}

fn ground_distance(position: vec3f) -> f32 {
    return length(vec3f(position.xz, ground_levels.clearance_m));
}

// From finer levels than the mesh there, which fade into each other.
fn smooth_normal(position: vec3f) -> vec3f {
    let level = ground_level_at(ground_distance(position) / NORMAL_REACH);
    let place = pyramid_place(PYRAMID_GROUND, position.xz);
    let finer = ground_normal(pyramid_find(PYRAMID_GROUND, place, i32(ceil(level))));
    let coarser = ground_normal(pyramid_find(PYRAMID_GROUND, place, i32(ceil(level)) + 1));
    return normalize(mix(finer, coarser, smoothstep(-0.6, 0, level - ceil(level)) * saturate(level * 8)));
}

// The cover that goes with a page's level, as client/stream_pages.c asks for it.
fn cover_level_of(page_level: i32) -> i32 {
    let texel_m = ldexp(pyramids[PYRAMID_PAGES].texel_m.x, page_level);
    return i32(floor(pyramid_level(PYRAMID_COVER, texel_m) + 0.01));
}

// Pages are seen from above and would stretch on a cliff. There the layers are projected anew.
fn cliff_share(point: surface_point, page_level: f32) -> f32 {
    let is_near = saturate(f32(pyramids[PYRAMID_PAGES].baked_level) - page_level - 1);
    return (1 - smoothstep(0.5, 0.62, point.normal.y)) * is_near;
}

fn ground_material(point: surface_point, level: f32, dither: f32) -> material_mix {
    let cliff = cliff_share(point, level);
    var sum: material_mix;
    if (cliff < 1) {
        // Averaged over frames, the dither blends each level into the next.
        let hit = page_find(point.position.xz, i32(level + 0.5 * dither));
        sum = mix_add(sum, page_material(point, hit), 1 - cliff);
    }
    if (cliff > 0) {
        sum = mix_add(sum, layers_at(point, cover_level_of(i32(level))), cliff);
    }
    return sum;
}

fn ground_surface(on_mesh: surface_point, found: parallax, pixel: vec2i) -> surface {
    var point = on_mesh;
    point.position += drift_of(-point.position, point.normal) * found.rise_m;
    let dither = dither_at(pixel);
    let level = page_level(point);
    if (((pixel.x | pixel.y) & 1) == 0) {
        page_request(point.position.xz, i32(level));
    }
    let material = ground_material(point, level, dither);
    let cover_level = cover_level_of(i32(level + dither)) + CHARACTER_COARSENESS;
    let character = cover_map(cover_find(point.position.xz, cover_level), COVER_CHARACTER);
    let relief = relief_at(point, character.yzw);
    // Many sets have no occlusion of their own, and in shade their hollows would not show.
    let hollow = saturate(0.55 + 1.3 * material.colour.a);
    let openness = material.finish.y * hollow * pow(1 - character.x, 1.5);
    let gain = colour_gain(point.position.xz, cover_level - CHARACTER_COARSENESS);
    return surface(min(material.colour.rgb * relief.tint * gain, vec3f(0.92)),
                   bumped(bumped(point.normal, relief.bump), material.bump), material.finish.x,
                   openness, found.sunlit, 0);
}
