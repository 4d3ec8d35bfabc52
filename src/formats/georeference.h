// Where on Earth a grid lies. It is plain data, to be copied freely; all zeros means nowhere.
#pragma once

#include "base/basics.h"

// A coordinate system, as the three GeoTIFF tags that hold one.
typedef struct geo_keys {
    int directory_count, number_count;
    uint16_t directory[256];
    double numbers[64];
    char text[2048];
} geo_keys;

typedef struct georeference {
    bool is_placed;
    // Map coordinates of the outer corner of the first cell, and their change with each column and row.
    double corner[2], column_step[2], row_step[2];
    geo_keys keys; // empty if the coordinate system is unknown
} georeference;

// The same place for another grid, whose sample (0, 0) is this one's sample (x, y) and whose cells
// are `scale_x` by `scale_y` of this one's.
georeference georeference_regrid(const georeference *place, double x, double y, double scale_x,
                                 double scale_y);

// A north-up grid in no coordinate system, with its south-west corner at (0, 0).
georeference georeference_local(int height, double cell_x_m, double cell_z_m);
