// Stands the props that we watch on the ground, and hands them to client/vegetation.h.
#pragma once

#include "client/vegetation.h"
#include "world/items.h"

void props_changed(item_key key);
void props_ground_changed(map_area area);

// False if the bake has no such model, or the ground there is not known yet.
bool prop_instance(int model, const prop_pose *pose, plant_instance *instance);

// NULL if it is not on show.
const plant_instance *prop_shown(uint64_t id);

// The id of the first prop whose box a ray enters within `reach_m`, or 0.
uint64_t prop_hit(world_point origin, vec3s direction, float reach_m);

// Corner i is at the box's high end along x, y and z where bits 0, 1 and 2 of i are set.
void prop_corners(const plant_instance *instance, world_point corners[8]);
