// The `plants` of a recipe. See docs/plants.md.
#pragma once

#include "formats/plant_library.h"
#include "formats/recipe_rules.h"

enum { MAX_PLANT_OVERRIDES = 64, NOT_GIVEN = -1 };

// In all of these a number is NOT_GIVEN until the recipe gives it, and a name may hold * and ?.

typedef struct recipe_model {
    char name[PLANT_NAME_SIZE];
    int line, kind;
    float height_m;
} recipe_model;

typedef struct recipe_plant_material {
    char name[PLANT_NAME_SIZE];
    int line, wind;
    float tint[3], top[3], bottom[3], subsurface[3]; // sRGB
    float gradient, subsurface_strength, wind_strength;
} recipe_plant_material;

typedef struct recipe_ground {
    char name[RECIPE_NAME_SIZE]; // of a layer or a role
    float share;
} recipe_ground;

typedef struct recipe_species {
    char name[PLANT_NAME_SIZE];
    int line, kind, seed;
    char models[MAX_SPECIES_MODELS][PLANT_NAME_SIZE];
    int model_count;
    float spacing_m, clumping, clump_size_m, lean;
    double scale[2];
    recipe_ground grows_on[MAX_LAYERS + ROLE_COUNT];
    int ground_count;
} recipe_species;

typedef struct recipe_plants {
    bool none;
    path folder;       // or one model; empty for the built-in plants
    bool with_builtin; // beside those of the folder
    recipe_model models[MAX_PLANT_OVERRIDES];
    recipe_plant_material materials[MAX_PLANT_OVERRIDES];
    int model_count, material_count;

    bool has_species; // otherwise they are fitted
    recipe_species species[MAX_SPECIES];
    rule_set rules; // a layer for each species
} recipe_plants;

typedef struct plants_target {
    recipe_plants *plants;
    recipe_images *images;
} plants_target;

yaml_reader recipe_read_plants; // plants_target: a folder, "none", or a mapping

// As `plants: TEXT` does, with a path that is already joined.
void recipe_plants_choose(recipe_plants *plants, const char *text);
