// A round hill, 24 m high in the middle of 96 m of gently sloping ground, to dig in.
#pragma once

#include "plain_world.h"
#include "world/cave_mesh.h"
#include "world/cave_query.h"

enum { HILL_CELLS = 96 };

typedef struct dug_hill {
    job job;
    int base_mm;
    plain_world world;
    key_table stacks;
    cave_mesher *mesher;
    cave_ground ground;
} dug_hill;

// Lengths scale with the cell, which is 1000 mm at full size. The ground starts near `base_mm`.
dug_hill *dug_hill_create(int cell_mm, int base_mm);
void dug_hill_destroy(dug_hill *hill);

// In metres. Both keep `stacks` up to date.
void dug_hill_bore(dug_hill *hill, edit_kind kind, point_m from, point_m to, double radius_m);
void dug_hill_edit(dug_hill *hill, const edit *edit);

const cave_mesh *dug_hill_mesh(dug_hill *hill, int x, int z, const cell_set *more);
