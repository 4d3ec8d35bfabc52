// Plain sends and receives work on every transport, where one-sided windows need RDMA. All calls are the
// kind that return at once, and waits sleep between them: Open MPI's own waits spin, and would take a core
// from the work.
#include "base/network.h"

#include "base/library.h"
#include "base/machine.h"
#include "base/memory.h"

#include <mpi.h>
#include <pthread.h>
#include <time.h>

// Open MPI's constants are the addresses of the `ompi_` objects.
// clang-format off
#define MPI_SYMBOLS(X) \
    X(MPI_Init_thread) X(MPI_Finalize) X(MPI_Comm_rank) X(MPI_Comm_size) X(MPI_Comm_dup) X(MPI_Isend) X(MPI_Irecv) \
    X(MPI_Iallreduce) X(MPI_Test) X(MPI_Get_count) X(ompi_mpi_comm_world) X(ompi_mpi_byte) X(ompi_mpi_int64_t) \
    X(ompi_mpi_uint64_t) X(ompi_mpi_op_bor) X(ompi_mpi_op_band) X(ompi_mpi_op_sum) X(ompi_mpi_op_max)
// clang-format on

typedef struct mpi_api {
    MPI_SYMBOLS(LIBRARY_POINTER)
} mpi_api;

enum { MAX_SERVICES = 512, REDUCTION_PIECE_BYTES = 16 << 20 };

// A question's tag is its service, or CLOSING.
enum { CLOSING = MAX_SERVICES, ANSWERED, REFUSED };

typedef struct connection {
    mpi_api mpi;
    pthread_mutex_t lock; // held for each call into MPI
    MPI_Comm world, questions;
    MPI_Datatype byte;

    pthread_t server;
    bool is_serving;
    struct {
        network_service *_Atomic answer;
        void *context;
    } services[MAX_SERVICES];
    alignas(64) uint8_t question[NETWORK_MESSAGE_BYTES], answer[NETWORK_MESSAGE_BYTES];
} connection;

#define CALL(link, function, ...) \
    do { \
        pthread_mutex_lock(&(link)->lock); \
        (link)->mpi.function(__VA_ARGS__); \
        pthread_mutex_unlock(&(link)->lock); \
    } while (false)

// A nap is a small share of the wait so far, so a short wait ends promptly and a long one costs nothing.
static MPI_Status await(connection *link, MPI_Request *request) {
    const double nap_share = 1.0 / 16, longest_nap_s = 1e-3;
    double start_s = machine_seconds();
    for (;;) {
        int is_done = false;
        MPI_Status status;
        CALL(link, MPI_Test, request, &is_done, &status);
        if (is_done) {
            return status;
        }
        double nap_s = MIN((machine_seconds() - start_s) * nap_share, longest_nap_s);
        nanosleep(&(struct timespec){.tv_nsec = 1 + (long)(nap_s * 1e9)}, NULL);
    }
}

static void answer_question(const network *network, MPI_Status asked) {
    connection *link = network->connection;
    int size = 0;
    CALL(link, MPI_Get_count, &asked, link->byte, &size);
    network_service *service = job_ok(network->job) ? link->services[asked.MPI_TAG].answer : NULL;
    size_t answer_size =
        service ? service(link->services[asked.MPI_TAG].context, (bytes){link->question, size}, link->answer)
                : 0;
    MPI_Request sending;
    CALL(link, MPI_Isend, link->answer, (int)answer_size, link->byte, asked.MPI_SOURCE,
         service && job_ok(network->job) ? ANSWERED : REFUSED, link->world, &sending);
    await(link, &sending);
}

static void *serve(void *context) {
    const network *network = context;
    connection *link = network->connection;
    for (;;) {
        MPI_Request listening;
        CALL(link, MPI_Irecv, link->question, NETWORK_MESSAGE_BYTES, link->byte, MPI_ANY_SOURCE, MPI_ANY_TAG,
             link->questions, &listening);
        MPI_Status asked = await(link, &listening);
        if (asked.MPI_TAG == CLOSING) {
            return NULL;
        }
        answer_question(network, asked);
    }
}

