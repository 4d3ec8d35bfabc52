// Chooses the material of each of a recipe's layers.
#pragma once

#include "formats/recipe.h"
#include "materials/materials.h"

// Fills `materials`, a layer each, from `found` (the sets in the recipe's `materials`) or from what
// the layer names, and applies the layer's own role, size and relief.
bool layer_materials_choose(job *job, const recipe *recipe, const material_list *found,
                            material_source *materials);
