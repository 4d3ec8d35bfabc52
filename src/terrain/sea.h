// The sea, and cells with no data. Each call that takes a job begins its own stage of it.
#pragma once

#include "terrain/heightfield.h"

// All ground at or under the sea level is sea. Nodata is not, and -INFINITY is a world with none.
static inline bool sea_covers(float height_m, float sea_level_m) {
    return height_m <= sea_level_m;
}

// What sea_distance gives on a map with no sea.
#define SEA_FAR_M 1e9f

// Creates a plane of floats: the exact distance from each sample to the nearest one in the sea,
// which is 0 in the sea. The caller frees it even after a failure.
bool sea_distance(job *job, const heightfield *ground, float sea_level_m, plane *distance_m);

// Replaces nodata with a smooth surface that meets the ground around it. Needs one cell of data.
bool nodata_fill(job *job, heightfield *ground);

// Replaces nodata with a sea bed that shelves away from the shore, all of it under the sea level.
bool nodata_flood(job *job, heightfield *ground, float sea_level_m);
