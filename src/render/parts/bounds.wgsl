// Gives each texel of a square the highest points around it, for parts/march.wgsl. One workgroup
// does a square. The including shader defines:
//
//     fn relief_source(square: vec3u, texel: vec2i) -> vec2f  // a height, and a value to pass on
//     fn relief_store(square: vec3u, texel: vec2i, value: vec4f)  // the height, two tops, that value
#pragma once
#include "render/parallax.h"

// A word holds four texels of a row, and a block is four rows of one word.
const BLOCKS = BOUNDS_SIDE / 4;
const WORDS = BLOCKS * BOUNDS_SIDE;

var<workgroup> height_words: array<u32, WORDS>;
var<workgroup> passed_words: array<u32, WORDS>;
var<workgroup> block_tops: array<f32, BLOCKS * BLOCKS>;

fn heights_in(word: vec2i) -> vec4f {
    let inside = clamp(word, vec2i(0), vec2i(BLOCKS, BOUNDS_SIDE) - 1);
    return unpack4x8unorm(height_words[inside.y * BLOCKS + inside.x]);
}

fn highest(values: vec4f) -> f32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

fn column_tops(word: vec2i, first_row: i32, last_row: i32) -> vec4f {
    var tops = vec4f(0);
    for (var row = first_row; row <= last_row; row++) {
        tops = max(tops, heights_in(word + vec2i(0, row)));
    }
    return tops;
}

const_assert NEAR_RADIUS == 3;
fn near_tops(word: vec2i) -> vec4f {
    let left = column_tops(word - vec2i(1, 0), -NEAR_RADIUS, NEAR_RADIUS);
    let right = column_tops(word + vec2i(1, 0), -NEAR_RADIUS, NEAR_RADIUS);
    let beside = vec4f(highest(left.yzww), highest(vec4f(left.zw, right.xx)), highest(vec4f(left.ww, right.xy)),
                       highest(right.xyzz));
    return max(beside, vec4f(highest(column_tops(word, -NEAR_RADIUS, NEAR_RADIUS))));
}

fn far_top(block: vec2i) -> f32 {
    const SPAN = 2 * FAR_RADIUS / 4 + 1;
    var top = 0.0;
    for (var index = 0; index < SPAN * SPAN; index++) {
        let other = clamp(block + vec2i(index % SPAN, index / SPAN) - SPAN / 2, vec2i(0), vec2i(BLOCKS - 1));
        top = max(top, block_tops[other.y * BLOCKS + other.x]);
    }
    return top;
}

@compute @workgroup_size(BOUNDS_GROUP)
fn bound(@builtin(workgroup_id) square: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var index = i32(thread); index < WORDS; index += BOUNDS_GROUP) {
        var heights: vec4f;
        var passed: vec4f;
        for (var part = 0; part < 4; part++) {
            let source = relief_source(square, vec2i(index % BLOCKS * 4 + part, index / BLOCKS));
            heights[part] = source.x;
            passed[part] = source.y;
        }
        height_words[index] = pack4x8unorm(heights);
        passed_words[index] = pack4x8unorm(passed);
    }
    workgroupBarrier();
    for (var index = i32(thread); index < BLOCKS * BLOCKS; index += BOUNDS_GROUP) {
        block_tops[index] = highest(column_tops(vec2i(index % BLOCKS, index / BLOCKS * 4), 0, 3));
    }
    workgroupBarrier();
    for (var index = i32(thread); index < WORDS; index += BOUNDS_GROUP) {
        let word = vec2i(index % BLOCKS, index / BLOCKS);
        let heights = heights_in(word);
        let passed = unpack4x8unorm(passed_words[index]);
        let near = near_tops(word);
        let far = far_top(word / vec2i(1, 4));
        for (var part = 0; part < 4; part++) {
            relief_store(square, vec2i(4 * word.x + part, word.y), vec4f(heights[part], near[part], far, passed[part]));
        }
    }
}
