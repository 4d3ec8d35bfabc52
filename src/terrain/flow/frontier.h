// Work that spreads from cell to cell across tiles, in rounds. The first round visits every tile.
// A visit works on all but the rim of its area, and defers the cells that it could not finish.
// Each later round visits only the surroundings of deferred cells, with the tiles shifted. So a river
// that runs along a border takes one more visit, not one for each time that it crosses.
// Among ranks, deferred cells are all that a round passes on: to the rank in whose share their next visit
// lies.
#pragma once

#include "terrain/flow/drainage.h"

typedef struct frontier_visit {
    const drainage *map;
    rect area; // no larger than a tile; the areas of one round do not overlap
    int round, worker;
    const cell_place *cells; // on the map; deferred to this visit, in no fixed order
    int cell_count;
    struct deferred_cells *deferred;
} frontier_visit;

// Returns false only after failing the job.
typedef bool frontier_task(void *context, const frontier_visit *visit);

// Runs rounds until no cell is deferred, as a stage of the job.
bool frontier_run(const drainage *map, const char *stage, frontier_task *task, void *context);

// The buffer index of one of the visit's cells.
static inline int frontier_cell(const frontier_visit *visit, int index) {
    cell_place place = visit->cells[index];
    return buffer_cell(visit->map, place.x - visit->area.x, place.y - visit->area.y);
}

// Takes a buffer index. A cell on the map's edge is an outlet, and is dropped.
void frontier_defer(const frontier_visit *visit, int cell);
