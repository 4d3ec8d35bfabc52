#include "base/ranks.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct index_range {
    alignas(8) int next;
    int end;
} index_range;

struct ranks {
    job *job;
    network network;
    struct {
        int give_task, stop, take_note, take_items;
    } services;
    _Atomic index_range unstarted; // of this rank's share of the loop
    bytes inbox;
};

// A constant in the WASM build, which then drops every call into the network.
static ranks *ranks_of([[maybe_unused]] const job *job) {
#ifdef __wasm__
    return NULL;
#else
    return job->ranks;
#endif
}

network *ranks_network(const job *job) {
    return ranks_of(job) ? &ranks_of(job)->network : NULL;
}

int ranks_own(const job *job) {
    return ranks_of(job) ? ranks_network(job)->rank : 0;
}

int ranks_count(const job *job) {
    return ranks_of(job) ? ranks_network(job)->count : 1;
}

ranks_parting ranks_part(job *job, bool enters) {
    ranks_parting parting = {job, ranks_of(job), enters};
    if (parting.ranks) {
        job->ranks = NULL;
    }
    return parting;
}

void ranks_rejoin(const ranks_parting *parting) {
    if (parting->ranks) {
        parting->job->ranks = parting->ranks;
    }
}

// Every meeting begins with the greatest of each of these, so a rank that has failed can come to any.
typedef struct roll_call {
    int64_t blame; // 0 unless the rank has failed
    int64_t token, inverted_token;
    int64_t value;
    int64_t goes_on;
} roll_call;

// The first rank whose error is its own has the most.
static int64_t own_blame(const network *network) {
    bool is_cause = network->job->error.kind != KNOLL_ERROR_NONE;
    return job_ok(network->job) ? 0 : (is_cause ? 2 : 1) * network->count - network->rank;
}

static void share_error(network *network, bool is_own) {
    job *job = network->job;
    knoll_error error = is_own ? job->error : (knoll_error){0};
    if (is_own && network->rank > 0) {
        size_t length = strlen(error.message);
        snprintf(error.message + length, sizeof error.message - length, " (on rank %d)", network->rank);
    }
    network_reduce(network, REDUCE_OR, &error, sizeof error);
    job_fail(job, error.kind, "%s", error.message);
    job->error = error;
}

// Ranks whose tokens differ are not at the same point of the same work.
static bool call_roll(network *network, roll_call *roll) {
    job *job = network->job;
    int64_t blame = roll->blame = own_blame(network);
    roll->inverted_token = ~roll->token;
    network_reduce(network, REDUCE_MOST, roll, sizeof *roll);
    if (roll->blame > 0) {
        share_error(network, blame == roll->blame);
    } else if (roll->token != ~roll->inverted_token) {
        job_fail(job, KNOLL_ERROR_INPUT,
                 "the ranks were given different work; each needs the same Knoll, command and input files");
    } else {
        return true;
    }
    job->ranks_know_failure = true;
    return false;
}

// True on all ranks or on none.
static bool meet(job *job, int64_t token, int64_t *value) {
    if (!ranks_of(job) || job->ranks_know_failure) {
        return job_ok(job);
    }
    roll_call roll = {.token = token, .value = *value, .goes_on = true};
    bool is_well = call_roll(ranks_network(job), &roll);
    *value = roll.value;
    return is_well;
}

bool ranks_agree(job *job, int64_t value) {
    return meet(job, value, &(int64_t){0});
}

bool ranks_meet(job *job) {
    return ranks_agree(job, 0);
}

int64_t ranks_most(job *job, int64_t value) {
    int64_t most = value;
    return meet(job, 0, &most) ? most : value;
}

bool ranks_combine(job *job, reduction kind, void *values, size_t size) {
    if (ranks_agree(job, (int64_t)size) && ranks_of(job)) {
        network_reduce(ranks_network(job), kind, values, size);
    }
    return job_ok(job);
}

bool ranks_follow_leader(job *job, void *values, size_t size) {
    if (ranks_own(job) > 0) {
        memset(values, 0, size);
    }
    return ranks_combine(job, REDUCE_OR, values, size);
}

// Negative if none is left. Helpers take from the far end, so that the owner's tiles stay together.
static int take_index(ranks *ranks, bool for_helper) {
    index_range range = ranks->unstarted;
    while (range.next < range.end) {
        index_range left = {range.next + !for_helper, range.end - for_helper};
        if (atomic_compare_exchange_weak(&ranks->unstarted, &range, left)) {
            return for_helper ? left.end : range.next;
        }
    }
    return -1;
}

static size_t give_task(void *context, bytes, void *answer) {
    *(int *)answer = take_index(context, true);
    return sizeof(int);
}

static size_t stop(void *context, bytes, void *) {
    job_fail(((ranks *)context)->job, KNOLL_ERROR_NONE, "another rank failed");
    return 0;
}

// A rank helps, and warns of its failure, those that are 1, 2, 4 and so on ahead of it.
static void ask_ahead(ranks *ranks, int distance, int service, bytes answer) {
    network *network = &ranks->network;
    network_ask(network, (network->rank + distance) % network->count, service, (bytes){0}, answer);
}

typedef struct loop {
    ranks *ranks;
    parallel_task *task;
    void *context;
    atomic_int distance; // to the nearest rank that may still need help
} loop;

