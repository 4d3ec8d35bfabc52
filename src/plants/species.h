// A recipe's species, with their models found and their defaults filled in.
#pragma once

#include "formats/model.h"
#include "formats/recipe.h"

// What a species of one kind is like unless the recipe says otherwise.
typedef struct species_defaults {
    float spacing_m, clumping, clump_size_m, lean;
    float scale[2];
    float tallest_m; // models that are taller on average are scaled down to this
    float on_role[ROLE_COUNT];
} species_defaults;

extern const species_defaults defaults_of_kind[PLANT_PROP];

typedef struct species_desc {
    const recipe *recipe;
    const model_set *models;
    material_role roles[MAX_LAYERS]; // of the recipe's layers
    // The recipe was written for other models. A species that names none of these takes those of its kind.
    bool models_were_swapped;
} species_desc;

// Begins the header, and fills in its species and rules.
bool species_settle(job *job, const species_desc *desc, plant_header *header);
