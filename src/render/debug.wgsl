// Paints the debug views over the ground, or over the plants.
#include "render/parts/depth.wgsl"
#include "render/parts/ground_surface.wgsl"

BOUND var surface_colours: texture_2d<f32>;

// Hues far apart for neighbouring levels.
fn level_colour(level: i32) -> vec3f {
    return 0.55 + 0.4 * cos(f32(level) * 2.4 + vec3f(0, 2.1, 4.2));
}

// Darker along the lines between whole numbers.
fn gridded(colour: vec3f, cells: vec2f, line_width: f32) -> vec3f {
    return colour * select(1, 0.4, any(fract(cells) < vec2f(line_width)));
}

fn mesh_colour(point: surface_point) -> vec3f {
    let level = min(i32(ceil(ground_level_at(ground_distance(point.position)))), pyramids[PYRAMID_GROUND].top_level);
    let cell_m = ldexp(pyramids[PYRAMID_GROUND].texel_m.xy, vec2i(level));
    return gridded(level_colour(level), (frame.eye.xz + point.position.xz) / cell_m, point.footprint_m / cell_m.x);
}

fn debug_colour(view: i32, point: surface_point) -> vec3f {
    let level = i32(page_level(point));
    let uv = cover_find(point.position.xz, cover_level_of(level) + CHARACTER_COARSENESS);
    switch (view) {
    case DEBUG_albedo: {
        return srgb_from_linear(page_material(point, page_find(point.position.xz, level)).colour.rgb);
    }
    case DEBUG_pages: {
        let hit = page_find(point.position.xz, level);
        return gridded(level_colour(hit.level), (hit.texel - SLOT_BORDER) / SLOT_SIDE, 3.0 / SLOT_SIDE);
    }
    case DEBUG_mesh: {
        return mesh_colour(point);
    }
    case DEBUG_height: {
        return vec3f(point.position.y + frame.eye.y - frame.lowest_m) / max(frame.highest_m - frame.lowest_m, 1e-3);
    }
    case DEBUG_aspect: {
        return 0.5 + 0.5 * cos(atan2(point.normal.x, 1e-9 - point.normal.z) - vec3f(0, 2.1, 4.2));
    }
    case DEBUG_occlusion: {
        return vec3f(cover_map(uv, COVER_CHARACTER).x);
    }
    case DEBUG_slope, DEBUG_curvature, DEBUG_cavity, DEBUG_flow: {
        return vec3f(cover_map(uv, COVER_MASKS)[view - DEBUG_slope]);
    }
    default: {
        let layer = min(view - DEBUG_FIRST_LAYER, palette.count - 1);
        return vec3f(cover_map(uv, COVER_WEIGHTS + layer / 4)[layer % 4]);
    }
    }
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn paint_debug_view(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let drawn = drawn_at(min(pixel, frame.size - 1));
    if (any(pixel >= frame.size) || drawn.depth_m == 0) {
        return;
    }
    let is_ground = surface_kind(drawn.shape) == KIND_GROUND;
    if (frame.settings.debug == DEBUG_plants) {
        if (!is_ground) {
            let plain = surface_unpack(packed_surface(textureLoad(surface_colours, pixel, 0), drawn.shape));
            write_shaded(pixel, srgb_from_linear(plain.albedo), drawn.depth_m);
        }
    } else if (is_ground) {
        let point = point_seen(drawn.ray, drawn.depth_m, smooth_normal(drawn.ray * drawn.depth_m));
        write_shaded(pixel, debug_colour(i32(frame.settings.debug), point), drawn.depth_m);
    }
}
