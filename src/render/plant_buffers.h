// The buffers that plants are culled and drawn from. docs/vegetation.md follows a plant through them.
#pragma once

#include "render/uniforms.h"

// clang-format off
CONSTANT(POOL_PAGE_PLANTS, 128);
CONSTANT(POOL_PAGES, 8192);
CONSTANT(MAX_DRAWN_PLANTS, 3 << 17); // over all views
CONSTANT(DETAIL_LIMIT, 6);
CONSTANT(MODEL_LIMIT, 128);
CONSTANT(MATERIAL_LIMIT, 256);
CONSTANT(IMPOSTOR_GRID, 8);
CONSTANT(IMPOSTOR_VERTICES, 6);

// A bin is one indirect draw in one view: a level of detail of a model, or all the impostors in a band
// of distance. Those come first, from the nearest.
CONSTANT(IMPOSTOR_BINS, 8);
CONSTANT(MAX_BINS, IMPOSTOR_BINS + MODEL_LIMIT * DETAIL_LIMIT);
CONSTANT(BIN_GROUP_SIZE, 64);
CONSTANT(SITE_GROUP_SIZE, 64); // it divides MAX_DRAWN_PLANTS

// How far a page's plants are seen: a scatter_tier, or for props from anywhere.
CONSTANT(REACH_OF_COVER, 0);
CONSTANT(REACH_OF_TREES, 2);
CONSTANT(REACH_OF_PROPS, 3);
// Scattered plants dwindle away between this share of their reach and all of it.
#define DWINDLING_START 0.75

STRUCT(plant_uniforms) {
    ARRAY(view_uniforms, views, CASCADE_COUNT + 1)
    FIELD(vec4f, reach_m)
    FIELD(vec3f, eye_remainder) // what frame.eye lost by being floats
    FIELD(f32, clearance_m)
    FIELD(u32, first_view)
    FIELD(u32, model_count)
    FIELD(u32, bin_count) // in each view
    FIELD(u32, has_meadows) // the world has plants and shows them, whether or not they have arrived
};

STRUCT(listed_page) {
    FIELD(u32, first_plant)
    FIELD(u32, plant_count)
    FIELD(u32, reach)
    FIELD(u32, unused)
};

STRUCT(model_uniforms) {
    ARRAY(vec4f, details, DETAIL_LIMIT + 1) // the least pixels, and the bin; the last in use has 0 pixels
    FIELD(vec3f, low_m)
    FIELD(i32, impostor)
    FIELD(vec3f, size_m)
    FIELD(u32, leaf_material)
    FIELD(vec3f, centre_m)
    FIELD(f32, radius_m)
    FIELD(f32, suppleness) // scales the wind
    FIELD(f32, ground_share) // of its grass's colour that comes from the ground
    FIELD(u32, is_cover) // its shadow is in the first cascade, and no other
};

// As in formats/plant_library.h, less the name.
STRUCT(material_uniforms) {
    FIELD(vec3f, colour)
    FIELD(f32, alpha_cutoff)
    FIELD(vec3f, top)
    FIELD(f32, gradient)
    FIELD(vec3f, bottom)
    FIELD(f32, roughness)
    FIELD(vec3f, subsurface)
    FIELD(f32, subsurface_strength)
    FIELD(u32, texture)
    FIELD(i32, moves)
    FIELD(f32, wind_strength)
};

// A plant in one view, with all that its vertices have in common. Culling leaves its random bits in
// slope_and_tint, and plant_site.wgsl then fills in that, the ground and the wind.
STRUCT(drawn_plant) {
    FIELD(vec3f, foot)
    FIELD(f32, scale)
    ARRAY(u32, rotation, 2) // four signed 16-bit fractions
    FIELD(u32, sway_m) // two halves
    FIELD(u32, walker) // two halves, from the foot
    FIELD(u32, ground) // bytes: the root of its albedo, and how distant the plant is
    FIELD(u32, slope_and_tint) // signed bytes: the ground normal's X and Z; lightness and dryness
    FIELD(f32, gust)
    FIELD(u32, model_and_fade) // bytes: the model, the range of dithers that are drawn, and its shelter
};
// clang-format on
