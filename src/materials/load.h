// Reads a source's files.
#pragma once

#include "materials/texture_set.h"

// The maps that the source has, `size` texels square, tiling, and evenly lit.
bool load_set(job *job, const material_source *source, int size, texture_set *set);

// In sRGB, from 0 to 1.
bool load_mean_colour(job *job, const material_source *source, float colour[3]);
