// Messages between the processes of an MPI launch. This is all of MPI that Knoll uses; stages use
// base/ranks.h. An error of MPI's own, such as a lost process, ends the whole launch.
#pragma once

#include "base/job.h"

enum { NETWORK_MESSAGE_BYTES = 1 << 20 }; // the longest question or answer

typedef struct network {
    job *job;
    int rank, count;
    _Atomic uint64_t questions, question_bytes; // asked by this rank; the bytes include the answers
    uint64_t reductions, reduction_bytes;
    struct connection *connection;
} network;

// Loads and starts Open MPI, which a process can do once. Closing waits for every rank.
bool network_open(job *job, network *network);
void network_close(network *network);

typedef enum reduction {
    REDUCE_OR,   // of bytes
    REDUCE_AND,  // of bytes
    REDUCE_SUM,  // of uint64_t
    REDUCE_MOST, // of int64_t
} reduction;

// Every rank calls it alike, from one thread, and gets the result in place.
void network_reduce(network *network, reduction kind, void *values, size_t size);

// Answers other ranks' questions, one at a time on a thread of the network's, while the job has not failed.
// Returns the size of the answer.
typedef size_t network_service(void *context, bytes question, void *answer);

// Ranks that offer and withdraw in the same order get the same numbers. Negative after failing the job.
int network_offer(network *network, network_service *service, void *context);
void network_withdraw(network *network, int service);

// Waits for the answer. Safe on any thread. False, with this job as it was, if that rank's has failed.
bool network_ask(network *network, int rank, int service, bytes question, bytes answer);
