// The frame's uniforms, and small things that every shader wants.
#pragma once
#include "render/uniforms.h"

BOUND var<uniform> frame: frame_uniforms;

const PI = 3.14159265;
const UP = vec3f(0, 1, 0);

fn luminance(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

fn srgb_from_linear(colour: vec3f) -> vec3f {
    return select(1.055 * pow(colour, vec3f(1 / 2.4)) - 0.055, 12.92 * colour, colour < vec3f(0.0031308));
}

fn linear_from_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour < vec3f(0.04045));
}

// Through a point of the picture, given in pixels. It is one metre deep, not one metre long.
fn ray_through(point: vec2f) -> vec3f {
    return frame.corner_ray + frame.ray_per_x * point.x + frame.ray_per_y * point.y;
}

// From 0 to 1, evenly spread over neighbouring pixels and over frames (Roberts' R2 sequence).
fn dither_at(pixel: vec2i) -> f32 {
    return fract(dot(vec2f(pixel), vec2f(0.7548777, 0.5698403)) + f32(frame.sequence) * 0.618034);
}
