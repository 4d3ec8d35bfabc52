// The recipe's mask images and its colour map, as tiles on the weights' grid.
#pragma once

#include "bake/draft.h"
#include "bake/plan.h"

// Runs as the stage "images", unless there are none to make.
bool image_pyramids_write(job *job, const plan *plan, const draft *draft);
