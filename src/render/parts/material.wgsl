// One layer's material on any surface, and the blend of two. The bake's page kernel is its twin.
#pragma once
#include "render/parts/noise.wgsl"
#include "render/parts/palette.wgsl"
#include "render/parts/planes.wgsl"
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

fn triplanar_shares(normal: vec3f) -> vec3f {
    return plane_shares(normal, palette.triplanar_sharpness);
}

// `axes` are unit directions, and `scale` is repeats a metre.
fn material_texel(layer: i32, uv: vec2f, axes: projection, scale: f32, point: surface_point) -> material_mix {
    let per_x = point.per_x * axes * scale;
    let per_y = point.per_y * axes * scale;
    let colour = textureSampleGrad(material_colours, material_sampler, uv, layer % LAYER_LIMIT, per_x, per_y);
    let detail = textureSampleGrad(material_surfaces, material_sampler, uv, layer % LAYER_LIMIT, per_x, per_y);
    return material_mix(colour, axes * (vec2f(2, -2) * (detail.xy - 0.5)), detail.zw, 1);
}

// Repeats are hidden by a lattice of triangles (after Mikkelsen 2022), whose corner (i, j) lies at
// (i + j / 2, j) repeats. Each corner has its own copy of the picture, and three overlap at a point.
struct lattice_point {
    cell: vec2i,
    inside: vec2f,  // from that corner, along the lattice's axes
    weights: vec3f, // of the copies; some may be zero or less
    axis: i32,
    is_regular: bool, // then there is only copy 0, as it stands, and `inside` is plain repeats
}

fn lattice_place(layer: i32, axis: i32, position: vec3f) -> lattice_point {
    let about = &palette.layers[layer];
    let axes = projection_along(axis);
    let repeats = ((*about).eye_fraction + position * (*about).repeats_per_m) * axes;
    if ((*about).is_regular != 0) {
        return lattice_point(vec2i(0), repeats, vec3f(1, 0, 0), axis, true);
    }
    let eye = (*about).eye_repeat.xyz;
    let whole = vec2i(dot(eye, vec3i(axes[0])), dot(eye, vec3i(axes[1])));
    let skewed = vec2f(repeats.x - 0.5 * (repeats.y + f32(whole.y & 1)), repeats.y);
    let inside = fract(skewed);
    let past = inside.x + inside.y - 1;
    let weights = vec3f(abs(past), select(inside, 1 - inside.yx, past > 0)) - 0.1;
    return lattice_point(vec2i(whole.x - (whole.y >> 1), whole.y) + vec2i(floor(skewed)), inside, weights, axis, false);
}

struct shuffled_copy {
    uv: vec2f,
    axes: projection,
}

// A copy is shifted at random, and on level ground also turned. On walls, strata stay level.
fn shuffled(place: lattice_point, copy: i32) -> shuffled_copy {
    var axes = projection_along(place.axis);
    if (place.is_regular) {
        return shuffled_copy(place.inside, axes);
    }
    let corner = select(vec2i(copy & 1, copy >> 1), vec2i(i32(place.inside.x + place.inside.y > 1)), copy == 0);
    let offset = place.inside - vec2f(corner);
    let hash = hash_cell(place.cell + corner);
    var uv = vec2f(offset.x + 0.5 * offset.y, offset.y);
    if (place.axis == 1 && (hash & 0x10000) != 0) {
        uv = vec2f(uv.y, -uv.x);
        axes = projection(axes[1], -axes[0]);
    }
    if (place.axis == 1 && (hash & 0x20000) != 0) {
        uv = -uv;
        axes *= -1.0;
    }
    return shuffled_copy(uv + vec2f(vec2u(hash, hash >> 8) & vec2u(255)) / 256, axes);
}

