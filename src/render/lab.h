// The parallax lab: one material on four planes in a row along X, centred on the origin.
#pragma once

#include "render/parallax.h"

// clang-format off
CONSTANT(PLANE_FLAT, 0);
CONSTANT(PLANE_SINGLE, 1);
CONSTANT(PLANE_MARCHED, 2);
CONSTANT(PLANE_MESH, 3);
CONSTANT(PLANE_COUNT, 4);

CONSTANT(MESH_SIDE, 256); // in vertices

// Layer N of the relief holds mip N, repeated to fill it, so that it wraps like a texture.
CONSTANT(LAB_LEVELS, 7);
CONSTANT(BOUNDS_INSIDE, BOUNDS_SIDE - 2 * FAR_RADIUS);
// clang-format on

#define PLANE_SIDE_M 5.0
#define PLANE_PITCH_M 5.3
