// Any heightmap file, or folder of tiles, as metres in Knoll's orientation.
#pragma once

#include "formats/georeference.h"
#include "knoll/heightmap.h"
#include "terrain/heightfield.h"

enum { HEIGHTMAP_MIN_SIDE = 2, HEIGHTMAP_MAX_SIDE = 131073 };

// Bounds for the numbers in a knoll_heightmap_desc.
#define HEIGHTMAP_MIN_CELL_M 1e-4
#define HEIGHTMAP_MAX_CELL_M 1e6
#define HEIGHTMAP_MAX_HEIGHT_M 1e6

// For options and recipes: NULL-terminated, in the order of the enums.
extern const char *const sample_type_names[];
extern const char *const byte_order_names[];
extern const char *const encoding_names[];
extern const char *const height_unit_names[];

typedef struct heightmap {
    heightfield field;
    georeference place; // of `field`; a local grid in metres if the file has none
    float lowest_m, highest_m;
    uint64_t nodata_count;

    char format[96];            // "GeoTIFF, 16-bit signed"
    char coordinate_system[96]; // empty if there is none
    double step_m;              // between neighbouring stored values; 0 for floats

    // What was guessed, as the settings that would say so outright. Other fields are zero.
    knoll_heightmap_desc assumed;
} heightmap;

// Runs as the stage "read", and notes what it assumed. `desc` may be NULL.
bool heightmap_read(job *job, const char *name, const knoll_heightmap_desc *desc, heightmap *map);

// Also takes a zeroed or failed one:  ON_EXIT(heightmap_free) heightmap map = {0};
void heightmap_free(heightmap *map);

// `base` with every setting that `over` makes, as when options meet a recipe.
knoll_heightmap_desc heightmap_desc_merge(knoll_heightmap_desc base, const knoll_heightmap_desc *over);
