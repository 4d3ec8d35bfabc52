// Opening a world in PostgreSQL, and reading its journal.
#include "base/memory.h"
#include "store/cluster_parts.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    CLUSTER_FORMAT_VERSION = 1,
    TURNS_A_PAGE = 256,
    NODE_PATIENCE_MS = 4000,
};

static const char schema[] = {
#embed "cluster.sql" suffix(, 0)
};

// What the promises rest on, whatever the database's own defaults are. Plans are made once, perhaps while the
// tables are still small, so they are held to walking an index.
static const char settings[] =
    "SET synchronous_commit = on; SET client_min_messages = warning; SET lock_timeout = '3s'; "
    "SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = 0; "
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; "
    "SET enable_mergejoin = off; SET plan_cache_mode = force_generic_plan; SET jit = off";

static uint64_t new_world_id(void) {
    uint64_t id = 0;
    getentropy(&id, sizeof id);
    return id >> 1 | 1;
}

static bool has_schema(cluster *cluster) {
    ON_EXIT(postgres_rows_free) postgres_rows found = {0};
    return postgres_run(cluster->database, &found,
                        "SELECT FROM pg_tables WHERE schemaname = 'knoll' AND tablename = 'world'") &&
           found.count > 0;
}

// Several nodes may start at once.
static bool create_schema(cluster *cluster, const char *state) {
    postgres *database = cluster->database;
    if (postgres_run(database, NULL, "BEGIN; SELECT pg_advisory_xact_lock(hashtext('knoll'))") &&
        !has_schema(cluster) && postgres_run(database, NULL, schema)) {
        postgres_run(database, NULL,
                     path_format("INSERT INTO knoll.world VALUES (%d, %" PRIu64 ", '%s'); "
                                 "INSERT INTO knoll.leases SELECT generate_series(0, %d)",
                                 CLUSTER_FORMAT_VERSION, new_world_id(), state, LEASES - 1)
                         .text);
    }
    return postgres_run(database, NULL, "COMMIT");
}

static bool find_world(cluster *cluster, cluster_use use) {
    postgres *database = cluster->database;
    bool may_create = use == CLUSTER_IMPORT || (use == CLUSTER_NODE && !cluster->world);
    if (!has_schema(cluster) &&
        !(may_create && create_schema(cluster, use == CLUSTER_IMPORT ? "gone" : "here"))) {
        return job_fail(cluster->job, KNOLL_ERROR_INPUT,
                        "%s: does not hold this world; check the URL, or restore a backup",
                        cluster->store.name);
    }
    ON_EXIT(postgres_rows_free) postgres_rows world = {0};
    if (!POSTGRES_ASK(database, &world, "SELECT id FROM knoll.world WHERE format = $1::int8",
                      {CLUSTER_FORMAT_VERSION}) ||
        world.count == 0) {
        return job_fail(cluster->job, KNOLL_ERROR_INPUT, "%s: is from a newer Knoll; upgrade",
                        cluster->store.name);
    }
    if (use == CLUSTER_IMPORT) {
        cluster->world = new_world_id();
        return true;
    }
    bool is_there = POSTGRES_ASK(database, NULL, "SELECT knoll.require_world($1)", {cluster->world});
    cluster->world = postgres_number(&world, 0, 0);
    return is_there;
}

cluster *cluster_open(job *job, const char *address, uint64_t world, cluster_use use) {
    postgres *database = postgres_connect(job, address);
    cluster *cluster = database ? ALLOC(job, struct cluster, 1) : NULL;
    if (!cluster) {
        postgres_close(database);
        return NULL;
    }
    *cluster = (struct cluster){cluster_store, job, database, world, .appended = wire_writer(job)};
    cluster->store.name = postgres_name(database);
    cluster->store.cluster = cluster;
    postgres_set_patience(database, use == CLUSTER_NODE ? NODE_PATIENCE_MS : -1);
    if (!postgres_run(database, NULL, settings) || !find_world(cluster, use)) {
        cluster_close(cluster);
        return NULL;
    }
    return cluster;
}

static bool read_base(cluster *cluster) {
    ON_EXIT(postgres_rows_free) postgres_rows base = {0};
    if (POSTGRES_ASK(cluster->database, &base, "SELECT knoll.base(), knoll.require_world($1)",
                     {cluster->world})) {
        cluster->base = postgres_number(&base, 0, 0);
    }
    return job_ok(cluster->job);
}

bool cluster_take_world(cluster *cluster, uint64_t *last_turn) {
    // Nodes wait for one who may evict them, so it must not keep them waiting if it freezes.
    bool evicts = cluster->use == CLUSTER_EVICT;
    ON_EXIT(postgres_rows_free) postgres_rows last = {0};
    cluster->has_world =
        postgres_run(cluster->database, NULL,
                     evicts ? "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '3s'" : "BEGIN") &&
        POSTGRES_ASK(cluster->database, &last, "SELECT knoll.take_world($1, $2::int8 = 1)", {cluster->world},
                     {evicts});
    *last_turn = cluster->has_world ? postgres_number(&last, 0, 0) : 0;
    return cluster->has_world;
}

