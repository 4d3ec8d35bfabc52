// The lab's ground truth: a mesh that is really displaced. Each instance lies on that plane.
#include "render/parts/lab.wgsl"

BOUND var<uniform> lab_view: view_uniforms;

@vertex
fn displace(@builtin(vertex_index) index: u32, @builtin(instance_index) plane: u32) -> @builtin(position) vec4f {
    let place = (vec2f(vec2u(index % MESH_SIDE, index / MESH_SIDE)) / (MESH_SIDE - 1) - 0.5) * PLANE_SIDE_M;
    var position = plane_centre(i32(plane)) + vec3f(place.x, 0, place.y);
    position.y += (height_at(place, mesh_level()) - mean_height()) * frame.settings.depth * fade_at(position);
    return lab_view.clip_from_world * vec4f(position, 1);
}
