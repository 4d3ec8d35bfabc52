// A tiling picture of noise, and hashes.
#pragma once
#include "render/parts/frame.wgsl"

BOUND var noise_map: texture_2d<f32>;
BOUND var repeat_sampler: sampler;

// Two fractal noises in z and w, with eight of their largest features to a repeat, and z's slope
// in x and y. Each has a mean of 0 and a deviation near 0.3. `footprint_m` is what a pixel spans.
fn noise_at(position: vec2f, repeat_m: f32, footprint_m: f32) -> vec4f {
    let level = log2(footprint_m * f32(textureDimensions(noise_map).x) / repeat_m);
    return textureSampleLevel(noise_map, repeat_sampler, position / repeat_m, level) * 2 - 256.0 / 255;
}

// The same bits as hash_cell in kernels/noise.h, with a seed of 0.
fn hash_cell(cell: vec2i) -> u32 {
    var value = u32(cell.x) * 0x6a09e667u + u32(cell.y) * 0xbb67ae85u;
    value = (value ^ (value >> 15)) * 0xa54ff53bu;
    value = (value ^ (value >> 14)) * 0x9b05688du;
    return value ^ (value >> 16);
}
