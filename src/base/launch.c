#include "base/launch.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/ranks.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

// mpirun comes first, since under Slurm it is itself started by srun. A batch script has no step.
launch launch_find(void) {
    launch by_mpirun = {number_in("OMPI_COMM_WORLD_RANK"), number_in("OMPI_COMM_WORLD_SIZE")};
    launch by_srun = {number_in("SLURM_PROCID"), number_in("SLURM_STEP_NUM_TASKS")};
    return by_mpirun.count > 0 ? by_mpirun : by_srun.count > 0 ? by_srun : (launch){0, 1};
}

typedef struct seat {
    digest host, cores;
} seat;

static seat own_seat(void) {
    char host[HOST_NAME_MAX + 1] = {0};
    cpu_set_t cores = {0};
    gethostname(host, HOST_NAME_MAX);
    sched_getaffinity(0, sizeof cores, &cores);
    seat own = {0};
    digest_add_text(&own.host, host);
    DIGEST_ADD(&own.cores, cores);
    return own;
}

static bool divide_host(job *job, const knoll_run_desc *wanted) {
    SCOPED seat *seats = ALLOC(job, seat, ranks_count(job));
    if (!seats) {
        return false;
    }
    seat own = seats[ranks_own(job)] = own_seat();
    if (!ranks_combine(job, REDUCE_OR, seats, ranks_count(job) * sizeof *seats)) {
        return false;
    }
    int on_host = 1, on_cores = 1;
    for (int rank = 0; rank < ranks_count(job); rank++) {
        bool is_beside = rank != ranks_own(job) && digest_equal(seats[rank].host, own.host);
        on_host += is_beside;
        on_cores += is_beside && digest_equal(seats[rank].cores, own.cores);
        job->rank_on_host += is_beside && rank < ranks_own(job);
    }
    job->run.threads = wanted->threads > 0 ? job->run.threads : MAX(job->run.threads / on_cores, 1);
    job->run.memory_bytes /= wanted->memory_bytes > 0 ? 1 : on_host;
    return true;
}

bool launch_join(job *job, const knoll_run_desc *wanted) {
    if (!ranks_begin(job)) {
        return false;
    }
    if (ranks_count(job) != launch_find().count) {
        return job_fail(job, KNOLL_ERROR_LIBRARY,
                        "%d processes were started, but Open MPI joined %d; give srun --mpi=pmix",
                        launch_find().count, ranks_count(job));
    }
    return divide_host(job, wanted);
}
