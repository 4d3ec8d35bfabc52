// Normal maps, and their ties to the height. Sides are powers of two. `depth` is how many texels
// a height of 1 stands above a height of 0.
#pragma once

#include "materials/texture_set.h"

// Flips green if the height, or without one the map's own curl, shows it to point down the picture.
// Turns over a height that turns out to be a depth.
void normals_check_convention(texture_set *set);

// Tilts the normals until their mean points straight up.
void normals_level(texture_set *set);

// The depth that makes the height as steep as the normal map or, without one, as ordinary ground.
float normals_likely_depth(const texture_set *set);

bool normals_from_height(job *job, const field *height, float depth, field normal[2]);

// The height whose slopes are nearest to the normals', in texels.
bool normals_integrate(job *job, const field normal[2], field *height);
