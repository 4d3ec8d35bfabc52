// The surface of caves and added rock, by marching cubes. docs/caves.md explains the seam.
//
// A cell is the square south-east of the node with its number. Where rock was dug or added at or over the
// ground, the mesh takes whole cells from the heightfield, ground and all. Its only open edges then lie on
// the straight lines between those cells' corner heights, and at the edge of the world.
#pragma once

#include "world/cave_stacks.h"

// Some of a stack's cells: bit x of row z.
typedef struct cell_set {
    uint16_t rows[CAVE_SIDE];
} cell_set;

static inline bool cell_set_has(const cell_set *set, int x, int z) {
    return set->rows[z] >> x & 1;
}

// Meshes that share a vertex give it the very same bytes.
typedef struct cave_vertex {
    point_mm at;             // in world space
    int8_t normal[3];        // out of the rock; 127 long
    uint8_t sky;             // the share of daylight that arrives, of 255
    int16_t above_ground_mm; // over the heightfield, clamped; 0 on ground that is as it was
    uint16_t inside;         // UINT16_MAX on cut cells, falling to 0 a cell away
} cave_vertex;

typedef struct cave_mesh {
    cave_vertex *vertices;
    uint32_t *indices; // triangles, anticlockwise as seen from the air
    int vertex_count, index_count;
    cell_set cut;   // the heightfield must have a hole here
    cell_set taken; // the mesh holds this ground: the cut, and a ring of plain ground that may overlap
} cave_mesh;

// Room for one thread's work.
typedef struct cave_mesher cave_mesher;
cave_mesher *cave_mesher_create(job *job);
void cave_mesher_destroy(cave_mesher *mesher);

// The share of daylight that arrives in the air around a point, as meshes there have it. Negative if samples
// are not at hand.
float cave_daylight_at(cave_mesher *mesher, const land *land, const key_table *stacks, point_mm point);

// Meshes any stack, whether or not it is in the table. `more` may be NULL, or names further cells to take,
// for a heightfield whose holes are coarser. The mesh lasts until the next call.
// NULL if samples are not at hand, or the job has failed. The land's items must stay put meanwhile.
const cave_mesh *cave_mesh_stack(cave_mesher *mesher, const land *land, const key_table *stacks, int x, int z,
                                 const cell_set *more);
