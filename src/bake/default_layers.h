// The layers of a recipe that gives none, fitted to its terrain and its materials.
//
// They are made as YAML and then read like a user's, so `knoll init` shows exactly what a bake does.
#pragma once

#include "bake/thresholds.h"
#include "base/printer.h"
#include "materials/materials.h"

// Prints the recipe's `layers`, with comments. A role that `found` lacks gets a built-in material.
bool default_layers_print(printer *out, const thresholds *fit, const material_list *found);
