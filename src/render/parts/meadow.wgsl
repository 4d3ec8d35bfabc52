// Green ground stands in for the grass that is too fine or too far away to draw: it is matt, and gusts
// lighten it as they do the blades.
#pragma once
#include "render/parts/plant_reach.wgsl"
#include "render/parts/surface.wgsl"
#include "render/parts/wind.wgsl"

const GUSTS_FADE_M = vec2f(120, 500);

fn as_meadow(ground: surface, position: vec3f) -> surface {
    if (plants.has_meadows == 0) {
        return ground;
    }
    let greenness = smoothstep(-0.05, 0.12, 1 - max(ground.albedo.r, ground.albedo.b) / max(ground.albedo.g, 1e-4));
    let nearness = 1 - smoothstep(GUSTS_FADE_M.x, GUSTS_FADE_M.y, length(position));
    var result = ground;
    result.roughness = mix(ground.roughness, 1, greenness);
    result.albedo *= 1 + 0.6 * GUST_SHEEN * gust_at(position.xz) * greenness * nearness;
    return result;
}
