// Stencils that measure the shape of the ground on one level of a pyramid.
// Buffers, for all of them: 0 the level's values, with an apron; 1 the result, with none.
#pragma once

#include "kernels/types.h"

typedef struct stencil_layout {
    int32_t stride; // of both buffers
    int32_t first;  // where the launch's first cell is in buffer 0
} stencil_layout;

// Rise over run from a central difference (Zevenbergen and Thorne 1987).
typedef struct gradient_params {
    stencil_layout layout;
    int32_t offset; // to the next cell along the axis
    float per_run_m;
} gradient_params;
KERNEL_DECLARE(gradient);

// A curvature's taps lie within this many cells. Wider radii use a coarser level.
enum { CURVATURE_APRON = 3, CURVATURE_MAX_PAIRS = 24 };
#define CURVATURE_MAX_RADIUS_CELLS 3.5

// The negated Laplacian: how far a cell stands above weighted pairs of opposite neighbours.
typedef struct curvature_params {
    stencil_layout layout;
    int32_t pair_count;
    int32_t offsets[CURVATURE_MAX_PAIRS];
    float weights[CURVATURE_MAX_PAIRS];
} curvature_params;
KERNEL_DECLARE(curvature);

enum { HORIZON_MAX_RADIUS_CELLS = 32, HORIZON_LINES = 8, HORIZON_MAX_STEPS = 10 };

// A line through the cell, searched both ways in whole multiples of one lattice step.
typedef struct horizon_line {
    int32_t offset, step_count;
    float per_step_m;
    float share; // of the compass, for each of its two directions
} horizon_line;

// The share of an even sky's light that the horizon keeps from a level spot: one minus its sky view.
typedef struct horizon_params {
    stencil_layout layout;
    horizon_line lines[HORIZON_LINES];
    int32_t multiples[HORIZON_MAX_STEPS];
    float per_multiple[HORIZON_MAX_STEPS];
} horizon_params;
KERNEL_DECLARE(horizon);

// Upstream area is interpolated as its square root, which follows a stream's width. Its logarithm
// would let the banks drown a thin stream, and the area itself would spread rivers into blocks.
typedef struct stream_width_params {
    stencil_layout layout;
} stream_width_params;
KERNEL_DECLARE(stream_width);

// Turns interpolated measures into the masks of kernels/masks.h, in place in buffer 0. On entry
// the slope and aspect planes hold the east and south gradients, cavity holds a curvature, and
// flow holds a stream width.
typedef struct finish_masks_params {
    int32_t stride, plane;
    uint32_t wanted;       // MASK_BITs
    int32_t has_steepness; // the gully plane holds a mean squared gradient, which the slope is never under
    float cavity_radius_m;
    float gully_log2_area;
    int32_t has_sea;
    float sea_level_m;
    float no_shore_m; // the shore mask where there is no sea
} finish_masks_params;
KERNEL_DECLARE(finish_masks);
