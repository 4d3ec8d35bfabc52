// Keeps the meshes of an edited world's caves up to date on the GPU.
#pragma once

#include "world/cave_query.h"

// Starts again with this land, or with none. It must last until the next call, and its read_samples must
// fetch what it lacks. Report its items with caves_changed.
void caves_show(const land *land);

// For every item that has come, changed or gone, of any kind.
void caves_changed(item_key key);

// From 0, deep in a cave, to 1. Negative while the ground there is on its way.
float caves_daylight_at(point_mm point);

// For world/cave_query.h. NULL while there are no caves.
const cave_ground *caves_ground(void);
