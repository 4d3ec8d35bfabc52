// Each loop starts its own threads, which sleep when they must wait. A pool that spins, as OpenMP's does,
// wastes a busy machine in loops of many short rounds, and leaves a forked program hanging.
#include "base/parallel.h"

typedef struct loop {
    job *job;
    int count, worker_count;
    parallel_task *task;
    void *context;
    bool is_nested;
    _Atomic int64_t next;
} loop;

static thread_local bool is_in_loop;

static void run_tasks(loop *loop, int worker) {
    is_in_loop = true;
    for (int64_t index = loop->next++; index < loop->count && job_ok(loop->job); index = loop->next++) {
        if (loop->task(loop->context, (int)index, worker)) {
            job_advance(loop->job, loop->is_nested ? 0 : 1);
        }
    }
    is_in_loop = loop->is_nested;
}

#ifdef __wasm__
#define run_workers(loop) run_tasks(loop, 0)
#else

#include <pthread.h>

typedef struct worker {
    loop *loop;
    int number;
    pthread_t thread;
} worker;

// Each worker starts a few more while tasks are left. If the system refuses a thread, the others do its
// share.
static void *work(void *argument) {
    enum { BRANCHES = 4 };
    const worker *own = argument;
    loop *loop = own->loop;
    worker helpers[BRANCHES];
    int started = 0;
    for (; started < BRANCHES && loop->next < loop->count; started++) {
        worker *helper = &helpers[started];
        *helper = (worker){loop, own->number * BRANCHES + 1 + started};
        if (helper->number >= loop->worker_count ||
            pthread_create(&helper->thread, NULL, work, helper) != 0) {
            break;
        }
    }
    run_tasks(loop, own->number);
    while (started > 0) {
        pthread_join(helpers[--started].thread, NULL);
    }
    return NULL;
}

static void run_workers(loop *loop) {
    work(&(worker){loop, 0});
}

#endif

bool parallel_for(job *job, int count, parallel_task *task, void *context) {
    loop loop = {job, count, is_in_loop ? 1 : MIN(count, job->run.threads), task, context, is_in_loop};
    run_workers(&loop);
    return job_ok(job);
}
