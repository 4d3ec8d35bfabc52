// Where single trees dwindle away, their crowns carry on as a colour of the ground.
#pragma once
#include "render/parts/noise.wgsl"
#include "render/parts/plant_reach.wgsl"
#include "render/parts/pyramid.wgsl"
#include "render/parts/surface.wgsl"

BOUND var canopy_map: texture_2d<f32>;

// Crowns shade each other, so a forest is darker than its leaves.
const CROWN_LIGHT = 0.58;

fn under_canopy(ground: surface, position: vec3f, normal: vec3f) -> surface {
    let uv = (position.xz - frame.bounds.xy) / (frame.bounds.zw - frame.bounds.xy);
    let forest = textureSampleLevel(canopy_map, clamp_sampler, uv, 0);
    let cover = forest.a * f32(frame.settings.plants > 0);
    let footprint_m = length(position) * frame.pixel_angle;
    let crowns = noise_at(frame.eye_wrapped.xz + position.xz, 128, footprint_m);
    // Trees stand up, so the more aslant the ground is seen, the more of it they hide.
    let facing = max(dot(normal, -normalize(position)), 0.15);
    let depth = cover * max(1 + 2.5 * crowns.z, 0) * (1 + 1.4 * sqrt(1 - facing * facing) / facing);
    let hidden = (1 - exp(-depth)) * smoothstep(DWINDLING_START, 1, share_of_reach(position.xz, REACH_OF_TREES));

    var result = ground;
    result.albedo = mix(ground.albedo, CROWN_LIGHT * forest.rgb * exp2(1.5 * crowns.w), hidden);
    result.normal = normalize(mix(ground.normal, normal - vec3f(crowns.x, 0, crowns.y), hidden));
    result.roughness = mix(ground.roughness, 1, hidden);
    result.openness *= 1 - 0.25 * cover * (1 - hidden);
    result.sunlit *= exp(-cover / max(frame.sun.y, 0.3) * beyond_cascades(position) * (1 - hidden));
    return result;
}
