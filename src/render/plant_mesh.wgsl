// Plants as triangles. Every difference between materials is data.
#include "render/parts/plant_look.wgsl"

BOUND var<storage> plant_vertices: array<array<u32, 5>>;

// plant_vertex in formats/plant_library.h, on an instance and in the wind.
struct posed_vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    colour: vec3f, // sRGB
    sway: f32,
    height: f32,
    material: u32,
}

fn posed(plant: drawn_plant, words: array<u32, 5>) -> posed_vertex {
    let model = &plant_models[model_of(plant)];
    let rotation = rotation_unpack(plant.rotation);
    let share = vec3f(unpack2x16unorm(words[0]), unpack2x16unorm(words[1]).x);
    let local = (*model).low_m + share * (*model).size_m;
    let material = words[1] >> 16;
    let sway = unpack4x8unorm(words[3]).w;
    let colour = unpack4x8unorm(words[4]);
    return posed_vertex(blown(plant, material, local, sway, colour.a),
                        rotated(rotation, unpack4x8snorm(words[3]).xyz), unpack2x16float(words[2]), colour.rgb,
                        sway, colour.a, material);
}

// Bytes: the texture's layer, the alpha cutoff, the roughness and the subsurface strength.
fn finish_of(material: u32) -> u32 {
    let about = &plant_materials[material];
    return (*about).texture |
           pack4x8unorm(vec4f(0, (*about).alpha_cutoff, (*about).roughness, (*about).subsurface_strength));
}

fn texel_at(uv: vec2f, finish: u32) -> vec4f {
    return textureSample(plant_maps, repeat_sampler, uv, finish & 255);
}

struct seen_vertex {
    @builtin(position) clip: vec4f,
    @location(0) uv_and_openness: vec3f,
    @location(1) normal: vec3f,
    @location(2) texel_scale: vec3f,
    @location(3) added: vec3f,
    @location(4) @interpolate(flat, either) finish_and_fade: vec2u,
}

fn seen(index: u32, instance: u32) -> seen_vertex {
    let plant = drawn_plants[instance];
    let vertex = posed(plant, plant_vertices[index]);
    let material = &plant_materials[vertex.material];
    let look = look_of(plant, vertex.material, vertex.position, vertex.normal, vertex.sway);
    let gradient = select((*material).gradient, 0, frame.settings.debug == DEBUG_plants);
    let textured = (1 - gradient) * (*material).colour * linear_from_srgb(vertex.colour);
    let graded = gradient * mix((*material).bottom, (*material).top, vertex.height);
    return seen_vertex(view.clip_from_world * vec4f(vertex.position, 1), vec3f(vertex.uv, look.openness),
                       look.normal, textured * look.scale, graded * look.scale + look.added,
                       vec2u(finish_of(vertex.material), plant.model_and_fade));
}

fn surface_of(vertex: seen_vertex, texel: vec3f) -> packed_surface {
    let finish = unpack4x8unorm(vertex.finish_and_fade.x);
    return plant_surface(vertex.finish_and_fade.y, texel * vertex.texel_scale + vertex.added, vertex.normal,
                         vertex.uv_and_openness.z, finish.z, finish.w);
}

@vertex
fn place_seen(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> seen_vertex {
    return seen(index, instance);
}

@fragment
fn paint(vertex: seen_vertex) -> packed_surface {
    let texel = texel_at(vertex.uv_and_openness.xy, vertex.finish_and_fade.x);
    let finish = unpack4x8unorm(vertex.finish_and_fade.x);
    // Leaves part before someone who walks into them.
    let is_brushed_aside = finish.w > 0 && 1 < vertex.clip.w * mix(0.45, 0.6, dither_at(vec2i(vertex.clip.xy)));
    if (texel.a < finish.y || is_faded_out(vertex.finish_and_fade.y, vertex.clip.xy) || is_brushed_aside) {
        discard;
    }
    return surface_of(vertex, linear_from_srgb(texel.rgb));
}

// Blades have no picture and are many and thin, so their surface is worked out at the vertices.
struct blade_vertex {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    @location(1) normal: vec2f,
    @location(2) @interpolate(flat, either) finish_and_fade: u32, // the fade is in the middle bytes
}

@vertex
fn place_blade(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> blade_vertex {
    var vertex = seen(index, instance);
    vertex.normal.y = abs(vertex.normal.y); // packed normals can be interpolated only in the upper half
    let packed = surface_of(vertex, vec3f(1));
    return blade_vertex(vertex.clip, packed.colour, packed.shape.xy,
                        pack4x8unorm(vec4f(packed.shape.z, 0, 0, packed.shape.w)) | (vertex.finish_and_fade.y & 0xffff00));
}

@fragment
fn paint_blade(vertex: blade_vertex) -> packed_surface {
    if (is_faded_out(vertex.finish_and_fade, vertex.clip.xy)) {
        discard;
    }
    return packed_surface(vertex.colour, vec4f(vertex.normal, unpack4x8unorm(vertex.finish_and_fade).xw));
}

struct caster_vertex {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) finish_and_fade: vec2u,
}

@vertex
fn place_caster(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> caster_vertex {
    let plant = drawn_plants[instance];
    let vertex = posed(plant, plant_vertices[index]);
    return caster_vertex(view.clip_from_world * vec4f(vertex.position, 1), vertex.uv,
                         vec2u(finish_of(vertex.material), plant.model_and_fade));
}

@fragment
fn cut(vertex: caster_vertex) {
    let finish = vertex.finish_and_fade.x;
    let is_cut_away = texel_at(vertex.uv, finish).a < unpack4x8unorm(finish).y;
    if (is_cut_away || is_faded_out(vertex.finish_and_fade.y, vertex.clip.xy)) {
        discard;
    }
}
