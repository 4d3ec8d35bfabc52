// Which layers cover the ground, and their blend.
#pragma once
#include "render/parts/material.wgsl"
#include "render/parts/pyramid.wgsl"

BOUND var cover_maps: texture_2d_array<f32>;

alias layer_weights = array<vec4f, LAYER_LIMIT / 4>;

fn cover_find(position: vec2f, level: i32) -> vec2f {
    // Past the world's edge, a tile's border is not the edge's own texel.
    let inset_m = ldexp(pyramids[PYRAMID_COVER].texel_m.xy, vec2i(max(level, pyramids[PYRAMID_COVER].baked_level) - 1));
    let inside = min(max(position, frame.bounds.xy + inset_m), frame.bounds.zw - inset_m);
    let hit = pyramid_find(PYRAMID_COVER, pyramid_place(PYRAMID_COVER, inside), level);
    return atlas_uv(PYRAMID_COVER, hit.texel);
}

fn cover_map(uv: vec2f, map: i32) -> vec4f {
    return textureSampleLevel(cover_maps, clamp_sampler, uv, map, 0);
}

// What the colour map multiplies the ground's albedo by; see formats/colour_map.h.
fn colour_gain(position: vec2f, level: i32) -> vec3f {
    if (palette.gain_map == 0) {
        return vec3f(1);
    }
    let stored = cover_map(cover_find(position, level), palette.gain_map).rgb;
    return exp2((stored - palette.gain_neutral) * palette.gain_stops);
}

fn baked_texel_m(pyramid: i32) -> f32 {
    return ldexp(pyramids[pyramid].texel_m.x, pyramids[pyramid].baked_level);
}

// From 0 where pages are baked, to 1 where they are four times as fine. Detail that the bake lacks
// comes in by this share, so composed pages agree with their baked parents.
fn beyond_bake(point: surface_point) -> f32 {
    return saturate(0.5 * log2(baked_texel_m(PYRAMID_PAGES) / point.footprint_m));
}

// Weights are metres apart, and seen from nearer their ramps would be a blur. So noise breaks
// mixtures up into ragged patches. The total is one.
fn weights_at(point: surface_point, level: i32) -> layer_weights {
    let uv = cover_find(point.position.xz, level);
    let breakup = beyond_bake(point);
    let repeat_m = clamp(exp2(round(log2(baked_texel_m(PYRAMID_COVER))) + 6), 64, WRAP_M);
    let place = frame.eye_wrapped.xz + point.position.xz;
    let broad = noise_at(place, repeat_m, point.footprint_m);
    let fine = noise_at(place.yx, repeat_m / 16, point.footprint_m);
    let noise = 1.6 * broad.zw + 0.9 * broad.xy + 1.3 * fine.zw + 0.7 * fine.xy;
    // Close up, the height blend draws the edges instead.
    let contrast = 1 + breakup * 2.2 / blend_sharpness(point.footprint_m);

    var weights: layer_weights;
    var total = 0.0;
    for (var map = 0; map * 4 < palette.count; map++) {
        // Each layer looks at the two noises from its own angle.
        let angles = (vec4f(0, 1, 2, 3) + f32(4 * map)) * 2.4;
        let lift = (cos(angles) * noise.x + sin(angles) * noise.y) * breakup;
        let stored = max(cover_map(uv, COVER_WEIGHTS + map), vec4f(1e-9));
        weights[map] = exp2((log2(stored) + lift) * contrast);
        total += dot(weights[map], vec4f(1));
    }
    for (var map = 0; map * 4 < palette.count; map++) {
        weights[map] /= total;
    }
    return weights;
}

// Every layer at a point, with a total of one.
fn layers_blended(point: surface_point, given: layer_weights) -> material_mix {
    var weights = given;
    let sharpness = blend_sharpness(point.footprint_m);
    // A sharp blend hides slight layers, so they need not be read.
    let slightest = min(0.002 * sharpness * sharpness, 0.04);
    var layers = 0;
    for (var map = 0; map * 4 < palette.count; map++) {
        layers |= bits_where(weights[map] > vec4f(slightest)) << u32(4 * map);
    }
    var sum: material_mix;
    for (; layers != 0; layers &= layers - 1) {
        let layer = firstTrailingBit(layers);
        let material = material_at(layer, point, beyond_bake(point));
        let rise = material.colour.a - palette.layers[layer].mean_height;
        sum = mix_add(sum, material, blend_share(weights[layer / 4][layer % 4], rise, sharpness));
    }
    return mix_add(material_mix(), sum, 1);
}

// `level` is the cover's.
fn layers_at(point: surface_point, level: i32) -> material_mix {
    return layers_blended(point, weights_at(point, level));
}
