// How much of the sun reaches a point: past near things, past far mountains and past clouds.
#pragma once
#include "render/horizon.h"
#include "render/parts/sky.wgsl"

BOUND var cascade_maps: texture_depth_2d_array;
BOUND var cascade_sampler: sampler_comparison;
BOUND var<uniform> cascades: array<view_uniforms, CASCADE_COUNT>;
BOUND var horizon_maps: texture_2d_array<f32>;
BOUND var<uniform> horizon: horizon_uniforms;

// Of plants, the first cascade holds only grass and the like, and the others only the rest: at its
// resolution, trees would be most of a frame's work. So it adds to the second, and blades let light by.
const BLADE_SHADOW = 0.6;

fn cascade_shadow(position: vec3f, normal: vec3f, dither: f32) -> f32 {
    var past_blades = 1.0;
    for (var index = 0; index < CASCADE_COUNT; index++) {
        let lifted = position + (normal * 2 + frame.sun) * cascades[index].texel_m;
        let clip = (cascades[index].clip_from_world * vec4f(lifted, 1)).xyz;
        // The dither blends each cascade into the next, and the last into nothing.
        if (max(abs(clip.x), abs(clip.y)) < 0.98 - 0.12 * dither && clip.z > 0 && clip.z < 1) {
            let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
            var tap = vec2f(cos(dither * 1.57), sin(dither * 1.57)) / f32(textureDimensions(cascade_maps).x);
            var lit = 0.0;
            for (var turn = 0; turn < 4; turn++) {
                lit += textureSampleCompareLevel(cascade_maps, cascade_sampler, uv + tap, index, clip.z);
                tap = vec2f(-tap.y, tap.x);
            }
            if (index > 0) {
                return past_blades * lit / 4;
            }
            past_blades = 1 - BLADE_SHADOW * (1 - lit / 4);
        }
    }
    return past_blades;
}

fn horizon_shadow(position: vec2f) -> f32 {
    var clearance = 0.0;
    var unclaimed = 1.0;
    for (var index = 0; index < HORIZON_MAPS && unclaimed > 0; index++) {
        let map = horizon.maps[index];
        let uv = (position - map.origin) / map.extent_m;
        let inset = 0.5 - max(abs(uv.x - 0.5), abs(uv.y - 0.5));
        let share = unclaimed * smoothstep(HORIZON_MARGIN, 2 * HORIZON_MARGIN, inset);
        if (share > 0) {
            clearance += share * textureSampleLevel(horizon_maps, repeat_sampler, uv + map.wrap, index, 0).r;
            unclaimed -= share;
        }
    }
    return smoothstep(0.38, 0.62, clearance + unclaimed);
}

// `normal` is the geometry's, without bumps.
fn sun_visibility(position: vec3f, normal: vec3f, dither: f32) -> f32 {
    if (frame.settings.shadows == 0) {
        return 1;
    }
    let distant = horizon_shadow(position.xz);
    if (distant == 0) {
        return 0;
    }
    return distant * cloud_shadow(position) * cascade_shadow(position, normal, dither);
}
