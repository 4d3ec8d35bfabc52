// What culling and drawing both know of a plant.
#pragma once
#include "render/parts/wind.wgsl"
#include "render/plant_buffers.h"

BOUND var<uniform> plant_models: array<model_uniforms, MODEL_LIMIT>;

fn model_of(plant: drawn_plant) -> u32 {
    return plant.model_and_fade & 255;
}

fn rotation_unpack(words: array<u32, 2>) -> vec4f {
    return vec4f(unpack2x16snorm(words[0]), unpack2x16snorm(words[1]));
}

fn rotated(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn unrotated(rotation: vec4f, vector: vec3f) -> vec3f {
    return rotated(vec4f(-rotation.xyz, rotation.w), vector);
}
