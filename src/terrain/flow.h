// Drainage: pits filled to their spill level, and the area that drains through each cell.
//
// Water leaves at the outlets: cells on the map's edge, beside nodata, or in the sea. An outlet
// is never raised and passes nothing on. Results are the same bytes for any threads and tiles.
#pragma once

#include "terrain/heightfield.h"

typedef enum flow_routing {
    FLOW_D8,  // all to the steepest neighbour
    FLOW_MFD, // shared among all lower neighbours
} flow_routing;

typedef struct flow_desc {
    flow_routing routing;
    float sea_level_m; // -INFINITY for no sea; see terrain/sea.h
    int tile_side;     // 0 suits the map; otherwise at most 2048
} flow_desc;

// D8, with no sea.
flow_desc flow_defaults(void);

// Creates two planes of floats, NaN where `ground` is. Either may be NULL, and the caller frees
// them even after a failure. A cell's area includes its own. Begins its own stages of the job.
bool flow_compute(job *job, const heightfield *ground, const flow_desc *desc, plane *filled_m,
                  plane *area_m2);

// A window of the map, in memory. Arrays are width * height, in rows from the north.
typedef struct flow_window {
    int x, y; // in cells of its world, so that windows agree about the way across a flat
    int width, height;
    double cell_x_m, cell_z_m;
    const float *heights_m;
    // Area that arrives at each cell from outside the window, or NULL. What arrives on the
    // window's edge runs on if the ground falls inwards from there.
    const float *inflow_m2;
} flow_window;

// The same drainage for a window, on the calling thread and with no stages.
bool flow_compute_window(job *job, const flow_window *window, const flow_desc *desc, float *area_m2);
