// Pictures of a whole model.
#pragma once

#include "formats/image.h"
#include "plants/raster.h"

// Its two layers, as plant_model describes them. Free them even after a failure.
bool impostor_draw(job *job, const mesh *mesh, const plant_look *looks, mesh_bounds bounds,
                   texture layers[2]);

// What is seen from above.
typedef struct crown_view {
    float3 albedo;
    float area_m2;
} crown_view;

bool crown_measure(job *job, const mesh *mesh, const plant_look *looks, crown_view *crown);

// Lit, into the `place`-th square of a row of RGBA portraits.
bool portrait_draw(job *job, const mesh *mesh, const plant_look *looks, image *row, int place);
