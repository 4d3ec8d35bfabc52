// Freezes a plan's choices as a manifest.
#pragma once

#include "bake/plan.h"
#include "formats/manifest.h"
#include "knoll/bake.h"

// Sets all but what the bake has yet to find: the range of heights, the layers' means and the hashes.
bool manifest_of_plan(job *job, const plan *plan, const knoll_bake_desc *desc, manifest *manifest);
