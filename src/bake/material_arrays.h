// The layers' materials: packed, with mips, compressed, and split into steps (formats/tiles.h).
#pragma once

#include "bake/draft.h"
#include "bake/plan.h"

// Runs as the stage "materials". Fills in the means of the manifest's layers, and stages their picture.
bool material_arrays_write(job *job, const plan *plan, draft *draft);
