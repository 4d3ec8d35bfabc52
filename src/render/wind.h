// The wind, as parts/wind.wgsl reads it. Its controls are settings; see docs/vegetation.md.
#pragma once

#include "render/shared.h"

// clang-format off
CONSTANT(MAX_WALKERS, 16);
CONSTANT(GUST_REPEAT_M, 512);

// The values of formats/plant_library.h's wind_kind.
CONSTANT(MOVES_NOT, 0);
CONSTANT(MOVES_AS_LEAVES, 1);
CONSTANT(MOVES_AS_FOLIAGE, 2);
CONSTANT(MOVES_AS_GRASS, 3);

STRUCT(wind_uniforms) {
    ARRAY(vec4f, walkers, MAX_WALKERS) // their feet
    FIELD(vec2f, towards) // a unit vector along X and Z
    FIELD(vec2f, travel_m) // of the gusts so far, modulo GUST_REPEAT_M
    FIELD(i32, walker_count)
};
// clang-format on

#ifndef KNOLL_WGSL

#include "render/scene.h"

// The eyes of everyone whom grass bends around, apart from this camera. The nearest are kept.
void wind_set_walkers(const world_point *eyes, int count);

#endif
