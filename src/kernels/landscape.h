// The steps that shape the built-in island; builtin/terrain.c runs them.
// All work on square float grids with no padding, a band of rows a launch, and may read a little
// more than a row past each end of a grid.
#pragma once

#include "kernels/types.h"

enum {
    LAND_HEIGHTS, // metres above the level that rivers cut down to
    LAND_NEXT,    // where land_plan and land_relax put the new heights
    LAND_UPLIFT,  // 0 in the sea, to about 1 in the highest range
    LAND_AREA,    // upstream, in square metres
    LAND_GRADE,   // the rise over run that the ground tends to
    LAND_BUFFERS,
};

typedef struct land_params {
    int32_t side, first_row;
    float cell_m;
    float roughness_m; // of the noise that gives new streams somewhere to start
    float lift_m;      // how far an uplift of 1 rises before this grid is worn
    float growth;      // 1 lets level ground rise into hills; 0 only lets slopes steepen
    float floodplain;  // the share of a river's area that also wears down its banks
    float creep;       // how much of its curvature soil loses in a step
    float infill;      // the same for hollows, where rubble gathers
} land_params;

typedef land_params land_plan_params, land_grade_params, land_relax_params, land_flood_params;

// Lays out the sea bed and the uplift, and takes the land from a grid of half the side.
KERNEL_DECLARE(land_plan);

// From the uplift, the upstream area and the rock's hardness.
KERNEL_DECLARE(land_grade);

// Moves each height a step towards its grade.
KERNEL_DECLARE(land_relax);

// Raises the sea into the valleys, so that heights count from it, and lays beaches.
KERNEL_DECLARE(land_flood);
