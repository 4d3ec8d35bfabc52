// What the light kernel needs to know of a whole overview: its sea, its steepness and its shadows.
#pragma once

#include "formats/manifest.h"
#include "kernels/light.h"

// For launches on planes of `side` by `side`.
light_params sunlight_over(const manifest *manifest, int side);

typedef struct sun_map {
    float *values;
    grid_size size;
    double pixel_m;
} sun_map;

// Turns each pixel's height into the share of the sun that it sees, and sets the light's exaggeration.
bool sunlight_cast(job *job, sun_map map, light_params *light);
