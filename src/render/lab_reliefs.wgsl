// The bounds of the lab's material.
#include "render/lab.h"
#include "render/parts/bounds.wgsl"
#include "render/parts/frame.wgsl"

BOUND var material_colours: texture_2d_array<f32>;
BOUND var material_sampler: sampler;
BOUND var lab_reliefs: texture_storage_2d_array<rgba8unorm, write>;

fn place_of(square: vec3u, texel: vec2i) -> vec2i {
    return vec2i(square.xy) * BOUNDS_INSIDE + texel - FAR_RADIUS;
}

fn relief_source(square: vec3u, texel: vec2i) -> vec2f {
    let side = ldexp(f32(textureDimensions(lab_reliefs).x), -i32(square.z));
    let mip = log2(f32(textureDimensions(material_colours).x) / side);
    let uv = (vec2f(place_of(square, texel)) + 0.5) / side;
    return vec2f(textureSampleLevel(material_colours, material_sampler, uv, i32(frame.settings.layer), mip).a, 0);
}

fn relief_store(square: vec3u, texel: vec2i, value: vec4f) {
    let place = place_of(square, texel);
    if (all(texel >= vec2i(FAR_RADIUS)) && all(texel < vec2i(BOUNDS_SIDE - FAR_RADIUS)) &&
        all(place < vec2i(textureDimensions(lab_reliefs)))) {
        textureStore(lab_reliefs, place, square.z, value);
    }
}
