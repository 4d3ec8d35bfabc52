// The cave meshes that are on the GPU, and the holes that they need in the ground. docs/caves.md explains.
#pragma once

#include "render/shared.h"

// clang-format off
// The table of holes wraps around, so the stacks on show must lie within this many of each other.
CONSTANT(CUT_TABLE_SIDE, 128);
CONSTANT(STACK_SHIFT, 4);
#define CUT_TABLE_CELL(x, z) (((z) & (CUT_TABLE_SIDE - 1)) * CUT_TABLE_SIDE + ((x) & (CUT_TABLE_SIDE - 1)))

STRUCT(cave_cut) {
    FIELD(vec4i, stack) // its x and z, and whether it has any hole
    ARRAY(u32, cells, 8) // a bit each, in rows
};

// Caves are placed from a node near the eye, in whole millimetres.
STRUCT(cave_uniforms) {
    FIELD(vec4i, node) // and in w, the millimetres in a cell
    FIELD(vec3f, node_position)
    FIELD(f32, cell_m)
    FIELD(i32, rock_layer) // either is -1 if the world has none
    FIELD(i32, dirt_layer)
};
// clang-format on

#ifndef KNOLL_WGSL

#include "render/scene.h"
#include "world/cave_mesh.h"

// Empties the pool, for meshes whose cells have this size.
void cave_pool_reset(int cell_mm);

// Replaces a stack's mesh. False, and the stack has none, if there is no room.
bool cave_pool_put(int x, int z, const cave_mesh *mesh);
void cave_pool_remove(int x, int z);

// Whether the ground may have a cave's hole in an area.
bool cave_pool_cuts(map_area area);

#endif
