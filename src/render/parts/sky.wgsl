// The sky, its clouds, and the haze in front of everything.
#pragma once
#include "render/parts/air.wgsl"
#include "render/parts/noise.wgsl"
#include "render/parts/pyramid.wgsl"

BOUND var sky_map: texture_2d<f32>;
BOUND var<uniform> daylight: daylight_uniforms;

fn clear_sky(direction: vec3f) -> vec3f {
    return textureSampleLevel(sky_map, clamp_sampler, sky_uv(direction), 0).rgb;
}

// The mean of exp(-height / scale) along a line from the eye, with heights from the lowest ground.
fn mean_density(rise_m: f32, scale_m: f32) -> f32 {
    let start = max(frame.eye.y - frame.lowest_m, 0) / scale_m;
    let end = max(start + rise_m / scale_m, 0);
    return select((exp(-start) - exp(-end)) / (end - start), exp(-start), abs(end - start) < 1e-3);
}

// What reaches the eye of light that left `position`. It fades into the sky at the horizon.
fn through_haze(light: vec3f, position: vec3f) -> vec3f {
    let extinction = AIR_SCATTERING * 0.6 * mean_density(position.y, AIR_HEIGHT_M) +
                     haze_scattering() * mean_density(position.y, HAZE_HEIGHT_M);
    let clear = exp(-extinction * length(position));
    return mix(clear_sky(normalize(position)), light, clear);
}

// Clouds are one sheet, well above the highest ground.
fn cloud_base_m() -> f32 {
    return frame.highest_m + 1800 - frame.eye.y;
}

// Positive inside a cloud. `place` is in world space.
fn cloud_mass(place: vec2f, footprint_m: f32) -> f32 {
    let weather = noise_at(place + 9000, 190000, max(footprint_m, 1500));
    let heaps = noise_at(place, 37000, footprint_m);
    return 0.8 * weather.w + heaps.z + 1.3 * frame.settings.clouds - 0.78;
}

fn cloud_shadow(position: vec3f) -> f32 {
    if (frame.settings.clouds == 0 || frame.sun.y < 0.05) {
        return 1;
    }
    let place = frame.eye.xz + position.xz + frame.sun.xz * ((cloud_base_m() - position.y) / frame.sun.y);
    // One shadow would cover the whole of a small world.
    let extent_m = frame.bounds.z - frame.bounds.x;
    let strength = 0.65 * smoothstep(0.05, 0.2, frame.sun.y) * smoothstep(8e3, 25e3, extent_m);
    return 1 - strength * smoothstep(0.08, 0.25, cloud_mass(place, 100));
}

// Premultiplied by its cover, in alpha.
fn clouds_towards(direction: vec3f, spread: f32) -> vec4f {
    if (frame.settings.clouds == 0 || direction.y <= 0 || cloud_base_m() <= 0) {
        return vec4f(0);
    }
    // The sheet curves down with the planet, and so meets the horizon.
    let distance_m = cloud_base_m() * 2 / (direction.y + sqrt(direction.y * direction.y + 0.002));
    let place = frame.eye.xz + direction.xz * distance_m;
    let footprint_m = distance_m * spread * inverseSqrt(direction.y + 0.02);
    let wisps = noise_at(place, 5200, footprint_m);
    let mass = cloud_mass(place + 260 * wisps.wz, footprint_m) + 0.2 * wisps.z;
    if (mass <= 0) {
        return vec4f(0);
    }
    // The rim towards the sun is bright, as is the near one, whose side would be in view.
    let towards_light = normalize(frame.sun.xz) * 330 - direction.xz * 420;
    let behind = max(cloud_mass(place + towards_light, footprint_m + 120) + 0.2 * wisps.z - 0.1 * dot(wisps.xy, normalize(frame.sun.xz)), 0);
    let lit = exp(-3.5 * behind - 1.2 * mass);
    let glow = 1.5 + 3 * forward_scattering(dot(direction, frame.sun), 0.6);
    let light = daylight.sun * glow * (0.15 + 0.95 * lit) + daylight.sky_above * 1.5;
    let cover = smoothstep(0, 0.3, mass) * exp(-distance_m / 70000);
    return vec4f(light, 1) * cover;
}

// `spread` is the angle that the sample spans. The sun's own disc is left out.
fn sky_towards(direction: vec3f, spread: f32) -> vec4f {
    let clouds = clouds_towards(direction, spread);
    return vec4f(clear_sky(direction) * (1 - clouds.a) + clouds.rgb, clouds.a);
}

fn sky_with_sun(direction: vec3f) -> vec3f {
    let sky = sky_towards(direction, frame.pixel_angle);
    let off_centre = distance(direction, frame.sun);
    let disc = 60 * (1 - smoothstep(0.005, 0.008, off_centre)) + 3e-4 / (off_centre * off_centre + 1e-4);
    return sky.rgb + daylight.sun * disc * (1 - sky.a);
}
