// Distant plants as one quad each, showing the nearest of their baked views.
#include "render/parts/plant_look.wgsl"

// Coarser mips would mix neighbouring views.
const LEAST_VIEW_TEXELS = 4.0;

// The inverse of impostor_view_at in formats/plant_library.c: a column and a row, with fractions.
fn view_towards(eye: vec3f) -> vec2f {
    let level = eye.xz / (abs(eye.x) + max(eye.y, 0) + abs(eye.z));
    return (0.5 + 0.5 * vec2f(level.x + level.y, level.x - level.y)) * (IMPOSTOR_GRID - 1);
}

// Right and up, for someone who looks from a direction.
fn picture_axes(towards_eye: vec3f) -> mat2x3f {
    let right = normalize(vec3f(towards_eye.z + 1e-6, 0, -towards_eye.x));
    return mat2x3f(right, cross(towards_eye, right));
}

// `offset` is from the model's centre, in its axes and in radii.
fn impostor_uv(chosen: vec2f, offset: vec3f) -> vec2f {
    let square = chosen / (IMPOSTOR_GRID - 1) - 0.5;
    let level = vec2f(square.x + square.y, square.x - square.y);
    let axes = picture_axes(normalize(vec3f(level.x, 1 - abs(level.x) - abs(level.y), level.y)));
    return (chosen + saturate(0.5 + vec2f(0.5, -0.5) * (offset * axes))) / IMPOSTOR_GRID;
}

struct quad_corner {
    position: vec3f,
    offset: vec3f, // as impostor_uv takes it
    view: vec2f,
    sway: f32,
    level: f32, // the mip
}

fn centre_of(plant: drawn_plant) -> vec3f {
    return plant.foot + plant.scale * rotated(rotation_unpack(plant.rotation), plant_models[model_of(plant)].centre_m);
}

// The quad is cut down to the model's box, which for most trees halves it.
fn corner_of(plant: drawn_plant, index: u32, towards_eye: vec3f, pixel_m: f32) -> quad_corner {
    let model = &plant_models[model_of(plant)];
    let rotation = rotation_unpack(plant.rotation);
    let eye = unrotated(rotation, towards_eye);
    let axes = picture_axes(eye);
    let half = 0.5 * (*model).size_m;
    let middle = ((*model).low_m + half - (*model).centre_m) * axes;
    let reach = half * mat2x3f(abs(axes[0]), abs(axes[1]));
    let number = array(0, 1, 2, 2, 1, 3)[index % IMPOSTOR_VERTICES];
    let corner = middle + reach * (2 * vec2f(vec2i(number & 1, number >> 1)) - 1);
    let offset = axes * clamp(corner / (*model).radius_m, vec2f(-1), vec2f(1));

    let local = (*model).centre_m + offset * (*model).radius_m;
    let sway = local.y / ((*model).low_m.y + (*model).size_m.y);
    let view_texels = f32(textureDimensions(plant_maps).x) / IMPOSTOR_GRID;
    let pixels = 2 * plant.scale * (*model).radius_m / pixel_m;
    return quad_corner(blown(plant, (*model).leaf_material, local, saturate(sway), saturate(sway)), offset,
                       view_towards(eye), sway, log2(view_texels / max(pixels, LEAST_VIEW_TEXELS)));
}

// Forests are mostly these, so pixels are handed all that they need, tightly packed.
struct seen_vertex {
    @builtin(position) clip: vec4f,
    @location(0) offset_and_openness: vec4f,
    @location(1) @interpolate(flat, either) rotation_and_views: vec4u, // two words; bytes of view and level; the eye
    @location(2) @interpolate(flat, either) colours_and_fade: vec3u, // half the tint; the rim; the layer and fade
}

const FRACTION_SCALE = 16.0; // of the view and the level, which are less

fn layer_and_fade(plant: drawn_plant) -> u32 {
    return u32(plant_models[model_of(plant)].impostor) | (plant.model_and_fade & 0xffffff00);
}

fn crown_depth_m(plant: drawn_plant) -> f32 {
    let size_m = plant_models[model_of(plant)].size_m;
    return plant.scale * max(size_m.x, size_m.z);
}

