// The plant library on the GPU: meshes, materials, textures, and the draws that they make.
#pragma once

#include "formats/manifest.h"
#include "formats/plant_library.h"
#include "render/gpu.h"

// Models that are drawn alike, in the order that the camera draws them.
typedef enum model_class {
    CLASS_BLADES, // grass without a picture, which is most of a meadow and has the lightest shader
    CLASS_COVER,  // other small plants
    CLASS_OPAQUE, // like blades, these cast shadows without a fragment shader
    CLASS_CUT,
    CLASS_COUNT,
} model_class;

typedef struct plant_models {
    gpu_resource indices;
    gpu_resource draws; // gpu_indexed_draw[VIEW_COUNT][bin_count]
    int model_count, bin_count;
    int first_bins[CLASS_COUNT + 1];
} plant_models;

// What plant_models_upload will take of the GPU's memory, at most.
double plant_models_bytes(const manifest *world);

// `textures` is the inflated PLANT_TEXTURES_FILE.
plant_models plant_models_upload(const plant_library *library, const uint8_t *textures);
