// Reads the virtual texture, and notes which pages were wanted.
#pragma once
#include "render/parts/heights.wgsl"
#include "render/parts/material.wgsl"

BOUND var page_maps: texture_2d_array<f32>; // the colour, then the surface
BOUND var page_sampler: sampler;
BOUND var<storage, read_write> page_feedback: array<i32>; // tags, laid out like the table

// With a fraction. The filter takes several taps along a slanted footprint, so its width decides.
fn page_level(point: surface_point) -> f32 {
    let across = point.per_x.xz;
    let down = point.per_y.xz;
    let long_m = sqrt(max(dot(across, across), dot(down, down)));
    let short_m = abs(across.x * down.y - across.y * down.x) / long_m;
    let level = pyramid_level(PYRAMID_PAGES, max(short_m, long_m / PAGE_ANISOTROPY));
    return clamp(level + pyramids[PYRAMID_PAGES].level_bias, 0, f32(pyramids[PYRAMID_PAGES].top_level));
}

fn page_request(position: vec2f, level: i32) {
    let tile = pyramid_tile(PYRAMID_PAGES, pyramid_place(PYRAMID_PAGES, position), level);
    page_feedback[TABLE_CELL(level, tile.x, tile.y)] = TABLE_TAG(tile.x, tile.y);
}

fn page_find(position: vec2f, level: i32) -> tile_hit {
    return pyramid_find(PYRAMID_PAGES, pyramid_place(PYRAMID_PAGES, position), level);
}

fn page_material(point: surface_point, hit: tile_hit) -> material_mix {
    let texels_per_m = ldexp(pyramids[PYRAMID_PAGES].texel_m.zw, vec2i(-hit.level));
    var across = point.per_x.xz * texels_per_m;
    var down = point.per_y.xz * texels_per_m;
    // The taps must stay within the slot's border.
    let fit = min(1, (2 * SLOT_BORDER - 2) * inverseSqrt(max(dot(across, across), dot(down, down))));
    across = atlas_uv(PYRAMID_PAGES, across * fit);
    down = atlas_uv(PYRAMID_PAGES, down * fit);

    let uv = atlas_uv(PYRAMID_PAGES, hit.texel);
    let colour = textureSampleGrad(page_maps, page_sampler, uv, 0, across, down);
    let detail = textureSampleGrad(page_maps, page_sampler, uv, 1, across, down);
    let bump = ground_frame(point.normal) * vec3f(2 * detail.xy - 1, 0);
    return material_mix(vec4f(linear_from_srgb(colour.rgb), colour.a), bump, detail.zw, 1);
}
