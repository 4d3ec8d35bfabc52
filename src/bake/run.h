// A bake, for a caller that bakes more than once, or is one of several ranks.
#pragma once

#include "bake/plan.h"
#include "knoll/bake.h"

// knoll_bake, by every process of a launch (base/launch.h) together. Only the first reports, also errors.
bool bake_among_ranks(const knoll_bake_desc *desc, knoll_error *error);

void bake_job_begin(job *job, const knoll_run_desc *run);

// `plan` is zeroed, or as an earlier bake of the same job left it; see plan_settle.
bool bake_run(job *job, const knoll_bake_desc *desc, plan *plan);
