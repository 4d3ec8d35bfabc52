// A process that mpirun or srun started along with others.
#pragma once

#include "base/job.h"

typedef struct launch {
    int rank, count; // 0 and 1 without a launcher
} launch;

// From the environment alone, so that a plain run loads nothing.
launch launch_find(void);

// Makes a job that has just begun one of the launch's ranks (base/ranks.h). Where `wanted` leaves threads and
// memory to the machine, the ranks of a host divide it. Call ranks_end whatever this returns.
bool launch_join(job *job, const knoll_run_desc *wanted);
