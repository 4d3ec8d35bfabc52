// A grid of floats with ever coarser, smoothed copies of it, for masks that look far and for
// output that is coarser than the heightmap. Sample (0, 0) of every level lies at the origin.
#pragma once

#include "terrain/heightfield.h"

enum { MAX_PYRAMID_LEVELS = 40 };

// What lies beyond the map's edge.
typedef enum pyramid_edge {
    EDGE_REPEATS,
    EDGE_CONTINUES, // the map, turned about its edge: a plane stays that plane
} pyramid_edge;

typedef struct pyramid_level {
    plane values;
    double cell_x_m, cell_z_m;
} pyramid_level;

// Start one with its edge, its first level and a count of 1. It does not own that level.
typedef struct pyramid {
    pyramid_edge edge;
    int level_count;
    pyramid_level levels[MAX_PYRAMID_LEVELS];
} pyramid;

// Adds levels until one has cells of at least `cell_m` both ways, or the map cannot be halved.
// Long cells are halved later than short ones, so the levels tend to square cells.
bool pyramid_grow(job *job, pyramid *pyramid, double cell_m);

// Frees the added levels. This and pyramid_grow do nothing to a zeroed pyramid.
void pyramid_free(pyramid *pyramid);

// The finest level whose cells are at least this large, or else the last.
int pyramid_find(const pyramid *pyramid, double cell_x_m, double cell_z_m);

// `area` may reach outside the map. `stride` counts floats.
void pyramid_read(const pyramid *pyramid, int level, rect area, float *values, size_t stride);
