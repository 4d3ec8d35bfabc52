// The layers of edited ground: the bake's own masks and frozen rules on the edited heights, with paint on
// top, faded into the baked weights. See docs/editor.md. It also builds as WASM.
//
// A point's weights depend on the ground and on the grid's spacing, and not on the grid's extent. So any
// tiling gives the same bytes, and ground that no edit touches keeps the bytes that it had.
#pragma once

#include "retexture/source.h"

// Keeps recent results, in at most about 50 MiB. It is for one thread at a time, so give each worker one.
typedef struct retexturer retexturer;

typedef enum drainage_timing {
    DRAIN_AT_ONCE,
    DRAIN_LATER, // the last drainage, or the bake's, serves until retexturer_drain has caught up
} drainage_timing;

// What the source points to must outlive it.
retexturer *retexturer_create(job *job, const ground_source *source, drainage_timing timing);
void retexturer_destroy(retexturer *retexturer); // NULL is allowed

// Layer L of point (column, row) is layers[L][column * column_step + row * row_step].
typedef struct weight_layout {
    uint8_t *layers[MAX_LAYERS];
    size_t column_step, row_step;
} weight_layout;

// Changes baked weights in place. Those that it changes total exactly 255.
// False if a tile was not at hand, or the job has failed; then some points are left as they were.
bool retexture(retexturer *retexturer, const sample_grid *grid, const weight_layout *weights);

// Drainage apart, an edit changes weights within this many nodes of it, or four of a coarse grid's points.
enum { RETEXTURE_REACH_CELLS = 10 };

// For a land that changes: says that these nodes have new heights, or else new paint.
void retexturer_outdate(retexturer *retexturer, rect nodes, bool heights);

// Brings one piece of drainage up to date, the one that has waited longest.
typedef struct drained_piece {
    bool is_due;      // there was one; it is still due if `nodes` is empty, for want of a tile
    rect nodes;       // where weights may now differ,
    double spacing_m; // on grids of up to this spacing
} drained_piece;
drained_piece retexturer_drain(retexturer *retexturer);

bool retexturer_owes_drainage(const retexturer *retexturer);
