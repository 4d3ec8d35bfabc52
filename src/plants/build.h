// Turns models into what a bake stores of them.
#pragma once

#include "formats/image.h"
#include "formats/model.h"
#include "formats/recipe_plants.h"
#include "formats/texture.h"

typedef struct plant_build_desc {
    const model_set *models;
    const recipe_plants *recipe;
    const plant_header *scatter; // its rules, species and maps
    const uint8_t *map_bytes;
} plant_build_desc;

typedef struct built_plants {
    bytes library;
    texture textures; // BC7
    image portraits;
} built_plants;

// Begins its own stage of the job. Free the result even after a failure.
bool plants_build(job *job, const plant_build_desc *desc, built_plants *built);
void built_plants_free(built_plants *built);
