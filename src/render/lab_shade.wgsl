// Lights the lab's planes alike, or shows how far each is from the mesh.
#include "render/parts/lab_sight.wgsl"
#include "render/parts/material.wgsl"

BOUND var lab_found: texture_2d<u32>;
BOUND var shaded: texture_storage_2d<rgba16float, write>;

const BACKDROP = vec3f(0.11, 0.13, 0.16);
const SHADOW_STEPS = 8;

fn lit(seen: lab_sight, place: vec2f, casts_shadows: bool) -> vec3f {
    let layer = i32(frame.settings.layer);
    let per_m = 1 / frame.settings.repeat;
    let texel = material_texel(layer, place * per_m, projection_along(1), per_m, seen.point);
    var sunlit = 1.0;
    if (casts_shadows && frame.settings.self_shadow > 0) {
        let height = height_at(place, seen.level);
        var ray = ray_through_place(place, height, drift_of(frame.sun, UP).xz * seen.depth_m, seen.level);
        sunlit = self_shadow(&ray, height, SHADOW_STEPS);
    }
    let sun = vec3f(2.4, 2.2, 1.9) * saturate(dot(bumped(UP, texel.bump), frame.sun)) * sunlit;
    let sky = vec3f(0.32, 0.38, 0.48) * texel.finish.y;
    let light = texel.colour.rgb * palette.layers[layer].tint * (sun + sky) * exp2(frame.settings.exposure);
    return srgb_from_linear(1 - exp(-1.4 * light));
}

// Dark where it agrees, yellow at a texel, and red at two.
fn error_colour(texels: f32) -> vec3f {
    return mix(mix(vec3f(0.05, 0.2, 0.3), vec3f(1, 0.85, 0.2), saturate(texels * texels)), vec3f(0.9, 0.1, 0.1),
               saturate(texels - 1));
}

fn colour_at(pixel: vec2i) -> vec3f {
    let seen = sight_of(pixel);
    let travel = bitcast<f32>(textureLoad(lab_found, pixel, 0).x);
    if (frame.settings.error > 0) {
        let has_both = seen.plane >= 0 && sees_mesh(pixel);
        return select(BACKDROP, error_colour(abs(travel - mesh_travel(pixel, seen))), has_both);
    }
    if (sees_mesh(pixel)) {
        let place = (seen.point.position - plane_centre(PLANE_MESH)).xz;
        return lit(seen, place + seen.per_texel * mesh_travel(pixel, seen), true);
    }
    if (seen.plane < 0 || seen.plane == PLANE_MESH) {
        return BACKDROP;
    }
    return lit(seen, seen.place + seen.per_texel * travel, seen.plane == PLANE_MARCHED);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn shade_lab(@builtin(global_invocation_id) id: vec3u) {
    if (all(vec2i(id.xy) < frame.size)) {
        textureStore(shaded, id.xy, vec4f(colour_at(vec2i(id.xy)), 1));
    }
}
