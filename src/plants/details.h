// Levels of detail that cover as many pixels as the whole model does.
#pragma once

#include "plants/pieces.h"
#include "plants/raster.h"

typedef struct detail_levels {
    mesh meshes[MAX_PLANT_DETAILS]; // from the finest, each in the order that a GPU likes
    float least_pixels[MAX_PLANT_DETAILS];
    int count;
} detail_levels;

// The last level lasts down to `impostor_pixels`, which is 0 for a model without an impostor.
// Free the levels even after a failure.
bool details_make(job *job, const meshopt_api *meshopt, const mesh *whole, const plant_look *looks,
                  float impostor_pixels, detail_levels *levels);
void details_free(detail_levels *levels);
