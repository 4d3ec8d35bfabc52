// Where each file of a grid goes, north up. A single file is a mosaic of one tile.
#pragma once

#include "formats/raster/raster.h"
#include "terrain/plane.h"

enum { MOSAIC_MAX_TILES = 16384 };

typedef struct mosaic_tile {
    char *name;
    rect area;
    bool east_first, south_first;
    int column, row;  // from its name
    double corner[2]; // from its georeference
} mosaic_tile;

typedef struct mosaic {
    job *job;
    raster_request request;
    mosaic_tile *tiles; // those placed by name are in rows
    int count;
    int columns, rows;  // if the tiles are placed by name
    raster_facts facts; // of the whole
    raster first;       // still open, until its samples have been read
    knoll_encoding encoding;
} mosaic;

// `request->name` is a file, a folder, or a pattern such as "build/Height_*.exr". An encoding of auto
// becomes the one that the name tells, if any.  ON_EXIT(mosaic_close) mosaic set = {0};
bool mosaic_open(job *job, const raster_request *request, knoll_encoding encoding, mosaic *set);
void mosaic_close(mosaic *set);

// Whether a folder or an archive starts with a piece of a grid, and not with some other picture.
bool mosaic_is_likely(const knoll_run_desc *run, const char *name);

// Fills in the tiles' names and their count.
bool mosaic_list(mosaic *set);

// How tiles that are placed by name meet, which their names do not say.
typedef struct seams {
    int overlap; // samples that neighbours share
    bool y0_is_south;
} seams;

// They start side by side, with y0 in the north.
void mosaic_arrange(mosaic *set, seams seams);

// `values` holds the tiles as they start.
bool mosaic_find_seams(const mosaic *set, const plane *values, seams *found);
