// A model of the bake's library as a glTF mesh.
#pragma once

#include "export/placements.h"

// Adds the finest level of detail that has at most `most_triangles`, or else the coarsest, and gives its
// index.
int plant_model_add(const placements *found, int model, int most_triangles, gltf *file);
