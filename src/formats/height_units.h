// What a grid's cells and stored values come to in metres. Each guess is noted, with the option that
// replaces it, and kept in the map's `assumed`.
#pragma once

#include "formats/heightmap.h"
#include "formats/raster/grid.h"

typedef struct height_source {
    job *job;
    const char *name;
    const knoll_heightmap_desc *desc;
    const grid *grid;
} height_source;

typedef struct height_scale {
    double factor, offset_m;
} height_scale;

// Whether the stored values are heights in some unit, and not shares of a range.
bool heights_are_absolute(const grid *grid);

// Sets the map's cell sizes, place and coordinate system.
bool find_cell_size(const height_source *source, heightmap *map);

// The map has its cell sizes, and its lowest and highest values as stored.
bool find_height_scale(const height_source *source, heightmap *map, height_scale *scale);
