// The species of a recipe that gives none, fitted to its terrain and its models. Like the default layers
// they are made as YAML, so `knoll init` shows exactly what a bake does.
#pragma once

#include "bake/thresholds.h"
#include "base/printer.h"
#include "formats/model.h"

// Prints `species`, indented to follow "plants:".
bool default_species_print(printer *out, const thresholds *fit, const model_set *models);
