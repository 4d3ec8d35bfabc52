// The sea: a level plane that reflects the sky and the shore, over what lies beneath it.
#pragma once
#include "render/parts/light.wgsl"
#include "render/parts/pages.wgsl"
#include "render/parts/shadows.wgsl"

const WATER_ABSORPTION = vec3f(0.42, 0.105, 0.075); // per metre
const WATER_ALBEDO = vec3f(0.003, 0.022, 0.036);

// The slope in x and y, and the height in z, of waves of three sizes that drift across each other.
fn waves_at(point: surface_point) -> vec3f {
    let place = (frame.eye_wrapped + point.position).xz;
    let span_m = sqrt(point.footprint_m * max(length(point.per_x), length(point.per_y)));
    let swell = noise_at(place * vec2f(1, 2) + frame.time_s * vec2f(0.4, 1.6), 256, span_m * 2 + 1);
    let chop = noise_at(place * vec2f(1, 2) + frame.time_s * vec2f(-0.3, 0.7), 32, span_m * 2 + 0.15);
    let ripples = noise_at(place + frame.time_s * vec2f(0.17, -0.11), 4, span_m + 0.02);
    return swell.xyz * 0.09 + chop.xyz * 0.12 + ripples.xyz * 0.08;
}

// Marches over the heights. Land that it meets is lit plainly, with no shadows of its own.
fn reflection_towards(origin: vec3f, direction: vec3f, dither: f32) -> vec3f {
    var distance_m = (4 + 0.01 * length(origin)) * pow(1.45, dither);
    for (var step = 0; step < 18; step++) {
        let position = origin + direction * distance_m;
        if (position.y + frame.eye.y > frame.highest_m) {
            break;
        }
        let hit = ground_find(position.xz, i32(pyramid_level(PYRAMID_GROUND, distance_m / 16)));
        if (is_over_world(position.xz) && ground_sample(vec2i(hit.texel + 0.5)) > position.y) {
            let point = surface_point(position, ground_normal(hit), vec3f(1e-3, 0, 0), vec3f(0, 0, 1e-3), 1);
            let page = page_find(position.xz, i32(pyramid_level(PYRAMID_PAGES, distance_m / 32)));
            let land = surface(page_material(point, page).colour.rgb, point.normal, 1, 1, 1, 0);
            return through_haze(light_from(land, -direction, horizon_shadow(position.xz)), position);
        }
        distance_m *= 1.45;
    }
    // Waves smear clouds out of the reflection, for the most part.
    return mix(clear_sky(direction), sky_towards(direction, 0.03).rgb, 0.35);
}

// What is seen of `beyond` through this much water, whose far end lies `sunk_m` under the surface.
fn through_water(beyond: vec3f, length_m: f32, sunk_m: f32) -> vec3f {
    let glow = WATER_ALBEDO * (daylight.sun * saturate(frame.sun.y) + daylight.sky_above);
    return mix(glow, beyond, exp(-WATER_ABSORPTION * (length_m + sunk_m)));
}

// `bed` is the light from what lies `sunk_m` under the surface.
fn water_light(point: surface_point, bed: vec3f, sunk_m: f32, dither: f32) -> vec3f {
    let to_eye = -normalize(point.position);
    let waves = waves_at(point);
    let normal = normalize(vec3f(-waves.x, 1, -waves.y));
    // Waves too small to see still tilt the water towards the eye and spread the sun's glitter.
    let roughness = mix(0.12, 0.28, saturate(log2(1 + 8 * point.footprint_m) / 5));
    let mirrored = reflect(-to_eye, normal);
    let rise = abs(mirrored.y) + 0.15 * roughness * roughness;
    let reflected = reflection_towards(point.position, normalize(vec3f(mirrored.x, rise, mirrored.z)), dither);
    let mirror_share = fresnel(max(dot(normal, to_eye), 0) + 0.3 * roughness, 0.02);

    let sun = sun_visibility(point.position, UP, dither);
    var light = mix(through_water(bed, sunk_m * 1.3, sunk_m), reflected, mirror_share);
    light += daylight.sun * sun * 0.4 * min(sun_gleam(normal, to_eye, roughness, 0.02), 30);

    let surf = sunk_m + 2.5 * waves.z + 0.04 * sin(frame.time_s * 0.9 + 40 * waves.z);
    let foam = 0.35 * (1 - smoothstep(0, 0.1, abs(surf - 0.08)));
    light = mix(light, light_from(surface(vec3f(0.8), UP, 1, 1, 1, 0), to_eye, sun), foam);
    return mix(bed, light, smoothstep(0, 0.05, sunk_m));
}
