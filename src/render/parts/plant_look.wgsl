// What a plant's mesh and its impostor share, so that one can fade into the other unseen.
#pragma once
#include "render/parts/plant.wgsl"
#include "render/parts/plant_reach.wgsl"
#include "render/parts/surface.wgsl"

BOUND var<uniform> view: view_uniforms;
BOUND var<storage> drawn_plants: array<drawn_plant>;
BOUND var<uniform> plant_materials: array<material_uniforms, MATERIAL_LIMIT>;
BOUND var plant_maps: texture_2d_array<f32>;

// Where a point of a model is in the world, once the wind has had it.
fn blown(plant: drawn_plant, material: u32, local: vec3f, sway: f32, height: f32) -> vec3f {
    let at_rest = plant.foot + plant.scale * rotated(rotation_unpack(plant.rotation), local);
    let felt = breeze(unpack2x16float(plant.sway_m), plant.gust, plant.foot.xz + unpack2x16float(plant.walker));
    let strength = plant_materials[material].wind_strength * plant_models[model_of(plant)].suppleness;
    let part = limb(plant.foot + local, plant_materials[material].moves, strength, sway, height);
    return at_rest + wind_offset(felt, part, at_rest);
}

fn is_faded_out(model_and_fade: u32, pixel: vec2f) -> bool {
    let range = unpack4x8unorm(model_and_fade).yz;
    let dither = dither_at(vec2i(pixel));
    return dither < range.x || dither >= range.y;
}

// A point's albedo is its own times `scale`, plus `added`.
struct plant_look {
    scale: vec3f,
    added: vec3f,
    normal: vec3f,
    openness: f32,
}

// Grass takes on the ground's colour and slope: most at its roots, and wholly far away, where it ends.
fn grass_look(plant: drawn_plant, own: plant_look, sway: f32) -> plant_look {
    let ground = unpack4x8unorm(plant.ground);
    let traits = unpack4x8snorm(plant.slope_and_tint);
    let distant = ground.a;
    let share = plant_models[model_of(plant)].ground_share * mix(mix(1, 0.62, sway), 1, distant);
    let sunned = mix(vec3f(0.42, 0.52, 0.45), vec3f(1.2, 1.3, 0.9), sway) * exp2(0.25 * traits.z);
    let sheen = 1 + GUST_SHEEN * plant.gust * sway;
    let up = vec3f(traits.x, sqrt(saturate(1 - dot(traits.xy, traits.xy))), traits.y);
    return plant_look(own.scale * (1 - share) * sheen,
                      ground.rgb * ground.rgb * mix(sunned, vec3f(0.86, 0.86, 0.7), distant) * share * sheen,
                      mix(own.normal * sign(own.normal.y + 1e-3), up, mix(0.62, 1, distant)),
                      mix(own.openness, 1, distant));
}

// A plant's own tint. Trees that are too far away to shade themselves are darkened instead, and more so
// against the light.
fn tint_of(plant: drawn_plant, is_leaf: bool) -> vec3f {
    let tint = unpack4x8snorm(plant.slope_and_tint).zw;
    let shaded = mix(1, 0.72 - 0.22 * dot(normalize(plant.foot), frame.sun), beyond_cascades(plant.foot));
    return shaded * exp2(0.25 * tint.x + select(0, tint.y, is_leaf) * vec3f(0.38, 0.06, -0.1));
}

// `sway` is 0 at the ground and 1 at the top.
fn openness_at(sway: f32) -> f32 {
    return mix(0.7, 1, smoothstep(0, 0.75, sway));
}

// How much of the subsurface colour shows. `facing` is the cosine between the normal and the eye.
fn rim_share(subsurface_strength: f32, facing: f32) -> f32 {
    let edge = 1 - abs(facing);
    return 0.25 * subsurface_strength * edge * edge * edge;
}

fn look_of(plant: drawn_plant, material: u32, position: vec3f, normal: vec3f, sway: f32) -> plant_look {
    if (frame.settings.debug == DEBUG_plants) {
        return plant_look(vec3f(1), vec3f(0), normal, 1);
    }
    let about = &plant_materials[material];
    let rim = rim_share((*about).subsurface_strength, dot(normal, normalize(position))) * (*about).subsurface;
    let look = plant_look(tint_of(plant, (*about).subsurface_strength > 0), rim, normal, openness_at(sway));
    if ((*about).moves == MOVES_AS_GRASS) {
        return grass_look(plant, look, sway);
    }
    return look;
}

fn plant_surface(model_and_fade: u32, albedo: vec3f, normal: vec3f, openness: f32, roughness: f32,
                 subsurface: f32) -> packed_surface {
    let shelter = unpack4x8unorm(model_and_fade).w;
    if (shelter > 0) { // it is lit as the rock around it is
        return surface_pack(KIND_CAVE, albedo, normal, roughness, sqrt(1 - shelter));
    }
    let is_leaf = subsurface > 0;
    return surface_pack(select(KIND_SOLID, KIND_LEAF, is_leaf), albedo, normal,
                        select(roughness, subsurface, is_leaf), openness);
}
