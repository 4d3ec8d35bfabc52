// The level to which each basin fills, from the passes between basins. In each round every basin
// joins the one over its lowest pass: Borůvka's algorithm, as in Cordonnier, Bovy and Braun (2019).
#pragma once

#include "base/basics.h"

typedef struct pass {
    uint32_t from, to;
    float height_m;
} pass;

typedef struct basin {
    uint64_t lowest_pass; // private
    uint32_t into;        // the basin that this one joined, or itself
    float level_m;        // at which it did
} basin;

// The caller owns the arrays. `order` has room for an index a basin.
typedef struct basin_graph {
    basin *basins;
    uint32_t *order;
    uint32_t basin_count, joined_count;
    pass *passes;
    size_t pass_count;
} basin_graph;

// Joins basins until none has a way out but the first `fixed_count`, which never join another.
// The passes that are left lie between those. As passes, the joins form a tree in which the lowest
// route between any two basins is as high as it was in the graph.
void basins_join(basin_graph *graph, uint32_t fixed_count);

// After basins_join: makes `into` the basin that each one drains to in the end, and `level_m` the
// highest pass on the way there.
void basins_settle(basin_graph *graph);