static bool begin_use(cluster *cluster) {
    postgres *database = cluster->database;
    switch (cluster->use) {
    case CLUSTER_READ:
        return postgres_run(database, NULL, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") &&
               read_base(cluster);
    case CLUSTER_NODE:
        return cluster_join(cluster);
    case CLUSTER_IMPORT:
        cluster->has_world = cluster->is_past_end = true;
        return postgres_run(database, NULL, "BEGIN") &&
               POSTGRES_ASK(database, NULL, "SELECT knoll.make_room($1)", {cluster->world});
    default:
        return cluster_take_world(cluster, &(uint64_t){0}) && read_base(cluster);
    }
}

static void forget_use(cluster *cluster) {
    unstored_drop(cluster->job, &cluster->unstored, LATEST_VERSION);
    postgres_rows_free(&cluster->page);
    cluster->page_at = 0;
    cluster->has_world = cluster->is_past_end = false;
}

bool cluster_begin(cluster *cluster, cluster_use use) {
    forget_use(cluster);
    cluster->use = use;
    if (!(postgres_is_idle(cluster->database) || postgres_run(cluster->database, NULL, "ROLLBACK")) ||
        !begin_use(cluster)) {
        return false;
    }
    cluster->settled = cluster->base;
    cluster->turn = cluster->base + cluster->is_past_end;
    return true;
}

store *cluster_as_store(cluster *cluster) {
    return &cluster->store;
}

void cluster_close(cluster *cluster) {
    if (cluster) {
        cluster_leave(cluster);
        forget_use(cluster);
        wire_free(&cluster->appended);
        postgres_close(cluster->database);
        memory_free(cluster);
    }
}

uint64_t cluster_world(const cluster *cluster) {
    return cluster->world;
}

const char *cluster_address(const cluster *cluster) {
    return postgres_address(cluster->database);
}

bool cluster_keep_world(cluster *cluster) {
    return postgres_run(cluster->database, NULL, "COMMIT");
}

bool cluster_give_up_world(cluster *cluster) {
    return postgres_run(cluster->database, NULL, "UPDATE knoll.world SET state = 'gone'; COMMIT");
}

// ---- The journal

enum { TURN_NUMBER, TURN_NODE, TURN_FLAGS, TURN_ORDERS }; // its columns

static bool turn_page(cluster *cluster) {
    bool is_last = cluster->page.result && cluster->page.count < TURNS_A_PAGE;
    postgres_rows_free(&cluster->page);
    cluster->page_at = 0;
    if (!is_last) {
        POSTGRES_ASK(cluster->database, &cluster->page, "SELECT * FROM knoll.follow($1, $2, $3)",
                     {cluster->node}, {cluster->turn}, {TURNS_A_PAGE});
    }
    if (cluster->page.count == 0) {
        postgres_rows_free(&cluster->page);
    }
    return cluster->page.count > 0;
}

bool cluster_next_turn(cluster *cluster, turn *turn) {
    if (cluster->is_past_end || !cluster_stay_alive(cluster)) {
        return false;
    }
    if (cluster->page_at == cluster->page.count && !turn_page(cluster)) {
        cluster->is_past_end = cluster->has_world;
        cluster->turn += cluster->is_past_end;
        return false;
    }
    int row = cluster->page_at++;
    if (postgres_number(&cluster->page, row, TURN_NUMBER) != ++cluster->turn) {
        return job_fail(cluster->job, KNOLL_ERROR_INPUT,
                        "%s: its journal has a gap; restore it from a backup", cluster->store.name);
    }
    turn->node = postgres_number(&cluster->page, row, TURN_NODE);
    turn->is_own = turn->node == cluster->node;
    turn->flags = (unsigned)postgres_number(&cluster->page, row, TURN_FLAGS);
    bytes orders = turn->is_own ? (bytes){cluster->appended.data, cluster->appended.at}
                                : postgres_bytes(&cluster->page, row, TURN_ORDERS);
    turn->orders = wire_reader(orders.data, orders.size);
    if (turn->flags & TURN_SETTLES) {
        cluster->settled = cluster->turn;
        cluster->unsettled_bytes = 0;
    }
    return true;
}

bool cluster_journal_has_edits(cluster *cluster) {
    ON_EXIT(postgres_rows_free) postgres_rows found = {0};
    return POSTGRES_ASK(cluster->database, &found, "SELECT FROM knoll.journal WHERE flags & $1 <> 0 LIMIT 1",
                        {TURN_HAS_EDITS}) &&
           found.count > 0;
}
