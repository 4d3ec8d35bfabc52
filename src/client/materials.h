// Brings the layers' materials to the GPU, from their smallest mips.
#pragma once

#include "client/part.h"

void materials_start(void);

// Loads at most one layer's step, of the first `step_count`. Returns activity bits, with ACTIVITY_CHANGED
// once a step shows.
int materials_load(const manifest *world, int step_count);

bool materials_have_any(void);
