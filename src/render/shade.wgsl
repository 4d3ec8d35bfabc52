// Works out every pixel's light, once. The ground is textured here too, from its depth alone, so
// hidden ground costs nothing and small triangles waste nothing.
#include "render/parts/canopy.wgsl"
#include "render/parts/cave_light.wgsl"
#include "render/parts/depth.wgsl"
#include "render/parts/ground_surface.wgsl"
#include "render/parts/leaves.wgsl"
#include "render/parts/meadow.wgsl"
#include "render/parts/surroundings.wgsl"
#include "render/parts/water.wgsl"

BOUND var surface_colours: texture_2d<f32>;
BOUND var parallax_found: texture_2d<u32>;

// An S-shaped response like film's. Bright light also spills into the other channels, towards white.
fn tone_mapped(light: vec3f) -> vec3f {
    let exposed = max(light, vec3f(1e-6)) * daylight.exposure * exp2(frame.settings.exposure);
    let response = pow(mix(exposed, vec3f(luminance(exposed)), 0.06), vec3f(1.35));
    return srgb_from_linear(response / (response + 0.44));
}

// Puts the sea between the eye and what it sees.
fn through_sea(ray: vec3f, seen: sighting, dither: f32) -> sighting {
    let sea_m = frame.sea_level_m - frame.eye.y;
    let sunk_m = sea_m - ray.y * seen.depth_m;
    if (sea_m > 0) {
        let depth_m = select(seen.depth_m, sea_m / ray.y, sunk_m < 0);
        return sighting(through_water(seen.light, depth_m * length(ray), max(sunk_m, 0)), depth_m);
    }
    if (sunk_m <= 0) {
        return seen;
    }
    // The bed falls away around the world, so that its edge does not show.
    let bed = ray.xz * seen.depth_m;
    let beyond_m = distance(bed, clamp(bed, frame.bounds.xy, frame.bounds.zw));
    let point = point_seen(ray, sea_m / ray.y, UP);
    return sighting(water_light(point, seen.light, sunk_m + 0.05 * beyond_m, dither), sea_m / ray.y);
}

fn sight(pixel: vec2i) -> sighting {
    let drawn = drawn_at(pixel);
    if (drawn.depth_m == 0) {
        return surroundings(drawn.ray);
    }
    let position = drawn.ray * drawn.depth_m;
    let kind = surface_kind(drawn.shape);
    let stored = textureLoad(surface_colours, pixel, 0);
    var lit: surface;
    var normal: vec3f;
    if (kind == KIND_GROUND) {
        normal = smooth_normal(position);
        var found = parallax(0, 1);
        if (parallax_fade(position) > 0) {
            found = parallax_unpack(textureLoad(parallax_found, pixel, 0).x);
        }
        lit = ground_surface(point_seen(drawn.ray, drawn.depth_m, normal), found, pixel);
        lit = under_canopy(as_meadow(lit, position), position, normal);
    } else {
        lit = surface_unpack(packed_surface(stored, drawn.shape));
        normal = lit.normal;
    }
    let shadowed = select(position, leaf_entry(position, dither_at(pixel)), kind == KIND_LEAF);
    let sun = sun_visibility(shadowed, normal, dither_at(pixel.yx));
    if (kind == KIND_LEAF) {
        return sighting(leaf_light(lit, -normalize(drawn.ray), sun), drawn.depth_m);
    }
    let day = cave_daylight(kind, stored.a);
    let light = light_from(under_rock(lit, kind, day), -normalize(drawn.ray), sun) + cave_glow(lit, position, day);
    return sighting(light, drawn.depth_m);
}

fn develop(pixel: vec2i, seen: sighting) {
    let hazy = through_haze(seen.light, ray_at(pixel) * seen.depth_m);
    write_shaded(pixel, tone_mapped(select(hazy, seen.light, seen.depth_m == SKY_DEPTH_M)), seen.depth_m);
}

// A world without a sea does not pay for its code.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn shade_land(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if (all(pixel < frame.size)) {
        develop(pixel, sight(pixel));
    }
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn shade_land_and_sea(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if (all(pixel < frame.size)) {
        develop(pixel, through_sea(ray_at(pixel), sight(pixel), dither_at(pixel.yx)));
    }
}
