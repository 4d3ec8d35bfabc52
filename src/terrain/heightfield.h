// Heights on a regular grid, in Knoll's one orientation.
#pragma once

#include "terrain/plane.h"

// Sample (x, y) lies x * cell_x_m east and y * cell_z_m south of the north-west sample, which is
// the world's origin. So the world is (width - 1) * cell_x_m across.
typedef struct heightfield {
    plane metres; // floats; NaN where there is no data
    double cell_x_m, cell_z_m;
} heightfield;
