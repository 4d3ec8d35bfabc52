// Each of the lab's planes has a pass of its own, so that it can be timed. It finds how many texels
// lie between the flat plane's point and the one that is seen.
#include "render/parts/lab_sight.wgsl"

BOUND var lab_found: texture_storage_2d<r32uint, write>;

fn store_travel(pixel: vec2u, texels: f32) {
    textureStore(lab_found, pixel, vec4u(bitcast<u32>(texels)));
}

fn store_height(pixel: vec2u, seen: lab_sight, height: f32) {
    store_travel(pixel, (height - mean_height()) * seen.depth_m * length(seen.drift) / texel_m_of(seen.level));
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn flat(@builtin(global_invocation_id) id: vec3u) {
    if (all(vec2i(id.xy) < frame.size) && sight_of(vec2i(id.xy)).plane == PLANE_FLAT) {
        store_travel(id.xy, 0);
    }
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn single(@builtin(global_invocation_id) id: vec3u) {
    let seen = sight_of(vec2i(id.xy));
    if (all(vec2i(id.xy) < frame.size) && seen.plane == PLANE_SINGLE) {
        store_height(id.xy, seen, height_at(seen.place, seen.level));
    }
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn marched(@builtin(global_invocation_id) id: vec3u) {
    let seen = sight_of(vec2i(id.xy));
    if (all(vec2i(id.xy) < frame.size) && seen.plane == PLANE_MARCHED) {
        var height = mean_height();
        if (seen.depth_m > 0) {
            var ray = ray_through_place(seen.place, height, seen.drift * seen.depth_m, seen.level);
            height = march_as_set(&ray, frame.settings);
        }
        store_height(id.xy, seen, height);
    }
}

// For whoever reads the results back. The picture takes the mesh from its depth.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn mesh(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let seen = sight_of(pixel);
    if (all(pixel < frame.size) && seen.plane == PLANE_MESH && sees_mesh(pixel)) {
        store_travel(id.xy, mesh_travel(pixel, seen));
    }
}
