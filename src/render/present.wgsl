// Puts the finished picture on the screen.
#include "render/parts/frame.wgsl"

BOUND var resolved: texture_2d<f32>;

@vertex
fn cover_screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

fn colour_at(pixel: vec2i) -> vec3f {
    return textureLoad(resolved, clamp(pixel, vec2i(0), frame.size - 1), 0).rgb;
}

// A little sharpening gives back what averaging took, and dither keeps bands out of the sky.
@fragment
fn present(@builtin(position) point: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(point.xy);
    let colour = colour_at(pixel);
    if (frame.settings.debug != DEBUG_none) {
        return vec4f(colour, 1);
    }
    let around = colour_at(pixel + vec2i(1, 0)) + colour_at(pixel - vec2i(1, 0)) +
                 colour_at(pixel + vec2i(0, 1)) + colour_at(pixel - vec2i(0, 1));
    let dither = fract(dot(point.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(colour + clamp(0.45 * (colour - around / 4), vec3f(-0.03), vec3f(0.03)) + dither / 255, 1);
}
