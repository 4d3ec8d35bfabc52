// Resamples a bake: heights by the world's own cubic, and the rest from the level that suits the grid.
#pragma once

#include "export/patch.h"

typedef struct baked_level {
    level_maps maps;
    point_grid grid; // where its values lie
} baked_level;

// The tiles under one area of one grid.
typedef struct baked_ground {
    job *job;
    bool has_voids;
    baked_level heights, weights, masks, occlusion, colours;
} baked_ground;

// Free it even after a failure.
bool baked_ground_load(job *job, const baked_world *world, point_grid grid, rect area, int parts,
                       baked_ground *ground);
void baked_ground_free(baked_ground *ground);

// For a new patch within that area, not a view, on any thread.
bool baked_ground_fill(const baked_ground *ground, const ground_patch *patch);
