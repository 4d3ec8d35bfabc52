// What stands on an engine's terrain, as files: caves.glb, and each model with lists of its places.
#pragma once

#include "export/targets.h"

// `hole_grid` is where the target samples its holes. Also describes them, as "caves" and "models".
bool scenery_write(const export_work *work, point_grid hole_grid);
