// Gathers finished models into a library's arrays.
#pragma once

#include "plants/build.h"
#include "plants/details.h"
#include "plants/portraits.h"

typedef struct finished_model {
    const model *source;
    plant_look looks[MAX_MODEL_MATERIALS];
    detail_levels levels;
    mesh_bounds bounds; // of all levels
    crown_view crown;
    texture impostor[2]; // empty if it has none
} finished_model;

// Allocates the library, and the array of textures as RGBA8.
bool plants_pack(job *job, const plant_build_desc *desc, const finished_model *models, bytes *library,
                 texture *textures);
