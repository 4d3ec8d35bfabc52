// A store in PostgreSQL, which several nodes share.
//
// A node appends its clients' orders to the one journal, as a turn. Every node applies every turn, in order,
// so all their ledgers put the same records. A node keeps those in memory, and reads older ones as they were
// at its base: a turn up to which every region is stored. Only a region's owner stores its records, under a
// lease whose epoch each write checks. Since any node could, a lease passes on with nothing to hand over.
#pragma once

#include "store/store.h"

typedef enum cluster_use {
    CLUSTER_READ, // one moment
    CLUSTER_NODE, // writes only by appending

    // These have the world alone, and can commit once their ledger has followed the journal and settled.
    CLUSTER_ALONE,  // fails while it has nodes
    CLUSTER_EVICT,  // makes the nodes join again, if it commits
    CLUSTER_IMPORT, // starts from no records; fails if the database has a world
} cluster_use;

// `world` tells worlds apart. With 0 it takes the one that is there, or for CLUSTER_NODE a new one.
// `use` is what the connection is for in the end.
cluster *cluster_open(job *job, const char *address, uint64_t world, cluster_use use);

void cluster_close(cluster *cluster); // NULL is allowed

// Drops what the last use has not committed; its ledger must be closed. Nothing may follow CLUSTER_NODE.
bool cluster_begin(cluster *cluster, cluster_use use);

store *cluster_as_store(cluster *cluster); // closing it closes the cluster
uint64_t cluster_world(const cluster *cluster);
const char *cluster_address(const cluster *cluster); // without passwords

// Each ends CLUSTER_ALONE. Nothing opens a world that was given up; an import counts once it is kept.
bool cluster_keep_world(cluster *cluster);
bool cluster_give_up_world(cluster *cluster);

// Puts every record into another store, without a round trip for each.
bool cluster_copy_records(cluster *cluster, store *to);

// ---- The journal

// The values are stored.
typedef enum turn_flag { TURN_HAS_EDITS = 1, TURN_SETTLES = 2 } turn_flag; // settles after its orders

typedef struct turn {
    uint64_t node;
    bool is_own;
    unsigned flags;
    wire orders; // a reader, which lasts until the next turn
} turn;

// The next turn, which for a node is durable. What is put until the next call belongs to it.
// False once all are given that were appended before the first of these calls, and on failure.
bool cluster_next_turn(cluster *cluster, turn *turn);

bool cluster_journal_has_edits(cluster *cluster);

// ---- Nodes

// Takes the orders, and leaves the wire empty. Follow the journal before appending again.
bool cluster_append(cluster *cluster, wire *orders, unsigned flags);

// Stores this node's regions, and when it is time renews its leases and deals out those of nodes that have
// gone. Call it after following the journal, several times a second. True if it has heard who the nodes are.
bool cluster_tend(cluster *cluster);

// Renews the leases if need be, during long work.
bool cluster_stay_alive(cluster *cluster);

typedef struct cluster_status {
    int nodes, leases;
    bool keeps_books; // true for one node, which says when to settle
    uint64_t turn, unsettled_turns, unsettled_bytes, unstored_bytes;
} cluster_status;

cluster_status cluster_status_of(const cluster *cluster);

// As cluster_tend last heard.
bool cluster_has_node(const cluster *cluster, uint64_t node);
