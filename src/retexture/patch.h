// What edits lay over the baked weights on one small square of a grid of nodes.
#pragma once

#include "retexture/source.h"

enum {
    PATCH_SIDE = 32, // points; neighbours share an edge
    PATCH_POINTS = PATCH_SIDE * PATCH_SIDE,
    PATCH_APRON = 6, // the points around it whose heights count
};

// Each layer's weight. What they leave of 255 is the bake's.
typedef VECTOR(uint8_t, MAX_LAYERS) patch_point;

// Drainage as catchment_add gives it. Where the shares fall short of 1, the bake's makes up the rest.
typedef struct patch_flow {
    float stream_widths[PATCH_POINTS], shares[PATCH_POINTS];
} patch_flow;

// Whether any height that counts has been edited.
bool patch_is_sculpted(const ground_source *source, node_grid grid);

// Runs the bake's masks and rules on the edited heights. Their weights fade out as the edit does.
bool patch_apply_rules(job *job, const ground_source *source, node_grid grid, const patch_flow *flow,
                       patch_point *points);

// Lays the paint on top. Returns whether there is any.
bool patch_apply_paint(const ground_source *source, node_grid grid, patch_point *points);
