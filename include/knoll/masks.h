// Slope, curvature, drainage and other masks of a terrain. See docs/masks.md.
#pragma once

#include "knoll/heightmap.h"

typedef enum knoll_flow_method {
    KNOLL_FLOW_AUTO, // D8 for knoll_masks; multiple-direction, which looks softer, for a bake
    KNOLL_FLOW_D8,
    KNOLL_FLOW_MFD,
} knoll_flow_method;

// What becomes of cells with no data.
typedef enum knoll_voids {
    KNOLL_VOIDS_AUTO,  // holes for knoll_masks; fill for a bake
    KNOLL_VOIDS_FILL,  // smooth ground
    KNOLL_VOIDS_SEA,   // sea bed; the sea level is 0 unless it is given
    KNOLL_VOIDS_HOLES, // no ground: water leaves there
} knoll_voids;

// All zeros is the default. A size of 0 is fitted to the terrain's cells.
typedef struct knoll_mask_settings {
    double curvature_radius_m;
    double cavity_radius_m;
    double occlusion_radius_m; // how far the horizon is looked for
    double gully_area_m2;      // the upstream area at which a gully is half formed
    knoll_flow_method flow;
    knoll_voids voids;
    bool has_sea;
    double sea_level_m; // all ground at or under it is sea
} knoll_mask_settings;

typedef enum knoll_mask {
    KNOLL_MASK_HEIGHT,    // metres
    KNOLL_MASK_SLOPE,     // degrees
    KNOLL_MASK_CURVATURE, // 1/m, positive on ridges
    KNOLL_MASK_CAVITY,    // 0 on flat or convex ground, towards 1 in a deep hollow
    KNOLL_MASK_OCCLUSION, // the share of the sky's light that the ground around hides
    KNOLL_MASK_FILLED,    // metres, with pits filled to their spill level
    KNOLL_MASK_FLOW,      // upstream area in square metres
    KNOLL_MASK_ASPECT,    // where the ground faces, in degrees clockwise from north
    KNOLL_MASK_GULLY,     // 0 to 1: running water on a slope
    KNOLL_MASK_DEPTH,     // metres under the sea
    KNOLL_MASK_SHORE,     // metres to the nearest sea
    KNOLL_MASK_COUNT,
} knoll_mask;

typedef struct knoll_masks_desc {
    const char *heightmap;
    const char *output; // a folder, which gets NAME.tif for each mask
    // Bit N asks for knoll_mask N. 0 is height to flow, and also depth and shore if there is a sea.
    uint32_t only;
    knoll_heightmap_desc input;
    knoll_mask_settings settings;
    knoll_run_desc run;
} knoll_masks_desc;

KNOLL_API knoll_masks_desc knoll_masks_defaults(void);

// Writes Float32 GeoTIFFs on the heightmap's grid. After a failure, earlier files are as they were.
KNOLL_API bool knoll_masks(const knoll_masks_desc *desc, knoll_error *error);

// Every array holds width * height floats, in rows from the north. NaN is nodata.
typedef struct knoll_mask_arrays_desc {
    const float *heights_m;
    int width, height;
    double cell_size_m[2];          // west to east, and north to south; a second of 0 repeats the first
    float *masks[KNOLL_MASK_COUNT]; // where to put each; NULL for those not wanted
    knoll_mask_settings settings;
    knoll_run_desc run;
} knoll_mask_arrays_desc;

// Cells of one metre.
KNOLL_API knoll_mask_arrays_desc knoll_mask_arrays_defaults(void);

// The values that knoll_masks would write. After a failure the arrays hold anything.
KNOLL_API bool knoll_mask_arrays(const knoll_mask_arrays_desc *desc, knoll_error *error);
