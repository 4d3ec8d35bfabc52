// The weights, the packed masks and the occlusion, with all their mips, as tiles.
#pragma once

#include "bake/draft.h"
#include "bake/plan.h"

// Writes whichever of the masks and the weights were not kept. Runs as the stages "weights" and "mips".
bool ground_pyramid_write(job *job, compute_device *device, const plan *plan, const draft *draft);

// The estimate that compute_run asks for.
double ground_core_seconds(const plan *plan, const draft *draft);
