// World space: metres east, up and south. Floats would step by 4 mm at 50 km.
#pragma once

typedef struct point_m {
    double x, y, z;
} point_m;
