#include "base/parallel.h"

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_level() 0
#define omp_get_thread_num() 0
#endif

bool parallel_for(job *job, int count, parallel_task *task, void *context) {
    bool nested = omp_get_level() > 0;
#ifdef _OPENMP
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(job->run.threads) if (count > 1 && !nested)
#endif
    for (int index = 0; index < count; index++) {
        if (job_ok(job) && task(context, index, omp_get_thread_num())) {
            job_advance(job, nested ? 0 : 1);
        }
    }
    return job_ok(job);
}
