// Caves and added rock. Where their meshes are plain ground, shade.wgsl textures them with the rest of it.
#include "render/parts/cave_cut.wgsl"
#include "render/parts/ground_surface.wgsl"

// cave_vertex in world/cave_mesh.h.
struct stored_vertex {
    x_mm: i32,
    y_mm: i32,
    z_mm: i32,
    normal_and_sky: u32,
    above_and_inside: u32,
}

BOUND var<uniform> view: view_uniforms;
BOUND var<storage> cave_vertices: array<stored_vertex>;

// Closer to the heightfield than this, a surface is the ground's. Its layers thin out over the lip.
const PLAIN_M = 0.02;
const LIP_M = 0.5;

struct cave_vertex {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) sky: f32,
    @location(3) above_ground_m: f32,
}

// The height of the ground's mesh, at the levels of detail that it has here.
fn drawn_ground_m(position: vec3f) -> f32 {
    let distance_m = ground_distance(position);
    let level = min(i32(ceil(ground_level_at(distance_m))), pyramids[PYRAMID_GROUND].top_level);
    let ramp = clamp(f32(level) - ground_levels.ramp_start, 0, ground_levels.ramp_levels);
    let range_m = ground_levels.first_range_m * exp2(f32(level) + RANGE_RAMP * ramp);
    return mix(ground_height(ground_find(position.xz, level)), ground_height(ground_find(position.xz, level + 1)),
               saturate(GROUND_MORPH(distance_m, range_m)));
}

// Near the ground, a mesh moves up or down with the ground as it is drawn. It then passes from just above
// the edge of the hole to just below the ground a cell further out, so no gap can open between the two.
fn seated(position: vec3f, above_ground_m: f32, inside: f32) -> vec3f {
    let error_m = drawn_ground_m(position) - (position.y - above_ground_m);
    let margin_m = 0.012 * caves.cell_m + 0.4 * frame.pixel_angle * ground_distance(position);
    let share = 1 - smoothstep(4, 30, abs(above_ground_m));
    return position + UP * share * (error_m + margin_m * (2 * inside - 1));
}

@vertex
fn place_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> cave_vertex {
    let stored = cave_vertices[first + index];
    let from_node_mm = vec3i(stored.x_mm, stored.y_mm, stored.z_mm) - caves.node.xyz * caves.node.w;
    let above_ground_m = f32(extractBits(i32(stored.above_and_inside), 0, 16)) / 1000;
    let position = seated(caves.node_position + vec3f(from_node_mm) / 1000, above_ground_m,
                          unpack2x16unorm(stored.above_and_inside).y);
    return cave_vertex(view.clip_from_world * vec4f(position, 1), position, unpack4x8snorm(stored.normal_and_sky).xyz,
                       unpack4x8unorm(stored.normal_and_sky).w, above_ground_m);
}

// The ground's own layers run over the lip, and lie on whatever faces the sky from near the ground upwards.
fn soil_share(vertex: cave_vertex, normal: vec3f, lip: f32, noise: f32) -> f32 {
    let level = smoothstep(0.5, 0.85, normal.y + 0.25 * noise) * smoothstep(-2, -0.5, vertex.above_ground_m + noise);
    let soil = max(1 - lip, level) * smoothstep(0.2, 0.8, vertex.sky + 0.3 * noise);
    return select(1, soil, caves.rock_layer >= 0);
}

// Dirt gathers on dug floors.
fn dirt_share(vertex: cave_vertex, normal: vec3f, noise: f32) -> f32 {
    return smoothstep(0.72, 1, normal.y + 0.3 * noise) * f32(caves.dirt_layer >= 0 && vertex.above_ground_m < 0);
}

fn only_layer(layer: i32, map: i32) -> vec4f {
    return vec4f(vec4i(0, 1, 2, 3) + 4 * map == vec4i(layer));
}

// Beds of paler and darker rock, which show a wall's shape where the light is flat.
fn strata_tint(point: surface_point) -> vec3f {
    let place = frame.eye_wrapped + point.position;
    let sway = noise_at(place.xz, 256, point.footprint_m).z;
    let beds = noise_at(vec2f(place.y + 3 * sway, (place.x + place.z) / 32), 16, point.footprint_m);
    return exp2(0.9 * beds.z + beds.w * vec3f(0.3, 0, -0.35));
}

@fragment
fn texture_rock(vertex: cave_vertex) -> packed_surface {
    let ground_normal = smooth_normal(vertex.position);
    let own_normal = normalize(vertex.normal);
    let off_ground_m = abs(vertex.above_ground_m) * ground_normal.y + saturate(0.8 - dot(own_normal, ground_normal));
    let dither = dither_at(vec2i(vertex.clip.xy));
    let sky = saturate(vertex.sky + (dither - 0.5) / 255 * f32(vertex.sky > 0 && vertex.sky < 1));
    if (off_ground_m < PLAIN_M) {
        return packed_surface(vec4f(0, 0, 0, 1 - sky), vec4f(0));
    }

    let normal = normalize(mix(ground_normal, own_normal, smoothstep(PLAIN_M, 4 * PLAIN_M, off_ground_m)));
    let depth_m = frame.near_m / vertex.clip.z;
    let point = point_seen(vertex.position / depth_m, depth_m, normal);
    let place = frame.eye_wrapped + point.position;
    let noise = noise_at(place.xz + place.y, 16, point.footprint_m).z;
    let soil = soil_share(vertex, normal, smoothstep(PLAIN_M, LIP_M, off_ground_m * exp2(2 * noise)), noise);
    let dirt = dirt_share(vertex, normal, noise);

    let cover_level = cover_level_of(i32(page_level(point)));
    var weights = weights_at(point, cover_level);
    for (var map = 0; map * 4 < palette.count; map++) {
        weights[map] = mix(mix(only_layer(caves.rock_layer, map), only_layer(caves.dirt_layer, map), dirt), weights[map], soil);
    }
    let material = layers_blended(point, weights);
    let character = cover_map(cover_find(point.position.xz, cover_level + CHARACTER_COARSENESS), COVER_CHARACTER);
    let relief = relief_at(point, mix(vec3f(1 - dirt, 0, 1), character.yzw, soil));
    // The target has no room for occlusion beside the daylight, so the colour takes some of it.
    let occlusion = mix(1, material.finish.y, 0.4);
    let gain = mix(vec3f(1), colour_gain(point.position.xz, cover_level), soil);
    let tint = relief.tint * gain * mix(strata_tint(point), vec3f(1), max(soil, dirt)) * occlusion;
    return surface_pack(KIND_CAVE, min(material.colour.rgb * tint, vec3f(0.92)),
                        bumped(bumped(normal, relief.bump), material.bump), material.finish.x, sqrt(sky));
}