// The quad is brought forward to the crown's front, so that its own shadow falls on it as on the mesh.
@vertex
fn place_seen(@builtin(vertex_index) index: u32) -> seen_vertex {
    let plant = drawn_plants[index / IMPOSTOR_VERTICES];
    let model = &plant_models[model_of(plant)];
    let centre = centre_of(plant);
    let corner = corner_of(plant, index, -normalize(centre), length(centre) * frame.pixel_angle);
    let position = corner.position * (1 - min(0.25 * crown_depth_m(plant) / length(centre), 0.5));
    let is_plain = frame.settings.debug == DEBUG_plants;
    let tint = select(tint_of(plant, true), vec3f(1), is_plain);
    let rim = select(plant_materials[(*model).leaf_material].subsurface, vec3f(0), is_plain);
    return seen_vertex(view.clip_from_world * vec4f(position, 1),
                       vec4f(corner.offset, openness_at(corner.sway)),
                       vec4u(plant.rotation[0], plant.rotation[1],
                             pack4x8unorm(vec4f(corner.view, corner.level, 0) / FRACTION_SCALE),
                             pack4x8snorm(vec4f(normalize(centre), 0))),
                       vec3u(pack4x8unorm(vec4f(tint / 2, 0)), pack4x8unorm(vec4f(rim, 0)),
                             layer_and_fade(plant)));
}

// Each pixel takes one of the four nearest views at random. Over frames that blends them.
@fragment
fn paint(vertex: seen_vertex) -> packed_surface {
    let place = FRACTION_SCALE * unpack4x8unorm(vertex.rotation_and_views.z).xyz;
    let layer = vertex.colours_and_fade.z & 255;
    let pixel = vec2i(vertex.clip.xy);
    let dithers = vec2f(dither_at(pixel.yx), dither_at(pixel * vec2i(2, -3)));
    let uv = impostor_uv(floor(place.xy + 0.25 + 0.5 * dithers), vertex.offset_and_openness.xyz);
    let colour = textureSampleLevel(plant_maps, repeat_sampler, uv, layer, place.z);
    let shape = textureSampleLevel(plant_maps, repeat_sampler, uv, layer + 1, place.z);
    if (colour.a < 0.5 || is_faded_out(vertex.colours_and_fade.z, vertex.clip.xy)) {
        discard;
    }
    let rotation = rotation_unpack(array(vertex.rotation_and_views.x, vertex.rotation_and_views.y));
    let normal = normalize(rotated(rotation, 2 * shape.xyz - 1));
    let subsurface = select(0, shape.a, shape.a > 0.1);
    let rim = rim_share(subsurface, dot(normal, unpack4x8snorm(vertex.rotation_and_views.w).xyz));
    let albedo = linear_from_srgb(colour.rgb) * 2 * unpack4x8unorm(vertex.colours_and_fade.x).rgb +
                 rim * unpack4x8unorm(vertex.colours_and_fade.y).rgb;
    return plant_surface(vertex.colours_and_fade.z, albedo, normal, vertex.offset_and_openness.w, 0.9, subsurface);
}

struct caster_vertex {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) layer_fade_and_level: u32,
}

@vertex
fn place_caster(@builtin(vertex_index) index: u32) -> caster_vertex {
    let plant = drawn_plants[index / IMPOSTOR_VERTICES];
    let corner = corner_of(plant, index, frame.sun, view.texel_m);
    return caster_vertex(view.clip_from_world * vec4f(corner.position, 1), impostor_uv(round(corner.view), corner.offset),
                         layer_and_fade(plant) | pack4x8unorm(vec4f(0, 0, 0, corner.level / FRACTION_SCALE)));
}

@fragment
fn cut(vertex: caster_vertex) {
    let packed = vertex.layer_fade_and_level;
    let level = FRACTION_SCALE * unpack4x8unorm(packed).w;
    let alpha = textureSampleLevel(plant_maps, repeat_sampler, vertex.uv, packed & 255, level).a;
    if (alpha < 0.5 || is_faded_out(packed, vertex.clip.xy)) {
        discard;
    }
}
