// The buffers that most shaders share. Positions are metres from the eye unless said otherwise,
// so that 32-bit floats are precise wherever detail can be seen.
#pragma once

#include "render/settings.h"

// clang-format off
CONSTANT(CASCADE_COUNT, 4);
CONSTANT(GROUP_SIDE, 8); // of the workgroups that cover a picture
CONSTANT(WRAP_M, 4096);

STRUCT(frame_uniforms) {
    FIELD(vec4f, bounds) // the world's west, north, east and south edges
    FIELD(mat4x4f, previous_clip_from_world) // without jitter
    FIELD(vec3f, eye) // in world space, and too coarse for detail
    FIELD(f32, near_m)
    FIELD(vec3f, eye_wrapped) // modulo WRAP_M, for patterns whose repeat divides that
    FIELD(f32, time_s)
    FIELD(vec3f, corner_ray) // through the picture's top left corner, one metre deep
    FIELD(f32, pixel_angle)
    FIELD(vec3f, ray_per_x) // its change from pixel to pixel
    FIELD(f32, history_share) // of the last picture in this one
    FIELD(vec3f, ray_per_y)
    FIELD(u32, is_still) // the last picture showed the very same scene
    FIELD(vec3f, sun) // towards it
    FIELD(u32, sequence) // varies dithering from frame to frame
    FIELD(vec2i, size)
    FIELD(vec2f, jitter) // where in its pixel each sample lies, from the centre
    FIELD(f32, lowest_m) // these three are heights in world space
    FIELD(f32, highest_m)
    FIELD(f32, sea_level_m)
    FIELD(u32, has_sea)
    FIELD(settings, settings)
};

// The camera's, or a shadow cascade's. Depth is 1 at the front and 0 at the back.
STRUCT(view_uniforms) {
    FIELD(mat4x4f, clip_from_world)
    ARRAY(vec4f, planes, 6) // normalised; inside is positive
    FIELD(f32, texel_m) // of a cascade; 0 for the camera
};

// Three pyramids of tiles describe the ground. Each has an atlas of slots, and a part of one table
// that says which tile is where. Level 0 is the finest, and may be finer than anything baked.
CONSTANT(PYRAMID_GROUND, 0); // heights and normals, at the texels' corners
CONSTANT(PYRAMID_COVER, 1); // layer weights and masks
CONSTANT(PYRAMID_PAGES, 2); // the virtual texture
CONSTANT(PYRAMID_COUNT, 3);
CONSTANT(PYRAMID_MAX_LEVELS, 24);

CONSTANT(SLOT_SHIFT, 7);
CONSTANT(SLOT_INSIDE, 1 << SLOT_SHIFT);
CONSTANT(SLOT_BORDER, 4);
CONSTANT(SLOT_SIDE, SLOT_INSIDE + 2 * SLOT_BORDER);

// A level's part of the table wraps around, and a tag tells apart the tiles that share a cell.
// No tag is zero.
CONSTANT(TABLE_SHIFT, 6);
CONSTANT(TABLE_SIDE, 1 << TABLE_SHIFT);
CONSTANT(TABLE_CELLS, PYRAMID_MAX_LEVELS * TABLE_SIDE * TABLE_SIDE);
CONSTANT(TAG_SHIFT, 15);
#define TABLE_CELL(level, x, y) (((level) * TABLE_SIDE + ((y) & (TABLE_SIDE - 1))) * TABLE_SIDE + ((x) & (TABLE_SIDE - 1)))
#define TABLE_TAG(x, y) (((((y) >> TABLE_SHIFT) << TAG_SHIFT) | ((x) >> TABLE_SHIFT)) + 1)

STRUCT(pyramid_uniforms) {
    FIELD(vec4f, texel_m) // of level 0: along x and z, then their inverses
    FIELD(vec2i, eye_texel)
    FIELD(vec2f, eye_fraction)
    FIELD(vec2i, size) // in texels
    FIELD(i32, baked_level) // the finest one that the world folder holds
    FIELD(i32, top_level)
    FIELD(i32, columns) // of slots, and as many rows
    FIELD(f32, level_bias)
};

// The maps of the cover's atlas. Weights follow, four layers a map.
CONSTANT(COVER_CHARACTER, 0); // hidden sky; then the shares of rock, of plants and of smooth ground
CONSTANT(COVER_MASKS, 1); // only while a debug view shows them
CONSTANT(COVER_WEIGHTS, 2);

CONSTANT(CHARACTER_COARSENESS, 2); // it is read this many levels above the pages, and so stays small
CONSTANT(PAGE_ANISOTROPY, 4);

CONSTANT(LAYER_LIMIT, 16);
// Each material is laid at its own size and at two larger ones, which give it detail from afar.
// Entry `layer + scale * LAYER_LIMIT` of the palette describes it at that scale.
CONSTANT(LAYER_SCALES, 3);

STRUCT(layer_uniforms) {
    FIELD(vec4i, eye_repeat) // the eye in repeats of this layer: whole ones, and the rest
    FIELD(vec3f, eye_fraction)
    FIELD(f32, repeats_per_m)
    FIELD(vec3f, tint)
    FIELD(f32, relief_m)
    FIELD(vec3f, mean_albedo) // before the tint
    FIELD(f32, mean_height)
    FIELD(f32, mean_roughness)
    FIELD(f32, strength) // of an enlargement, from 0 to 1
    FIELD(u32, is_regular) // a pattern that must not be shuffled
};

STRUCT(palette_uniforms) {
    ARRAY(layer_uniforms, layers, LAYER_SCALES * LAYER_LIMIT)
    FIELD(vec3f, lowland_albedo) // of the plain around the world, and of light off the ground
    FIELD(i32, count)
    FIELD(f32, triplanar_sharpness)
    FIELD(f32, height_blend)
    FIELD(f32, deepest_relief_m)
    FIELD(i32, gain_map) // the cover's map for the colour map, or 0
    FIELD(f32, gain_neutral) // its value that changes nothing
    FIELD(f32, gain_stops) // from 0 to 1 of it
};

// What the sky pass works out for the time of day.
STRUCT(daylight_uniforms) {
    FIELD(vec3f, sun) // what a white surface that faces it sends back
    FIELD(f32, exposure)
    FIELD(vec3f, sky_above) // the same, for the sky: facing up,
    FIELD(vec3f, sky_sunward) // sideways to the sun,
    FIELD(vec3f, sky_opposite) // and away from it
};
// clang-format on
