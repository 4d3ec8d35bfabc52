// Where caves break through the ground, so that an engine's terrain needs a hole.
#pragma once

#include "export/edited_ground.h"
#include "world/cave_mesh.h"

typedef struct marked_stack {
    int x, z; // in stacks
    cell_set cells;
} marked_stack;

typedef struct cave_holes {
    const land *land;
    rect region;      // in stacks
    key_table stacks; // of cave_stack, in the whole world
    key_table cuts;   // of marked_stack, in the region
    bool has_caves;   // in the region, whether or not they break through
} cave_holes;

// Free them even after a failure.
bool cave_holes_find(const edited_ground *edits, rect nodes, cave_holes *holes);
void cave_holes_free(cave_holes *holes);

// Marks each point that has a cut cell within half a step.
void cave_holes_mark(const cave_holes *holes, const ground_patch *patch);

// Fills an empty table with a marked_stack for each stack to mesh. Its cells are the ground that an
// engine may lose to the holes of this grid, which the mesh has to make good.
bool cave_holes_surround(job *job, const cave_holes *holes, point_grid grid, key_table *stacks);
