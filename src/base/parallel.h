// The one place where work is spread over cores.
#pragma once

#include "base/job.h"

// `worker` is below job->run.threads, and no two running tasks share it, so it can index scratch.
// A task returns false only after failing the job.
typedef bool parallel_task(void *context, int index, int worker);

// Runs `task` for each index in [0, count), handing them out in order, and advances the job's
// stage by one for each. Stops early on failure or cancellation. Inside another parallel_for it
// runs on the calling thread, as worker 0, and leaves the progress to the outer loop.
bool parallel_for(job *job, int count, parallel_task *task, void *context);