bool network_open(job *job, network *network) {
    connection *link = ALLOC(job, connection, 1);
    if (!link ||
        !library_load(job, MPI_SONAME, "a bake on several ranks", MPI_SYMBOLS(LIBRARY_NAME), &link->mpi)) {
        memory_free(link);
        return false;
    }
    *network = (struct network){job, .connection = link};
    pthread_mutex_init(&link->lock, NULL);
    link->world = (MPI_Comm)link->mpi.ompi_mpi_comm_world;
    link->byte = (MPI_Datatype)link->mpi.ompi_mpi_byte;

    int threading = MPI_THREAD_SINGLE;
    link->mpi.MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    link->mpi.MPI_Comm_rank(link->world, &network->rank);
    link->mpi.MPI_Comm_size(link->world, &network->count);
    link->mpi.MPI_Comm_dup(link->world, &link->questions);
    link->is_serving =
        threading >= MPI_THREAD_SERIALIZED && pthread_create(&link->server, NULL, serve, network) == 0;
    if (!link->is_serving) {
        job_fail(job, KNOLL_ERROR_LIBRARY, "%s: cannot be used from a second thread", MPI_SONAME);
    }
    return true;
}

void network_close(network *network) {
    connection *link = network->connection;
    if (link->is_serving) {
        MPI_Request sending;
        CALL(link, MPI_Isend, NULL, 0, link->byte, network->rank, CLOSING, link->questions, &sending);
        await(link, &sending);
        pthread_join(link->server, NULL);
    }
    link->mpi.MPI_Finalize();
    memory_free(link);
}

void network_reduce(network *network, reduction kind, void *values, size_t size) {
    connection *link = network->connection;
    const mpi_api *mpi = &link->mpi;
    const struct {
        void *operation, *type;
        size_t type_size;
    } ways[] = {
        [REDUCE_OR] = {mpi->ompi_mpi_op_bor, link->byte, 1},
        [REDUCE_AND] = {mpi->ompi_mpi_op_band, link->byte, 1},
        [REDUCE_SUM] = {mpi->ompi_mpi_op_sum, mpi->ompi_mpi_uint64_t, sizeof(uint64_t)},
        [REDUCE_MOST] = {mpi->ompi_mpi_op_max, mpi->ompi_mpi_int64_t, sizeof(int64_t)},
    };
    for (size_t done = 0; done < size; done += REDUCTION_PIECE_BYTES) {
        int count = (int)(MIN(size - done, (size_t)REDUCTION_PIECE_BYTES) / ways[kind].type_size);
        MPI_Request reducing;
        CALL(link, MPI_Iallreduce, MPI_IN_PLACE, (uint8_t *)values + done, count, ways[kind].type,
             ways[kind].operation, link->world, &reducing);
        await(link, &reducing);
    }
    network->reductions++;
    network->reduction_bytes += size;
}

int network_offer(network *network, network_service *service, void *context) {
    connection *link = network->connection;
    for (int number = 0; number < MAX_SERVICES; number++) {
        if (!link->services[number].answer) {
            link->services[number].context = context;
            link->services[number].answer = service;
            return number;
        }
    }
    job_fail(network->job, KNOLL_ERROR_MEMORY, "ranks can share at most %d maps at once", MAX_SERVICES);
    return -1;
}

void network_withdraw(network *network, int service) {
    network->connection->services[service].answer = NULL;
}

bool network_ask(network *network, int rank, int service, bytes question, bytes answer) {
    connection *link = network->connection;
    MPI_Request sending, listening;
    // MPI keeps messages in order, so answers find their askers if both calls are made in one turn.
    pthread_mutex_lock(&link->lock);
    link->mpi.MPI_Irecv(answer.data, (int)answer.size, link->byte, rank, MPI_ANY_TAG, link->world,
                        &listening);
    link->mpi.MPI_Isend(question.data, (int)question.size, link->byte, rank, service, link->questions,
                        &sending);
    pthread_mutex_unlock(&link->lock);
    MPI_Status answered = await(link, &listening);
    await(link, &sending);
    network->questions++;
    network->question_bytes += question.size + answer.size;
    return answered.MPI_TAG == ANSWERED;
}
