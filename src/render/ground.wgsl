// The ground's mesh. It leaves only depth; shade.wgsl textures it.
#include "render/ground_levels.h"
#include "render/parts/cave_cut.wgsl"
#include "render/parts/heights.wgsl"

BOUND var<uniform> view: view_uniforms;
BOUND var<uniform> ground_levels: ground_level_uniforms;
BOUND var<storage> ground_patches: array<ground_patch>;

struct ground_vertex {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) level: i32,
}

// It depends on these integers alone, so patches that share a vertex get the very same one.
fn sample_position(sample: vec2i, level: i32) -> vec3f {
    let ground = &pyramids[PYRAMID_GROUND];
    let whole = min(sample << vec2u(u32(level)), (*ground).size);
    let place = (vec2f(whole - (*ground).eye_texel) - (*ground).eye_fraction) * (*ground).texel_m.xy;
    let hit = pyramid_find(PYRAMID_GROUND, texel_place(whole, vec2f(0)), level);
    return vec3f(place.x, ground_height(hit), place.y);
}

@vertex
fn place_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> ground_vertex {
    let piece = ground_patches[instance];
    let sample = piece.corner * PATCH_CELLS + vec2i(i32(index) % (PATCH_CELLS + 1), i32(index) / (PATCH_CELLS + 1));
    var position = sample_position(sample, piece.level);
    let morph = GROUND_MORPH(length(vec3f(position.xz, ground_levels.clearance_m)), piece.range_m);
    if (morph > 0) {
        let coarser = sample_position(sample / 2, piece.level + 1);
        position = select(mix(position, coarser, morph), coarser, morph >= 1);
    }
    return ground_vertex(view.clip_from_world * vec4f(position, 1), position.xz, piece.level);
}

@fragment
fn cut_holes(vertex: ground_vertex) {
    if (ground_texel(ground_find(vertex.place, vertex.level)).a < 0.5 || is_cut_by_cave(vertex.place)) {
        discard;
    }
}
