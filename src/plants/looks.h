// How a model's material looks and moves: what its name and picture suggest, and then what the recipe says.
#pragma once

#include "formats/recipe_plants.h"
#include "plants/pictures.h"

typedef struct plant_look {
    plant_material material; // but for its texture's layer
    const plant_picture *picture;
} plant_look;

// Whether a recipe's pattern, with * and ?, fits the name in any letter case.
bool plant_name_matches(const char *pattern, const char *name);

// Whether the picture gave the material nothing that its vertices cannot hold, as with a palette, whose
// mips would mix unrelated colours. If so, it is now in their colours.
bool look_absorb_picture(model *model, int material, const plant_picture *picture);

plant_look look_of(const model *model, int material, const plant_picture *picture,
                   const recipe_plants *recipe);

// As a viewer has it, in linear light.
float3 look_albedo(const plant_look *look, const uint8_t texel[3], float3 vertex_colour, float height);
