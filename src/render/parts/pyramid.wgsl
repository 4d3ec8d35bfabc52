// Finds the ground's tiles in their atlases. A tile that is missing gives way to its parent.
#pragma once
#include "render/parts/frame.wgsl"

BOUND var<uniform> pyramids: array<pyramid_uniforms, PYRAMID_COUNT>;
BOUND var<storage> tile_table: array<vec2i>; // a tag, and a slot's column + 256 * row
BOUND var clamp_sampler: sampler;

// In texels of level 0. A world has more of them than a float can count.
struct texel_place {
    whole: vec2i,
    fraction: vec2f,
}

struct tile_hit {
    level: i32,
    texel: vec2f, // in the atlas
}

fn pyramid_place(pyramid: i32, position: vec2f) -> texel_place {
    let texels = pyramids[pyramid].eye_fraction + position * pyramids[pyramid].texel_m.zw;
    let whole = pyramids[pyramid].eye_texel + vec2i(floor(texels));
    let size = pyramids[pyramid].size;
    let is_inside = (whole >= vec2i(0)) & (whole < size);
    return texel_place(clamp(whole, vec2i(0), size), select(vec2f(0), fract(texels), is_inside));
}

// Where a length is one texel, as a level with a fraction.
fn pyramid_level(pyramid: i32, length_m: f32) -> f32 {
    return log2(length_m * pyramids[pyramid].texel_m.z);
}

fn pyramid_tile(pyramid: i32, place: texel_place, level: i32) -> vec2i {
    return min(place.whole, pyramids[pyramid].size - 1) >> vec2u(u32(level + SLOT_SHIFT));
}

fn pyramid_find(pyramid: i32, place: texel_place, wanted_level: i32) -> tile_hit {
    var level = clamp(wanted_level, 0, pyramids[pyramid].top_level);
    var tile: vec2i;
    var entry: vec2i;
    loop {
        tile = pyramid_tile(pyramid, place, level);
        entry = tile_table[pyramid * TABLE_CELLS + TABLE_CELL(level, tile.x, tile.y)];
        if (entry.x == TABLE_TAG(tile.x, tile.y) || level == pyramids[pyramid].top_level) {
            break;
        }
        level++;
    }
    let inside = vec2f(place.whole - (tile << vec2u(u32(level + SLOT_SHIFT)))) + place.fraction;
    let corner = vec2i(entry.y & 255, entry.y >> 8) * SLOT_SIDE + SLOT_BORDER;
    return tile_hit(level, vec2f(corner) + ldexp(inside, vec2i(-level)));
}

fn atlas_uv(pyramid: i32, texel: vec2f) -> vec2f {
    return texel / f32(pyramids[pyramid].columns * SLOT_SIDE);
}
