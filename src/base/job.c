#include "base/job.h"

#include "base/machine.h"

#include <stdarg.h>
#include <stdio.h>

static void lock(job *job) {
    while (atomic_flag_test_and_set(&job->busy)) {
        machine_yield();
    }
}

static void unlock(job *job) {
    atomic_flag_clear(&job->busy);
}

static void end_stage(job *job) {
    if (job->stage && job->run.stage_done && job_ok(job)) {
        job->run.stage_done(job->run.user, job->stage, machine_seconds() - job->stage_start_s);
    }
    job->stage = NULL;
}

void job_begin(job *job, const knoll_run_desc *run) {
    *job = (struct job){.run = run ? *run : (knoll_run_desc){0}, .busy = ATOMIC_FLAG_INIT};
    job->run.threads = MIN(job->run.threads > 0 ? job->run.threads : machine_cores(), MAX_THREADS);
    if (job->run.memory_bytes == 0) {
        job->run.memory_bytes = machine_memory_bytes() / 4 * 3;
    }
}

bool job_end(job *job, knoll_error *error) {
    end_stage(job);
    if (error) {
        *error = job->error;
    }
    return job_ok(job);
}

bool job_fail(job *job, knoll_error_kind kind, const char *format, ...) {
    lock(job);
    if (job_ok(job)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(job->error.message, sizeof job->error.message, format, arguments);
        va_end(arguments);
        job->error.kind = kind;
        atomic_store(&job->failed, true);
    }
    unlock(job);
    return false;
}

void job_recover(job *job) {
    job->error = (knoll_error){0};
    job->ranks_know_failure = false;
    atomic_store(&job->failed, false);
}

void job_note(job *job, knoll_note_kind kind, const char *format, ...) {
    if (!job->run.note) {
        return;
    }
    char text[sizeof job->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    lock(job);
    job->run.note(job->run.user, kind, text);
    unlock(job);
}

bool job_stage(job *job, const char *name, uint64_t steps) {
    end_stage(job);
    job->stage = name;
    job->stage_start_s = machine_seconds();
    job->stage_steps = MAX(steps, 1);
    atomic_store(&job->stage_steps_done, 0);
    return job_advance(job, 0);
}

bool job_advance(job *job, uint64_t steps) {
    atomic_fetch_add(&job->stage_steps_done, steps);
    // A thread that finds another one reporting has nothing to add, so it does not wait.
    if (job->run.progress && job->stage && !atomic_flag_test_and_set(&job->busy)) {
        double fraction = (double)atomic_load(&job->stage_steps_done) / (double)job->stage_steps;
        bool go_on = job->run.progress(job->run.user, job->stage, MIN(fraction, 1.0));
        unlock(job);
        if (!go_on) {
            return job_fail(job, KNOLL_ERROR_CANCELLED, "cancelled; earlier output is unchanged");
        }
    }
    return job_ok(job);
}