fn material_on_plane(layer: i32, axis: i32, point: surface_point) -> material_mix {
    let place = lattice_place(layer, axis, point.position);
    var sum: material_mix;
    for (var copies = bits_where(vec4f(place.weights, 0) > vec4f(0)); copies != 0; copies &= copies - 1) {
        let index = firstTrailingBit(copies);
        let copy = shuffled(place, index);
        let texel = material_texel(layer, copy.uv, copy.axes, palette.layers[layer].repeats_per_m, point);
        sum = mix_add(sum, texel, blend_share(place.weights[index], 0.5 * (texel.colour.a - 0.5), 3));
    }
    return sum;
}

// Before the tint, with a total of one.
fn material_on_surface(layer: i32, point: surface_point) -> material_mix {
    let shares = triplanar_shares(point.normal);
    var sum: material_mix;
    for (var axes = bits_where(vec4f(shares, 0) > vec4f(0)); axes != 0; axes &= axes - 1) {
        let axis = firstTrailingBit(axes);
        sum = mix_add(sum, material_on_plane(layer, axis, point), shares[axis]);
    }
    return sum;
}

// The largest of three shares wins, unless another comes close. `lot` is from 0 to 1.
fn by_lot(shares: vec3f, lot: f32) -> i32 {
    let odds = pow(max(shares, vec3f(1e-3)), vec3f(10));
    let drawn = lot * (odds.x + odds.y + odds.z);
    return i32(drawn >= odds.x) + i32(drawn >= odds.x + odds.y);
}

// One read in place of up to nine: a plane and a copy are drawn by lot. Their edges come out grainy,
// which does not show in an enlargement.
fn material_by_lot(layer: i32, point: surface_point) -> material_mix {
    let lots = vec2f((vec2u(hash_cell(bitcast<vec2i>(point.position.xz))) >> vec2u(0, 16)) & vec2u(0xffff)) / 0x10000;
    let axis = by_lot(triplanar_shares(point.normal), lots.x);
    let place = lattice_place(layer, axis, point.position);
    let copy = shuffled(place, by_lot(place.weights, lots.y));
    return material_texel(layer, copy.uv, copy.axes, palette.layers[layer].repeats_per_m, point);
}

// Lays an enlargement over a material. Only its differences from the mean count.
fn enlarged_over(base: material_mix, layer: i32, large: material_mix, share: f32, height_share: f32) -> material_mix {
    let ratio = clamp(large.colour.rgb / max(palette.layers[layer].mean_albedo, vec3f(1e-3)), vec3f(0.25), vec3f(2));
    let tint = mix(vec3f(1), mix(ratio, vec3f(luminance(ratio)), 0.5), min(0.8 * share, 1));
    let rise = large.colour.a - palette.layers[layer].mean_height;
    let openness = saturate(1 + share * rise);
    return material_mix(vec4f(base.colour.rgb * tint, base.colour.a + rise * share * height_share),
                        base.bump + large.bump * share, base.finish * vec2f(1, openness), 1);
}

// Tinted, with a total of one. `enlarging` is from 0, for the material alone as the bake has it, to 1.
fn material_at(layer: i32, point: surface_point, enlarging: f32) -> material_mix {
    let about = &palette.layers[layer];
    var material = material_mix(vec4f((*about).mean_albedo, (*about).mean_height), vec3f(0),
                                vec2f((*about).mean_roughness, 1), 1);
    if (point.footprint_m * (*about).repeats_per_m < 1) {
        material = material_on_surface(layer, point);
    }
    for (var entry = layer + LAYER_LIMIT; entry < LAYER_SCALES * LAYER_LIMIT; entry += LAYER_LIMIT) {
        // An enlargement shows from where its texels would be a blur, until a repeat is one texel.
        let doublings = -log2(point.footprint_m * palette.layers[entry].repeats_per_m);
        let share = enlarging * palette.layers[entry].strength * saturate((12 - doublings) / 3);
        if (share > 0 && doublings > 0) {
            // Near enough for parallax, heights are the material's own.
            let height_share = smoothstep(0.02, 0.1, point.footprint_m);
            material = enlarged_over(material, layer, material_by_lot(entry, point), share, height_share);
        }
    }
    material.colour *= vec4f((*about).tint, 1);
    return material;
}
