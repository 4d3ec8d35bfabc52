// What the parallax passes and the lab share.
#pragma once

#include "render/settings.h"

// clang-format off
CONSTANT(MARCH_BOUNDED, 0);
CONSTANT(MARCH_EVEN, 1);

// Bounds are made a square of this side at a time: a page's slot at half its resolution.
CONSTANT(BOUNDS_SIDE, 68);
CONSTANT(BOUNDS_GROUP, 64);
// Each is the highest point within a radius. A filtered one holds for a texel less.
CONSTANT(NEAR_RADIUS, 3);
CONSTANT(FAR_RADIUS, 8);
CONSTANT(NEAR_REACH, NEAR_RADIUS - 1);
CONSTANT(FAR_REACH, FAR_RADIUS - 1);
// clang-format on

// A ray that crosses fewer texels than this takes fewer steps too.
#define FULL_STEPS_TEXELS 14.4

// Coarser pages have no relief.
#define COARSEST_RELIEF_TEXEL_M 0.25

// A page's heights are centred on a half, and scaled by this to leave room on both sides.
#define CENTRED_SCALE 0.75
