// A job is one call into the library: its first error, its progress and its memory budget.
// Internal functions take the job first and return false or NULL once they have failed it.
#pragma once

#include "base/basics.h"
#include "knoll/common.h"

#include <stdatomic.h>

typedef struct job {
    knoll_run_desc run; // with threads and memory_bytes filled in
    knoll_error error;
    atomic_bool failed;
    atomic_flag busy; // held while the error is written or a callback runs
    _Atomic uint64_t memory_used_bytes;

    struct ranks *ranks; // NULL unless the job is in step with other processes; see base/ranks.h
    bool ranks_know_failure;
    int rank_on_host;

    const char *stage;
    double stage_start_s;
    uint64_t stage_steps;
    _Atomic uint64_t stage_steps_done;
} job;

// `run` may be NULL for the defaults.
void job_begin(job *job, const knoll_run_desc *run);

// Ends the last stage and copies the error out, if `error` is not NULL. True if nothing failed.
bool job_end(job *job, knoll_error *error);

// Records the error unless one came before it. Always false, for `return job_fail(...)`.
// This, job_note and job_advance are safe on any thread.
bool job_fail(job *job, knoll_error_kind kind, const char *format, ...) PRINTF_LIKE(3);

static inline bool job_ok(const job *job) {
    return !atomic_load(&job->failed);
}

// Forgets the error, in order to try another way. No other thread may be using the job.
void job_recover(job *job);

void job_note(job *job, knoll_note_kind kind, const char *format, ...) PRINTF_LIKE(3);

// Ends the current stage and starts one of `steps` steps. `name` must outlive the stage.
// Both return false once the job has failed or been cancelled.
bool job_stage(job *job, const char *name, uint64_t steps);
bool job_advance(job *job, uint64_t steps);
