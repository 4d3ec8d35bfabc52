// One layer's material on any surface, and the blend of two. The bake's page kernel is its twin.
#pragma once
#include "render/parts/noise.wgsl"
#include "render/parts/palette.wgsl"
#include "render/parts/surface.wgsl"

BOUND var material_colours: texture_2d_array<f32>;
BOUND var material_surfaces: texture_2d_array<f32>;
BOUND var material_sampler: sampler;

// A sum of samples, each times its share.
struct material_mix {
    colour: vec4f, // linear albedo, and height
    bump: vec3f,   // the part of the normal that lies along the surface
    finish: vec2f, // roughness and occlusion
    total: f32,
}

fn mix_add(sum: material_mix, part: material_mix, share: f32) -> material_mix {
    let scale = share / part.total;
    return material_mix(sum.colour + part.colour * scale, sum.bump + part.bump * scale,
                        sum.finish + part.finish * scale, sum.total + share);
}

// The height blend: what stands `rise` above its own mean height claims more than its weight.
fn blend_share(weight: f32, rise: f32, sharpness: f32) -> f32 {
    return exp2((log2(weight) + 6 * rise) * sharpness);
}

// Between layers. Where a texel spans many stones, it holds their average.
fn blend_sharpness(footprint_m: f32) -> f32 {
    return mix(1 / clamp(palette.height_blend, 0.1, 1), 1, saturate(footprint_m * 4));
}

// One of three planes: the world's directions for right and for down the picture.
alias projection = mat2x3f;

fn projection_along(axis: i32) -> projection {
    let right = select(vec3f(1, 0, 0), vec3f(0, 0, 1), axis == 0);
    return projection(right, select(-UP, vec3f(0, 0, 1), axis == 1));
}

// Shares of the planes across X, Y and Z. Slight ones are dropped, so gentle ground pays for one.
fn triplanar_shares(normal: vec3f) -> vec3f {
    let size = max(abs(normal), vec3f(1e-6));
    let strengths = pow(size / max(size.x, max(size.y, size.z)), vec3f(palette.triplanar_sharpness));
    let kept = max(strengths - 0.1, vec3f(0));
    return kept / (kept.x + kept.y + kept.z);
}

// `axes` are unit directions, and `scale` is repeats a metre.
fn material_texel(layer: i32, uv: vec2f, axes: projection, scale: f32, point: surface_point) -> material_mix {
    let per_x = point.per_x * axes * scale;
    let per_y = point.per_y * axes * scale;
    let colour = textureSampleGrad(material_colours, material_sampler, uv, layer, per_x, per_y);
    let detail = textureSampleGrad(material_surfaces, material_sampler, uv, layer, per_x, per_y);
    return material_mix(colour, axes * (vec2f(2, -2) * (detail.xy - 0.5)), detail.zw, 1);
}

// One of the three copies of a material that overlap at a point.
struct shuffled_copy {
    uv: vec2f,
    axes: projection,
    weight: f32, // may be zero or less
}

// Hides repeats (after Mikkelsen 2022). Each corner of a lattice of triangles shifts the picture at
// random, and on level ground also turns it; on walls, strata stay level. Corner (i, j) lies at
// (i + j / 2, j) repeats. A regular pattern has only copy 0, as it stands.
fn shuffled(layer: i32, axis: i32, position: vec3f, copy: i32) -> shuffled_copy {
    let about = &palette.layers[layer];
    var axes = projection_along(axis);
    let repeats = ((*about).eye_fraction + position * (*about).repeats_per_m) * axes;
    if ((*about).is_regular != 0) {
        return shuffled_copy(repeats, axes, f32(copy == 0));
    }
    let eye = (*about).eye_repeat.xyz;
    let whole = vec2i(dot(eye, vec3i(axes[0])), dot(eye, vec3i(axes[1])));
    let skewed = vec2f(repeats.x - 0.5 * (repeats.y + f32(whole.y & 1)), repeats.y);
    let inside = fract(skewed);
    let far = i32(inside.x + inside.y > 1);
    let corner = select(vec2i(copy & 1, copy >> 1), vec2i(far), copy == 0);
    let offset = inside - vec2f(corner);
    let weight = 1 - max(abs(offset.x + offset.y), max(abs(offset.x), abs(offset.y)));

    let hash = hash_cell(vec2i(whole.x - (whole.y >> 1), whole.y) + vec2i(floor(skewed)) + corner);
    var uv = vec2f(offset.x + 0.5 * offset.y, offset.y);
    if (axis == 1 && (hash & 0x10000) != 0) {
        uv = vec2f(uv.y, -uv.x);
        axes = projection(axes[1], -axes[0]);
    }
    if (axis == 1 && (hash & 0x20000) != 0) {
        uv = -uv;
        axes *= -1.0;
    }
    return shuffled_copy(uv + vec2f(vec2u(hash, hash >> 8) & vec2u(255)) / 256, axes, weight - 0.1);
}

fn material_on_plane(layer: i32, axis: i32, point: surface_point) -> material_mix {
    var sum: material_mix;
    for (var index = 0; index < 3; index++) {
        let copy = shuffled(layer, axis, point.position, index);
        if (copy.weight > 0) {
            let texel = material_texel(layer, copy.uv, copy.axes, palette.layers[layer].repeats_per_m, point);
            sum = mix_add(sum, texel, blend_share(copy.weight, 0.5 * (texel.colour.a - 0.5), 3));
        }
    }
    return sum;
}

// Tinted, with a total of one.
fn material_at(layer: i32, point: surface_point) -> material_mix {
    let about = &palette.layers[layer];
    if (point.footprint_m * (*about).repeats_per_m >= 1) {
        let colour = vec4f((*about).mean_albedo * (*about).tint, (*about).mean_height);
        return material_mix(colour, vec3f(0), vec2f((*about).mean_roughness, 1), 1);
    }
    let shares = triplanar_shares(point.normal);
    var sum: material_mix;
    for (var axis = 0; axis < 3; axis++) {
        if (shares[axis] > 0) {
            sum = mix_add(sum, material_on_plane(layer, axis, point), shares[axis]);
        }
    }
    sum.colour *= vec4f((*about).tint, 1);
    return sum;
}
