#include "terrain/flow/basins.h"

#include <math.h>
#include <string.h>

#define NO_PASS UINT64_MAX

// Passes are ranked by height and then by the basin beyond, which rules out rings of three or more.
static uint64_t height_rank(float height_m) {
    uint32_t bits;
    memcpy(&bits, &height_m, sizeof bits);
    return (uint64_t)(bits ^ ((uint32_t)((int32_t)bits >> 31) | 0x80000000u)) << 32;
}

static float ranked_height(uint64_t rank) {
    uint32_t bits = (uint32_t)(rank >> 32);
    bits ^= bits >> 31 ? 0x80000000u : 0xffffffffu;
    float height_m;
    memcpy(&height_m, &bits, sizeof height_m);
    return height_m + 0.0f; // which of two zeros wins would depend on the tiles
}

// Also drops the passes that are now inside a basin.
static void find_lowest_passes(basin_graph *graph) {
    basin *basins = graph->basins;
    pass *passes = graph->passes;
    size_t kept = 0;
    for (size_t i = 0, count = graph->pass_count; i < count; i++) {
        pass renamed = {basins[passes[i].from].into, basins[passes[i].to].into, passes[i].height_m};
        passes[kept] = renamed;
        kept += renamed.from != renamed.to;
    }
    graph->pass_count = kept;
    for (size_t i = 0; i < kept; i++) {
        uint64_t rank = height_rank(passes[i].height_m);
        basin *from = &basins[passes[i].from];
        basin *to = &basins[passes[i].to];
        from->lowest_pass = MIN(from->lowest_pass, rank | passes[i].to);
        to->lowest_pass = MIN(to->lowest_pass, rank | passes[i].from);
    }
}

// `order` lists the joined basins, earliest first, and then the `free_end - joined_count` free ones.
static void join_over_lowest_passes(basin_graph *graph, uint32_t fixed_count, uint32_t free_end) {
    basin *basins = graph->basins;
    for (uint32_t i = graph->joined_count; i < free_end; i++) {
        uint32_t index = graph->order[i];
        uint64_t lowest = basins[index].lowest_pass;
        uint32_t beyond = (uint32_t)lowest;
        if (lowest == NO_PASS) {
            continue;
        }
        // Of two basins that chose each other, the first stays.
        if (beyond < fixed_count || beyond < index || (uint32_t)basins[beyond].lowest_pass != index) {
            basins[index].into = beyond;
            basins[index].level_m = ranked_height(lowest);
            graph->order[i] = graph->order[graph->joined_count];
            graph->order[graph->joined_count++] = index;
        }
    }
}

static void point_at_end_of_chain(basin *basins, uint32_t index) {
    uint32_t last = basins[index].into;
    while (basins[last].into != last) {
        last = basins[last].into;
    }
    while (basins[index].into != last) {
        uint32_t next = basins[index].into;
        basins[index].into = last;
        index = next;
    }
}

void basins_join(basin_graph *graph, uint32_t fixed_count) {
    for (uint32_t index = 0; index < graph->basin_count; index++) {
        graph->basins[index] = (basin){NO_PASS, index, -INFINITY};
    }
    uint32_t free_end = graph->basin_count - fixed_count;
    for (uint32_t i = 0; i < free_end; i++) {
        graph->order[i] = fixed_count + i;
    }
    graph->joined_count = 0;
    uint32_t joined_before;
    do {
        joined_before = graph->joined_count;
        find_lowest_passes(graph);
        join_over_lowest_passes(graph, fixed_count, free_end);
        for (uint32_t i = joined_before; i < graph->joined_count; i++) {
            point_at_end_of_chain(graph->basins, graph->order[i]);
        }
        for (uint32_t i = graph->joined_count; i < free_end; i++) {
            graph->basins[graph->order[i]].lowest_pass = NO_PASS;
        }
    } while (graph->joined_count > joined_before);
}

void basins_settle(basin_graph *graph) {
    for (uint32_t i = graph->joined_count; i-- > 0;) {
        basin *joined = &graph->basins[graph->order[i]];
        const basin *beyond = &graph->basins[joined->into];
        joined->level_m = MAX(joined->level_m, beyond->level_m);
        joined->into = beyond->into;
    }
}
