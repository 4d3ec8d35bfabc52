// Makes the maps that a set lacks from those that it has.
#pragma once

#include "materials/texture_set.h"

// Leaves all five maps, with the height spanning 0 to 1 and the normals checked and level.
// `height_texels` is how many texels one unit of the set's height is, or 0 if nobody knows.
bool derive_missing_maps(job *job, texture_set *set, float height_texels);
