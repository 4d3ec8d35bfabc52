// The region's caves and added rock as one glTF mesh, in the export's frame.
#pragma once

#include "export/targets.h"
#include "formats/gltf.h"

// `grid` is that of the terrain's holes. Adds a node, unless there are no caves.
bool cave_model_add(const export_work *work, point_grid grid, gltf *file);
