// One number for each cell of a file or of a set of tiles: north up, still in the file's own units,
// and NaN where the file marks a void.
#pragma once

#include "formats/raster/raster.h"
#include "terrain/plane.h"

typedef struct grid {
    plane values;
    raster_facts facts;
    int tile_count;
    knoll_encoding encoding;      // as used; never auto
    knoll_heightmap_desc assumed; // the encoding and a RAW file's layout, where they were guessed
} grid;

// Sets the steps of the job's stage if `owns_stage`. Free `values` whether or not it succeeds.
bool grid_read(job *job, const char *name, const knoll_heightmap_desc *desc, bool owns_stage, grid *grid);
