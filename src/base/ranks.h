// The one place where work is spread over processes. Each rank of an MPI launch runs the whole job, and all
// make the calls here in the same order. Planes are divided among them, and ranks_for divides a loop. Other
// loops and other memory are each rank's own, so what is not divided is merely done by all.
//
// A call that waits for the other ranks is a meeting. If any has failed, all return from it false, with the
// same error; one of KNOLL_ERROR_NONE only stands in for it until then. In a job of one process, in a task of
// ranks_for and in the blocks below, there is only one rank.
#pragma once

#include "base/network.h"
#include "base/parallel.h"

typedef struct ranks ranks;

// Rank 0 is the leader.
int ranks_own(const job *job);
int ranks_count(const job *job);

// Rank r's share of `count` things in order runs from its start to the start of r + 1.
static inline int share_start(int count, int rank, int rank_count) {
    return (int)DIVIDE_UP((int64_t)count * rank, rank_count);
}

// parallel_for between two meetings, with each index run by one rank; a loop that writes a plane must be
// this. A rank starts on its share, which for tiles in reading order lies in its band of the planes, and then
// helps others.
bool ranks_for(job *job, int count, parallel_task *task, void *context);

// Meetings. After ranks_for, REDUCE_OR completes a zeroed array of which each task filled its own part.
bool ranks_meet(job *job);
bool ranks_combine(job *job, reduction kind, void *values, size_t size);
bool ranks_follow_leader(job *job, void *values, size_t size); // all get the leader's values
bool ranks_agree(job *job, int64_t value);                     // fails unless all give the same
int64_t ranks_most(job *job, int64_t value);
static inline int64_t ranks_least(job *job, int64_t value) {
    return -ranks_most(job, -value);
}

// Sends each rank r the bytes of `items` from starts[r] to starts[r + 1]. Gives what was sent to this one, to
// be freed; items whose size is a power of two arrive whole, in no fixed order. Only for more than one rank.
bool ranks_deal(job *job, const void *items, const size_t *starts, bytes *received);

// `ON_LEADER(job) { ... }` runs a block on the leader alone, and ON_EACH_RANK on each as if it were alone.
// Either may read and write the planes of all. Nobody waits for the block: its effects are seen after the
// next meeting.
#define ON_LEADER(job) RANKS_APART(job, ranks_own(job) == 0)
#define ON_EACH_RANK(job) RANKS_APART(job, true)

typedef struct ranks_parting {
    job *job;
    ranks *ranks;
    bool enters;
} ranks_parting;

ranks_parting ranks_part(job *job, bool enters);
void ranks_rejoin(const ranks_parting *parting);
#define RANKS_APART(job, condition) \
    for (ON_EXIT(ranks_rejoin) ranks_parting parting = ranks_part(job, condition); parting.enters; \
         parting.enters = false)

// NULL where there is only one rank.
network *ranks_network(const job *job);

// Makes the job one rank of the launch. Only the leader reports, and is given the notes that others make
// apart from it.
bool ranks_begin(job *job);

// Waits until all have come here, and leaves their error to the leader alone. Does nothing for a plain job.
void ranks_end(job *job);
