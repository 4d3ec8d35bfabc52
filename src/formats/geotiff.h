// Writes Float32 GeoTIFFs, uncompressed and with NaN as nodata. It loads no library.
#pragma once

#include "base/files.h"
#include "formats/georeference.h"
#include "terrain/plane.h"

// Areas whose left and right edges lie on multiples of this, or on the map's edge, are the fastest.
enum { GEOTIFF_TILE_SIDE = 256 };

typedef struct geotiff {
    job *job; // NULL unless open
    path name;
    int descriptor;
    int width, height, tile_side;
    uint64_t first_tile_offset;
} geotiff;

// Writes in place; for results, pass a staging_path. `place` may be NULL.
//     ON_EXIT(geotiff_close) geotiff out = {0};
bool geotiff_create(job *job, geotiff *file, const char *name, int width, int height,
                    const georeference *place);

// Any threads may write areas that do not overlap, in any order, and the file's bytes are the same.
// The part of `area` that is past the east or south edge is dropped. `stride` counts floats.
bool geotiff_write(geotiff *file, rect area, const float *values, size_t stride);

// Call it before committing the output: false if the job has failed. Closing twice is harmless.
bool geotiff_close(geotiff *file);

// All of the above for a plane of floats.
bool geotiff_write_plane(job *job, const char *name, const plane *values, const georeference *place);
