// Drainage over edited ground. The world is cut into squares, and each is drained inside a window three
// times as wide, whose rim takes in the water that the bake found there. Neighbours overlap and fade
// into each other, so their edges never show.
#pragma once

#include "retexture/source.h"

enum {
    CATCHMENT_FINEST_LEVEL = 1,
    CATCHMENT_CELLS = 64,
    CATCHMENT_OVERLAP = 16, // cells past each side of the square
    CATCHMENT_POINTS = CATCHMENT_CELLS + 2 * CATCHMENT_OVERLAP + 1,
};

typedef struct catchment {
    int level, x, y; // in squares of that level's points
    // The root of the upstream area, as a cell of the heightmap would have it for as deep a sheet of
    // water. So the rules' thresholds hold on any grid.
    float stream_widths[CATCHMENT_POINTS][CATCHMENT_POINTS];
} catchment;

// The points that it holds, and those whose heights it reads.
node_grid catchment_held(const catchment *catchment);
node_grid catchment_window(const catchment *catchment);

// Fills in the widths of a catchment whose place is set.
bool catchment_drain(job *job, const ground_source *source, catchment *catchment);

// Its part of the width at each point of a grid of its own level or a finer one, and the share that this
// is of the whole. Both are added to what is there.
void catchment_add(const catchment *catchment, node_grid grid, float *stream_widths, float *shares);
