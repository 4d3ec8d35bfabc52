// A node's part in a cluster: appending turns, and keeping its leases.
#include "base/machine.h"
#include "store/cluster_parts.h"

#include <string.h>

// A lease lasts three seconds.
#define TEND_EVERY_S 0.5
#define RENEW_AFTER_S 1.0

static bool renew(cluster *cluster) {
    cluster->renewed_s = machine_seconds();
    return POSTGRES_ASK(cluster->database, NULL, "SELECT knoll.renew($1, $2)", {cluster->node},
                        {cluster->base});
}

bool cluster_stay_alive(cluster *cluster) {
    return cluster->node && machine_seconds() - cluster->renewed_s > RENEW_AFTER_S ? renew(cluster)
                                                                                   : job_ok(cluster->job);
}

bool cluster_join(cluster *cluster) {
    wire version = {.data = (uint8_t *)knoll_version(), .at = strlen(knoll_version())};
    ON_EXIT(postgres_rows_free) postgres_rows joined = {0};
    if (!POSTGRES_ASK(cluster->database, &joined, "SELECT * FROM knoll.join_world($1, $2)", {cluster->world},
                      {.bytes = &version})) {
        return false;
    }
    cluster->node = postgres_number(&joined, 0, 0);
    cluster->base = postgres_number(&joined, 0, 1);
    return renew(cluster); // which makes the base durable
}

// Only a courtesy: the others drop a node whose connection has gone.
void cluster_leave(cluster *cluster) {
    if (cluster->node && job_ok(cluster->job) && postgres_is_idle(cluster->database)) {
        POSTGRES_ASK(cluster->database, NULL, "DELETE FROM knoll.nodes WHERE epoch = $1", {cluster->node});
        job_recover(cluster->job);
    }
}

bool cluster_append(cluster *cluster, wire *orders, unsigned flags) {
    wire spent = cluster->appended;
    cluster->appended = *orders;
    *orders = spent;
    orders->at = 0;
    return POSTGRES_ASK(cluster->database, NULL, "SELECT knoll.append($1, $2, $3)", {cluster->node}, {flags},
                        {.bytes = &cluster->appended});
}

static bool store_own_regions(cluster *cluster) {
    uint64_t due = 0;
    for (int i = 0; i < LEASES; i++) {
        const lease *lease = &cluster->leases[i];
        due |= (uint64_t)(lease->owner == cluster->node && lease->stored < cluster->settled) << i;
    }
    if (due && !cluster_store_regions(cluster, due)) {
        cluster->tended_s = 0; // to hear who has them now
        return job_ok(cluster->job);
    }
    for (int i = 0; i < LEASES; i++) {
        if (due >> i & 1) {
            cluster->leases[i].stored = cluster->settled;
        }
    }
    return true;
}

static bool read_leases(cluster *cluster) {
    ON_EXIT(postgres_rows_free) postgres_rows rows = {0};
    cluster->tended_s = cluster->renewed_s = machine_seconds();
    if (!POSTGRES_ASK(cluster->database, &rows, "SELECT owner, epoch, stored FROM knoll.tend($1, $2)",
                      {cluster->node}, {cluster->base})) {
        return false;
    }
    uint64_t base = cluster->settled;
    for (int i = 0; i < LEASES; i++) {
        cluster->leases[i] =
            (lease){postgres_number(&rows, i, 0), postgres_number(&rows, i, 1), postgres_number(&rows, i, 2)};
        base = MIN(base, cluster->leases[i].stored);
    }
    bool has_moved = base > cluster->base;
    cluster->base = base;
    return !has_moved || unstored_drop(cluster->job, &cluster->unstored, base);
}

bool cluster_tend(cluster *cluster) {
    return store_own_regions(cluster) && machine_seconds() - cluster->tended_s >= TEND_EVERY_S &&
           read_leases(cluster);
}

// Leases are dealt round the nodes, so the first few name them all.
cluster_status cluster_status_of(const cluster *cluster) {
    const lease *leases = cluster->leases;
    cluster_status status = {.nodes = 1,
                             .keeps_books = leases[BOOKS_LEASE].owner == cluster->node,
                             .turn = cluster->turn,
                             .unsettled_turns = cluster->turn - cluster->settled,
                             .unsettled_bytes = cluster->unsettled_bytes,
                             .unstored_bytes = cluster->unstored.bytes};
    while (status.nodes < LEASES && leases[status.nodes].owner != leases[0].owner) {
        status.nodes++;
    }
    for (int i = 0; i < LEASES; i++) {
        status.leases += leases[i].owner == cluster->node;
    }
    return status;
}

bool cluster_has_node(const cluster *cluster, uint64_t node) {
    for (int i = 0; i < LEASES; i++) {
        if (cluster->leases[i].owner == node) {
            return true;
        }
    }
    return false;
}
