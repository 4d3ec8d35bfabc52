// Everything that is decided before tiles are baked: the recipe with no guess left open.
#pragma once

#include "bake/site.h"
#include "materials/materials.h"

// What a caller says outright. It overrides the recipe; zeros and NULLs say nothing.
typedef struct plan_desc {
    const char *input; // a heightmap or a recipe
    knoll_heightmap_desc reading;
    knoll_mask_settings masks;
    const char *materials;
    int resolution;
} plan_desc;

typedef struct plan {
    recipe recipe; // with its layers and rules, fitted to the terrain if it gave none
    site site;
    material_source materials[MAX_LAYERS]; // a layer each, with the recipe's role, size and relief
    plane images[MAX_MASK_IMAGES];         // one for each of recipe.images
    bytes fitted_layers;                   // the YAML that the layers came from, if they were fitted
} plan;

// Begins its own stages of the job, and notes each layer's material with what was guessed.
// NULL after failing the job.   ON_EXIT(plan_free) plan *plan = plan_make(job, &desc);
plan *plan_make(job *job, const plan_desc *desc);
void plan_free(plan **plan);
