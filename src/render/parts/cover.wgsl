// Which layers cover the ground, and their blend.
#pragma once
#include "render/parts/material.wgsl"
#include "render/parts/pyramid.wgsl"

BOUND var cover_maps: texture_2d_array<f32>;

alias layer_weights = array<vec4f, LAYER_LIMIT / 4>;

fn cover_find(position: vec2f, level: i32) -> vec2f {
    let hit = pyramid_find(PYRAMID_COVER, pyramid_place(PYRAMID_COVER, position), level);
    return atlas_uv(PYRAMID_COVER, hit.texel);
}

fn cover_map(uv: vec2f, map: i32) -> vec4f {
    return textureSampleLevel(cover_maps, clamp_sampler, uv, map, 0);
}

fn baked_texel_m(pyramid: i32) -> f32 {
    return ldexp(pyramids[pyramid].texel_m.x, pyramids[pyramid].baked_level);
}

// Weights are metres apart, and seen from nearer their ramps would be a blur. So wherever pages are
// finer than the baked ones, noise breaks mixtures up into ragged patches. The total is one.
fn weights_at(point: surface_point, level: i32) -> layer_weights {
    let uv = cover_find(point.position.xz, level);
    let breakup = saturate(0.5 * log2(baked_texel_m(PYRAMID_PAGES) / point.footprint_m));
    let repeat_m = clamp(exp2(round(log2(baked_texel_m(PYRAMID_COVER))) + 5), 64, WRAP_M);
    let wrapped = frame.eye_wrapped + point.position;
    let place = wrapped.xz + wrapped.y;
    let noise = noise_at(place, repeat_m, point.footprint_m).zw * 2.6 +
                noise_at(place.yx, repeat_m / 8, point.footprint_m).zw * 2.2;

    var weights: layer_weights;
    var total = 0.0;
    for (var map = 0; map * 4 < palette.count; map++) {
        // Each layer looks at the two noises from its own angle.
        let angles = (vec4f(0, 1, 2, 3) + f32(4 * map)) * 2.4;
        let lift = (cos(angles) * noise.x + sin(angles) * noise.y) * breakup;
        let stored = max(cover_map(uv, COVER_WEIGHTS + map), vec4f(1e-9));
        weights[map] = exp2((log2(stored) + lift) * (1 + 0.7 * breakup));
        total += dot(weights[map], vec4f(1));
    }
    for (var map = 0; map * 4 < palette.count; map++) {
        weights[map] /= total;
    }
    return weights;
}

// Every layer at a point, with a total of one. `level` is the cover's.
fn layers_at(point: surface_point, level: i32) -> material_mix {
    var weights = weights_at(point, level);
    let sharpness = blend_sharpness(point.footprint_m);
    // A sharp blend hides slight layers, so they need not be read.
    let slightest = min(0.002 * sharpness * sharpness, 0.04);
    var sum: material_mix;
    for (var layer = 0; layer < palette.count; layer++) {
        let weight = weights[layer / 4][layer % 4];
        if (weight > slightest) {
            let material = material_at(layer, point);
            let rise = material.colour.a - palette.layers[layer].mean_height;
            sum = mix_add(sum, material, blend_share(weight, rise, sharpness));
        }
    }
    return mix_add(material_mix(), sum, 1);
}
