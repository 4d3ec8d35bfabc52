// Forests beyond the reach of single trees, as a picture that shading lays over the ground.
#pragma once

#include "formats/manifest.h"

// `texels` is the inflated CANOPY_FILE.
void canopy_show(const uint8_t *texels, grid_size size);

// Part of it, in packed rows.
void canopy_replace(const uint8_t *texels, rect area);