static int next_index(loop *loop) {
    ranks *ranks = loop->ranks;
    int index = take_index(ranks, false);
    while (index < 0 && job_ok(ranks->job)) {
        int distance = loop->distance;
        if (distance >= ranks->network.count) {
            break;
        }
        ask_ahead(ranks, distance, ranks->services.give_task, (bytes){(uint8_t *)&index, sizeof index});
        if (index < 0) {
            atomic_compare_exchange_strong(&loop->distance, &distance, 2 * distance);
        }
    }
    return job_ok(ranks->job) ? index : -1;
}

// Progress supposes that the other ranks keep pace.
static bool run_tasks(void *context, int, int worker) {
    loop *loop = context;
    for (int index = next_index(loop); index >= 0; index = next_index(loop)) {
        if (loop->task(loop->context, index, worker)) {
            job_advance(loop->ranks->job, loop->ranks->network.count);
        }
    }
    return job_ok(loop->ranks->job);
}

bool ranks_for(job *job, int count, parallel_task *task, void *context) {
    ranks *ranks = ranks_of(job);
    if (!ranks) {
        return parallel_for(job, count, task, context);
    }
    int own = ranks_own(job), rank_count = ranks_count(job);
    ranks->unstarted =
        (index_range){share_start(count, own, rank_count), share_start(count, own + 1, rank_count)};
    if (!ranks_agree(job, count)) {
        return false;
    }
    ON_EACH_RANK(job) {
        parallel_for(job, job->run.threads, run_tasks, &(loop){ranks, task, context, 1});
    }
    for (int distance = 1; !job_ok(job) && distance < rank_count; distance *= 2) {
        ask_ahead(ranks, distance, ranks->services.stop, (bytes){0});
    }
    return ranks_meet(job);
}

static size_t take_items(void *context, bytes items, void *) {
    ranks *ranks = context;
    bytes *inbox = &ranks->inbox;
    if (RESERVE(ranks->job, inbox->data, inbox->size + items.size)) {
        memcpy(inbox->data + inbox->size, items.data, items.size);
        inbox->size += items.size;
    }
    return 0;
}

bool ranks_deal(job *job, const void *items, const size_t *starts, bytes *received) {
    ranks *ranks = ranks_of(job);
    *received = (bytes){0};
    if (!ranks || !ranks_meet(job)) {
        return job_ok(job);
    }
    for (int rank = 0; rank < ranks_count(job); rank++) {
        for (size_t at = starts[rank]; at < starts[rank + 1] && job_ok(job); at += NETWORK_MESSAGE_BYTES) {
            bytes piece = {(uint8_t *)items + at, MIN(starts[rank + 1] - at, (size_t)NETWORK_MESSAGE_BYTES)};
            network_ask(&ranks->network, rank, ranks->services.take_items, piece, (bytes){0});
        }
    }
    bool is_dealt = ranks_meet(job);
    *received = ranks->inbox;
    ranks->inbox = (bytes){0};
    return is_dealt;
}

// A note is its kind and then its text.
static size_t take_note(void *context, bytes note, void *) {
    job_note(((ranks *)context)->job, note.data[0], "%.*s", (int)note.size - 1, note.data + 1);
    return 0;
}

// The leader makes the same notes itself, unless this rank is apart from it.
static void pass_note_on(void *user, knoll_note_kind kind, const char *text) {
    ranks *ranks = user;
    if (!ranks->job->ranks) {
        char note[sizeof ranks->job->error.message + 1] = {(char)kind};
        size_t length = strlen(text);
        memcpy(note + 1, text, length + 1);
        network_ask(&ranks->network, 0, ranks->services.take_note, (bytes){(uint8_t *)note, 1 + length},
                    (bytes){0});
    }
}

bool ranks_begin(job *job) {
    ranks *ranks = ALLOC(job, struct ranks, 1);
    if (!ranks || !network_open(job, &ranks->network)) {
        memory_free(ranks);
        return false;
    }
    job->ranks = ranks;
    ranks->job = job;
    ranks->services.give_task = network_offer(&ranks->network, give_task, ranks);
    ranks->services.stop = network_offer(&ranks->network, stop, ranks);
    ranks->services.take_note = network_offer(&ranks->network, take_note, ranks);
    ranks->services.take_items = network_offer(&ranks->network, take_items, ranks);
    if (ranks_own(job) > 0) {
        job->run.progress = NULL;
        job->run.stage_done = NULL;
        job->run.note = pass_note_on;
        job->run.user = ranks;
    }
    return ranks_meet(job);
}

static void note_traffic(job *job) {
    network *network = ranks_network(job);
    uint64_t asked[] = {network->question_bytes, network->questions};
    if (ranks_combine(job, REDUCE_SUM, asked, sizeof asked)) {
        job_note(job, KNOLL_NOTE_INFO,
                 "%d ranks passed %.2f MB in %" PRIu64 " requests, and each combined %.2f MB in %" PRIu64
                 " steps",
                 network->count, (double)asked[0] / 1e6, asked[1], (double)network->reduction_bytes / 1e6,
                 network->reductions);
    }
}

void ranks_end(job *job) {
    ranks *ranks = ranks_of(job);
    if (!ranks) {
        return;
    }
    note_traffic(job);
    // A rank that recovered from a failure which others did not may come to more meetings.
    roll_call roll;
    do {
        roll = (roll_call){.token = -1};
        call_roll(&ranks->network, &roll);
    } while (roll.goes_on);

    network_close(&ranks->network);
    if (ranks_own(job) > 0) {
        job_recover(job);
        job->run.note = NULL;
    }
    job->ranks = NULL;
    memory_free(ranks);
}
