// What the parallax passes find at each pixel, and shading reads.
#pragma once
#include "render/ground_levels.h"
#include "render/parallax.h"
#include "render/parts/cover.wgsl"

BOUND var<uniform> ground_levels: ground_level_uniforms;

struct parallax {
    rise_m: f32, // above the ground's surface, where the view meets the material
    sunlit: f32,
}

fn parallax_fade(position: vec3f) -> f32 {
    return parallax_fade_at(max(length(position), ground_levels.clearance_m));
}

fn parallax_pack(found: parallax) -> vec4u {
    return vec4u(pack2x16float(vec2f(found.rise_m, found.sunlit)));
}

fn parallax_unpack(word: u32) -> parallax {
    let pair = unpack2x16float(word);
    return parallax(pair.x, pair.y);
}

struct relief_scale {
    mean_height: f32,
    depth_m: f32,
}

// Of the layers' blend. The mean is geometric, so that a little rock does not make grass deep.
fn relief_scale_of(weights: layer_weights) -> relief_scale {
    var sum = vec3f(0);
    for (var layer = 0; layer < palette.count; layer++) {
        let about = &palette.layers[layer];
        let weight = weights[layer / 4][layer % 4];
        sum += weight * weight * vec3f((*about).mean_height, log2(max((*about).relief_m, 1e-4)), 1);
    }
    return relief_scale(sum.x / sum.z, exp2(sum.y / sum.z));
}

// A height of the blend, with its mean moved to a half, so that the ground neither sinks nor swells.
fn centred(height: f32, scale: relief_scale) -> f32 {
    return saturate(0.5 + CENTRED_SCALE * (height - scale.mean_height));
}
