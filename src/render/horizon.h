// Maps of how far the sun clears the mountains, as seen from the ground. They follow the eye and
// wrap around, so a texel keeps its place in the world while they move.
#pragma once

#include "render/shared.h"

// clang-format off
CONSTANT(HORIZON_MAPS, 2); // the finer one first
#define HORIZON_MARGIN 0.06 // of a map's extent: this rim may be out of date

STRUCT(horizon_map) {
    FIELD(vec4i, first_texel) // of the window, counted from the world's origin, in x and y
    FIELD(vec2f, origin) // the window's corner
    FIELD(vec2f, wrap) // where that lies in the texture, from 0 to 1
    FIELD(f32, extent_m)
};

STRUCT(horizon_uniforms) {
    ARRAY(horizon_map, maps, HORIZON_MAPS)
    FIELD(i32, first_row) // of those being brought up to date
};
// clang-format on
