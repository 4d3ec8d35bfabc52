// What meshing one stack needs to know of it and of the eight around it. Only cave_*.c use this.
// Coordinates are nodes from the site's corner: the middle chunk runs from CAVE_SIDE on every axis.
#pragma once

#include "world/cave_field.h"
#include "world/cave_stacks.h"

enum { SITE_CHUNKS = 3, SITE_SIDE = SITE_CHUNKS * CAVE_SIDE };

typedef struct cave_site {
    const land *land;
    int west, north, bottom; // the corner, among the world's nodes
    int lowest, highest;     // the levels of all cave chunks in the nine stacks
    int32_t ground_mm[SITE_SIDE][SITE_SIDE];
    // These two count nodes up from the world's zero: the first above the heightfield, and the first with
    // only air over it.
    int32_t above_ground[SITE_SIDE][SITE_SIDE], under_sky[SITE_SIDE][SITE_SIDE];
    const cave_node *chunks[SITE_CHUNKS][SITE_CHUNKS][SITE_CHUNKS]; // by y, z and x
} cave_site;

// False if samples are not at hand.
bool cave_site_survey(cave_site *site, const land *land, const key_table *stacks, int stack_x, int stack_z);

// Puts the chunk at this level in the middle.
void cave_site_move(cave_site *site, int level);

// Whether the heightfield is wrong for a cell: a shape moves its surface, or rock hides its sky.
// It may move the site.
bool cave_site_cuts(cave_site *site, int x, int z);

// The levels of nodes, from the world's zero, between which the heightfield passes through a cell.
typedef struct node_span {
    int low, high;
} node_span;

node_span cave_site_ground_span(const cave_site *site, int x, int z);

static inline float cave_site_above_ground(const cave_site *site, int x, int y, int z) {
    int64_t cell_mm = site->land->grid.cell_mm;
    return (float)((site->bottom + y) * cell_mm - site->ground_mm[z][x]) / (float)cell_mm;
}

static inline cave_node cave_site_node(const cave_site *site, unsigned x, unsigned y, unsigned z) {
    const cave_node *chunk = site->chunks[y / CAVE_SIDE][z / CAVE_SIDE][x / CAVE_SIDE];
    return chunk ? chunk[(y % CAVE_SIDE * CAVE_SIDE + z % CAVE_SIDE) * CAVE_SIDE + x % CAVE_SIDE]
                 : (cave_node){0};
}

static inline float cave_site_distance(const cave_site *site, int x, int y, int z) {
    cave_node node = cave_site_node(site, x, y, z);
    return cave_distance(cave_shapes_at(node, site->west + x, site->bottom + y, site->north + z),
                         cave_site_above_ground(site, x, y, z));
}
