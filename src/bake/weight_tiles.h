// Takes a tile of a plan's weight grid from masks, through the rules, to weights.
#pragma once

#include "bake/plan.h"

typedef struct weight_tiles weight_tiles;

// For all of a job's workers; call it inside compute_run. No tile will be wider or higher than
// `side`. `also_wanted` has the MASK_BITs that the caller reads itself. NULL after failing the job.
weight_tiles *weight_tiles_create(job *job, compute_device *device, const plan *plan, int side,
                                  uint32_t also_wanted);

typedef struct weight_tile {
    mask_tile masks;
    compute_buffer buffer; // a byte plane a layer; a texel's bytes total exactly 255
    int stride, plane;     // bytes from row to row, and from plane to plane
} weight_tile;

// Queues the kernels on the worker's queue. Masks and weights stay on the device, for the next
// kernel, until this worker fills another tile. `area` may reach past the grid's edges.
bool weight_tiles_fill(weight_tiles *tiles, int worker, rect area, weight_tile *tile);

// The estimate that compute_run asks for.
double weight_core_seconds(const plan *plan, uint32_t also_wanted);
