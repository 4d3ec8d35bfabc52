// Finds a world's models, and decides what kind of plant each one is.
#pragma once

#include "formats/model.h"
#include "formats/recipe_plants.h"

// Reads the recipe's folder, or generates the built-in plants, and applies its `models`. Each then stands
// on its origin. `recipe_file` is for messages. Free the set even after a failure.
bool catalogue_read(job *job, const char *recipe_file, const recipe_plants *recipe, model_set *set);

bool model_is_conifer(const model *model);
