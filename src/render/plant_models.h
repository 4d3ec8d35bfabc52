// The plant library on the GPU: meshes, materials, textures, and the draws that they make.
#pragma once

#include "formats/plant_library.h"
#include "render/gpu.h"

// Models that are drawn alike, in the order that the camera draws them. Opaque ones cast shadows
// without a fragment shader.
typedef enum model_class {
    CLASS_OPAQUE_COVER,
    CLASS_CUT_COVER,
    CLASS_OPAQUE,
    CLASS_CUT,
    CLASS_COUNT,
} model_class;

typedef struct plant_models {
    gpu_resource indices;
    gpu_resource draws; // gpu_indexed_draw[VIEW_COUNT][bin_count]
    int model_count, bin_count;
    int first_bins[CLASS_COUNT + 1];
} plant_models;

// `textures` is the inflated PLANT_TEXTURES_FILE.
plant_models plant_models_upload(const plant_library *library, const uint8_t *textures);
