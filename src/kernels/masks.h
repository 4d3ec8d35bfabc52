// The masks, and the units that kernels hold them in.
#pragma once

#include "kernels/types.h"

typedef enum mask_id {
    MASK_HEIGHT,    // metres
    MASK_SLOPE,     // degrees
    MASK_ASPECT,    // where the ground faces, in degrees clockwise from north, 0 to 360
    MASK_CURVATURE, // 1/m, positive on ridges
    MASK_CAVITY,    // 0 on flat or convex ground, to 1 in a deep hollow
    MASK_OCCLUSION, // 0 under an open sky, to 1 where none is seen
    MASK_FLOW,      // log2 of the upstream area in square metres
    MASK_GULLY,     // 0 to 1: running water on a slope
    MASK_DEPTH,     // metres under the sea; 0 on land
    MASK_SHORE,     // metres to the nearest sea; 0 in it
    MASK_COUNT,
} mask_id;

#define MASK_BIT(id) (1u << (id))
