// The steps of drainage that look only at a cell's eight neighbours. See terrain/flow.h.
// All buffers share one stride and point at the first cell to work on, with an apron around it.
// Heights are NaN off the map, as on nodata.
#pragma once

#include "kernels/types.h"

// Clockwise from east. So directions 4 to 7 come before a cell in memory, and `^ 4` turns round.
enum { DIRECTIONS = 8 };
TABLE int32_t DIRECTION_X[DIRECTIONS] = {1, 1, 0, -1, -1, -1, 0, 1};
TABLE int32_t DIRECTION_Y[DIRECTIONS] = {0, 1, 1, 1, 0, -1, -1, -1};

typedef struct drainage_params {
    int32_t stride;
    int32_t first_cell; // the index by which the launch's first cell is known
    int32_t x, y;       // and its place in the world, for noise
    float sea_level_m;
    float per_metre[DIRECTIONS]; // 1 / the distance to each neighbour
} drainage_params;

// Buffers: 0 heights; 1 (int32) the index of the lowest neighbour, or OCEAN_BASIN for sea and
// nodata; 2 (byte) PIT_MARK for a pit, and for a saddle a direction bit for each hollow beside it.
enum { OCEAN_BASIN = 0, PIT_MARK = 1 };
typedef drainage_params descent_params;
KERNEL_DECLARE(descent);

// Buffers: 0 filled heights; 1 (byte) whether a cell has no lower neighbour and is no outlet.
typedef drainage_params find_flats_params;
KERNEL_DECLARE(find_flats);

// Buffers: 0 filled heights; 1 from find_flats; 2 heights; 3 (uint32) the distance to the flat's
// drain, as far as it is known; 4 (byte) the cost of crossing the cell, from 1 to FLAT_MAX_COST.
enum { NOT_FLAT = 0, FLAT_AT_DRAIN = 1, FLAT_UNREACHED = 0x7fffffff, FLAT_MAX_COST = 127 };
typedef drainage_params start_flats_params;
KERNEL_DECLARE(start_flats);

// Buffers: 0 filled heights; 1 distances on flats; 2 (byte) a direction or one of these.
enum { D8_OUTLET = DIRECTIONS, D8_NODATA };
typedef drainage_params route_d8_params;
KERNEL_DECLARE(route_d8);

// Buffers: 0 filled heights; 1 distances on flats; 2 and 3 (uint32) the shares of directions
// 0 to 3 and 4 to 7, a byte each from the lowest. They total MFD_WHOLE, or 0 at an outlet.
enum { MFD_WHOLE = 255 };
typedef drainage_params route_mfd_params;
KERNEL_DECLARE(route_mfd);

// Buffers: 0 and 1 the shares from route_mfd; 2 (byte) how many neighbours give to each cell.
typedef drainage_params count_donors_params;
KERNEL_DECLARE(count_donors);
