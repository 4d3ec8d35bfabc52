// Continuous levels of detail for the ground (after Strugar's CDLOD, 2009). A level is used out to
// its range, and on the way there its odd vertices slide onto the even ones.
//
// Distance is measured along the map, together with the eye's clearance from all ground. No height
// enters it, so neighbouring patches agree on their shared edge whichever tiles have arrived.
#pragma once

#include "render/shared.h"

// clang-format off
CONSTANT(PATCH_CELLS, 16);

// Levels finer than the heightmap are smooth and need few triangles. So ranges do not only double:
// over a few levels, they grow by this many doublings more.
#define RANGE_RAMP 0.47f

// How far a level has slid towards the next, from 0 to 1 but not clamped.
#define GROUND_MORPH(distance_m, range_m) (((distance_m) / (range_m) - 0.76f) / 0.22f)

// Normals come from a level this many times as far as its mesh reaches.
#define NORMAL_REACH 2.7f

STRUCT(ground_level_uniforms) {
    FIELD(f32, first_range_m)
    FIELD(f32, ramp_start)
    FIELD(f32, ramp_levels)
    FIELD(f32, clearance_m)
};

STRUCT(ground_patch) {
    FIELD(vec2i, corner) // in patches of its level
    FIELD(i32, level)
    FIELD(f32, range_m)
};
// clang-format on

#ifndef KNOLL_WGSL

#include "render/atlases.h"
#include "render/scene.h"

ground_level_uniforms ground_levels_for(const scene *scene);
float ground_range_m(const ground_level_uniforms *levels, int level);

// To the nearest point of an area.
float ground_distance_m(const scene *scene, map_area area);

#endif
