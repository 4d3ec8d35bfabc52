// The light that a surface sends to the eye.
#pragma once
#include "render/parts/palette.wgsl"
#include "render/parts/sky.wgsl"
#include "render/parts/surface.wgsl"

// A screen has little range, and true shadows would be too dark on it to read.
const SKY_BOOST = 1.9;

fn fresnel(cosine: f32, head_on: f32) -> f32 {
    return head_on + (1 - head_on) * pow(1 - saturate(cosine), 5);
}

// GGX (Walter and others 2007), scaled as a white matt surface is 1, and times the cosine.
fn sun_gleam(normal: vec3f, to_eye: vec3f, roughness: f32, head_on: f32) -> f32 {
    let halfway = normalize(to_eye + frame.sun);
    let width = max(roughness * roughness, 0.004);
    let alignment = saturate(dot(normal, halfway));
    let spread = width / (alignment * alignment * (width * width - 1) + 1);
    let to_sun = saturate(dot(normal, frame.sun));
    let seen = max(dot(normal, to_eye), 0.05);
    let unmasked = 0.5 / mix(2 * to_sun * seen + 1e-4, to_sun + seen, width);
    return spread * spread * unmasked * fresnel(dot(to_eye, halfway), head_on) * to_sun;
}

// From the sky above and from sunlit ground below and around.
fn ambient_light(normal: vec3f, openness: f32) -> vec3f {
    let sunward = dot(normal.xz, normalize(frame.sun.xz));
    let sideways = mix(daylight.sky_opposite, daylight.sky_sunward, 0.5 + 0.5 * sunward);
    let sky = select(sideways * (1 + normal.y), mix(sideways, daylight.sky_above, normal.y), normal.y > 0);
    let ground = mix(palette.lowland_albedo, vec3f(0.2, 0.17, 0.13), 0.6) * ( daylight.sun * saturate(frame.sun.y) + daylight.sky_above);
    return SKY_BOOST * sky * openness + ground * (1 - (0.5 + 0.5 * normal.y) * openness) * sqrt(openness);
}

fn light_from(lit: surface, to_eye: vec3f, sun_visibility: f32) -> vec3f {
    let to_sun = dot(lit.normal, frame.sun);
    // Rough ground hides its own shadows from someone with the sun at their back.
    let backscatter = 1 + 0.25 * lit.roughness * dot(to_eye, frame.sun);
    let matt = saturate(to_sun) * backscatter;
    // What cannot see much sky is seldom in the sun either.
    let sun = daylight.sun * sun_visibility * lit.sunlit * saturate(0.35 + lit.openness);
    let gleam = sun_gleam(lit.normal, to_eye, mix(lit.roughness, 1, 0.45), 0.03) * 0.6;
    return lit.albedo * (sun * matt + ambient_light(lit.normal, lit.openness)) + sun * gleam;
}
