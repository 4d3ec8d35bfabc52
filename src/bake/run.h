// A bake, for a caller that bakes more than once.
#pragma once

#include "bake/plan.h"
#include "knoll/bake.h"

void bake_job_begin(job *job, const knoll_run_desc *run);

// `plan` is zeroed, or as an earlier bake of the same job left it; see plan_settle.
bool bake_run(job *job, const knoll_bake_desc *desc, plan *plan);
