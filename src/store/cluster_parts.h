// What cluster.c, cluster_records.c and cluster_node.c share.
#pragma once

#include "store/cluster.h"
#include "store/postgres.h"
#include "store/unstored.h"

enum { LEASES = 64, BOOKS_LEASE = 0 };

typedef struct lease {
    uint64_t owner, epoch, stored;
} lease;

struct cluster {
    store store;
    job *job;
    postgres *database;
    uint64_t world;
    cluster_use use;

    // Turns: as of which the database is read, the last that settled, and the last that was given out.
    uint64_t base, settled, turn;
    unstored unstored;        // all that was put after the base
    uint64_t unsettled_bytes; // of that, since the last turn that settled
    postgres_rows page;
    int page_at;

    // Listing brings the contents of objects and people, since its visitors ask for each.
    record_id listed;
    bytes listed_contents;

    // For one who has the world alone.
    bool has_world;   // in a transaction
    bool is_past_end; // of the journal, so that `turn` is a new one

    // For a node.
    uint64_t node;
    wire appended;
    lease leases[LEASES];
    double tended_s, renewed_s;
};

// cluster.c
bool cluster_take_world(cluster *cluster, uint64_t *last_turn);

// cluster_records.c
extern const store cluster_store;

// Stores what was put up to the last settling in the regions of some leases, a bit for each. False on
// failure, and if one of them has changed hands.
bool cluster_store_regions(cluster *cluster, uint64_t leases);

// cluster_node.c
bool cluster_join(cluster *cluster);
void cluster_leave(cluster *cluster);
