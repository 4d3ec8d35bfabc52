// What scatter knows of one cell: how well each species does at a grid of nodes over it, and the ground at
// any point. It is read from baked tiles and from edits, the same way on every target.
#pragma once

#include "base/float3.h"
#include "formats/height_tile.h"
#include "plants/scatter.h"

enum {
    HABITAT_STEPS = 32,
    HABITAT_SIDE = HABITAT_STEPS + 1,
    HABITAT_STRIDE = HABITAT_SIDE,
    HABITAT_NODES = HABITAT_SIDE * HABITAT_STRIDE,
    HABITAT_PLANE = ROUND_UP(HABITAT_NODES, KERNEL_ROW_MULTIPLE),
};

// The tiles of heights that lie under a cell.
typedef struct height_square {
    tile_id first;
    double cells_per_x_m, cells_per_z_m;
    grid_size cells;
    const height_tile *tiles[2][2];
} height_square;

// Node (x, z) lies at (west_m + x * step_x_m, north_m + z * step_z_m).
typedef struct habitat_grid {
    double west_m, north_m, step_x_m, step_z_m;
    bool is_edited; // else the land is not read
} habitat_grid;

typedef struct habitat {
    const scatter_source *source;
    habitat_grid grid;
    height_square heights;

    float rise_x[HABITAT_NODES], rise_z[HABITAT_PLANE]; // metres a metre
    // For the species of the cell's tier, from 0 to 1: what its rules and clumps allow, and its layers.
    float cover[MAX_SPECIES][HABITAT_PLANE];
    float footing[MAX_SPECIES][HABITAT_NODES];
} habitat;

// False if the job has failed or a tile was not at hand. The grid must start inside the world.
bool habitat_read(habitat *habitat, const scatter_source *source, scatter_tier tier, habitat_grid grid);

// Points may lie up to a step outside the cell.
float habitat_height_m(const habitat *habitat, double x_m, double z_m);
bool habitat_is_hole(const habitat *habitat, double x_m, double z_m);
