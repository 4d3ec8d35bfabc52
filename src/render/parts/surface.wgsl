// What shading needs to know of a surface, and its form in the two targets of the surfaces pass.
#pragma once
#include "render/parts/frame.wgsl"

// A place on a surface, and the steps to the next pixel or texel each way.
struct surface_point {
    position: vec3f,
    normal: vec3f,
    per_x: vec3f,
    per_y: vec3f,
    footprint_m: f32, // the size of the finest detail that shows
}

// Where the ray through a pixel meets a surface. The steps follow its tangent plane.
fn point_seen(ray: vec3f, depth_m: f32, normal: vec3f) -> surface_point {
    let facing = min(dot(ray, normal), -0.02 * length(ray));
    let per_x = (frame.ray_per_x - ray * (dot(frame.ray_per_x, normal) / facing)) * depth_m;
    let per_y = (frame.ray_per_y - ray * (dot(frame.ray_per_y, normal) / facing)) * depth_m;
    return surface_point(ray * depth_m, normal, per_x, per_y, depth_m * frame.pixel_angle);
}

// The normal that leans from `normal` by a bump, of which only the part along the surface counts.
fn bumped(normal: vec3f, bump: vec3f) -> vec3f {
    let along = bump - normal * dot(bump, normal);
    return normalize(along + normal * sqrt(max(1 - dot(along, along), 0.1)));
}

// How far along the surface a line moves for each metre that it rises. Grazing lines are bounded.
fn drift_of(rising: vec3f, normal: vec3f) -> vec3f {
    let direction = normalize(rising);
    let rise = dot(direction, normal);
    return (direction - normal * rise) / max(rise, 0.15);
}

// 1 nearby. Where it is 0 nothing is marched or read, so those pixels equal flat ones exactly.
fn parallax_fade_at(distance_m: f32) -> f32 {
    return frame.settings.pom * saturate(2 - 2 * distance_m / frame.settings.fade);
}

struct surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    openness: f32,     // the share of the sky's light that arrives
    sunlit: f32,       // the share of the sun that its own relief lets through
    translucency: f32, // of a leaf: the share of the light behind it that comes through
}

// The ground draws only depth, and leaves the targets at zero.
const KIND_GROUND = 0u;
const KIND_SOLID = 1u;
const KIND_LEAF = 2u;
const KIND_CAVE = 3u; // see parts/cave_light.wgsl

struct packed_surface {
    @location(0) colour: vec4f, // the root of the albedo, and the openness
    @location(1) shape: vec4f,  // an octahedral normal, the roughness (a leaf's translucency) and the kind
}

fn octahedron_fold(across: vec2f) -> vec2f {
    return (1 - abs(across.yx)) * select(vec2f(-1), vec2f(1), across >= vec2f(0));
}

fn surface_pack(kind: u32, albedo: vec3f, normal: vec3f, roughness: f32, openness: f32) -> packed_surface {
    let across = normal.xz / dot(abs(normal), vec3f(1));
    let folded = select(across, octahedron_fold(across), normal.y < 0);
    return packed_surface(vec4f(sqrt(albedo), openness), vec4f(0.5 + 0.5 * folded, roughness, f32(kind) / 3));
}

fn surface_kind(shape: vec4f) -> u32 {
    return u32(shape.a * 3 + 0.5);
}

fn surface_unpack(stored: packed_surface) -> surface {
    let folded = stored.shape.xy * 2 - 1;
    let rise = 1 - abs(folded.x) - abs(folded.y);
    let across = select(folded, octahedron_fold(folded), rise < 0);
    return surface(stored.colour.rgb * stored.colour.rgb, normalize(vec3f(across.x, rise, across.y)),
                   stored.shape.z, stored.colour.a, 1, stored.shape.z);
}
