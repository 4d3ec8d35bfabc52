// A cluster as a store: what is unstored, over the database's records as of the base.
#include "store/cluster_parts.h"
#include "store/shelf.h"

enum { BATCH_BYTES = 4 << 20, BATCH_RECORDS = 4096 };

// The four regions round a corner have four leases in a row, and so as many owners as there can be.
static int lease_of(int32_t region) {
    return region < 0 ? BOOKS_LEASE : (region % (1 << REGION_BITS) + 2 * (region >> REGION_BITS)) % LEASES;
}

// ---- Writing

enum { REGIONS, KEYS, VERSIONS, TURNS, BLOBS, NUMBERS, EPOCHS, ARRAYS };

typedef struct batch {
    cluster *cluster;
    uint64_t leases;
    wire arrays[ARRAYS];
} batch;

static batch batch_begin(cluster *cluster, uint64_t leases) {
    batch batch = {cluster, leases};
    for (int i = 0; i < ARRAYS; i++) {
        batch.arrays[i] = wire_writer(cluster->job);
    }
    for (int i = 0; i < LEASES; i++) {
        if (leases >> i & 1) {
            postgres_add_number(&batch.arrays[NUMBERS], i);
            postgres_add_number(&batch.arrays[EPOCHS], cluster->leases[i].epoch);
        }
    }
    return batch;
}

static void batch_free(batch *batch) {
    for (int i = 0; i < ARRAYS; i++) {
        wire_free(&batch->arrays[i]);
    }
}

// `up_to` is 0 while there is more to come.
static bool send_batch(batch *batch, uint64_t up_to) {
    postgres_value values[ARRAYS + 1] = {[ARRAYS] = {up_to}};
    for (int i = 0; i < ARRAYS; i++) {
        values[i].bytes = &batch->arrays[i];
    }
    postgres *database = batch->cluster->database;
    ON_EXIT(postgres_rows_free) postgres_rows held = {0};
    bool is_stored =
        batch->cluster->has_world
            ? postgres_ask(database, NULL, "SELECT knoll.put($1, $2, $3, $4, $5)", values, BLOBS + 1)
            : postgres_ask(database, &held, "SELECT knoll.store($6, $7, $8, $1, $2, $3, $4, $5)", values,
                           COUNT_OF(values)) &&
                  postgres_number(&held, 0, 0);
    for (int i = 0; i <= BLOBS; i++) {
        batch->arrays[i].at = 0;
    }
    return is_stored && cluster_stay_alive(batch->cluster);
}

static bool add_record(void *user, const unstored_record *record) {
    batch *batch = user;
    postgres_add_number(&batch->arrays[REGIONS], (uint64_t)record->id.region);
    postgres_add_number(&batch->arrays[KEYS], record->id.key);
    postgres_add_number(&batch->arrays[VERSIONS], record->id.version);
    postgres_add_number(&batch->arrays[TURNS], record->turn);
    postgres_add_bytes(&batch->arrays[BLOBS], record->contents, record->size);
    return batch->arrays[BLOBS].at < BATCH_BYTES || send_batch(batch, 0);
}

static bool add_if_due(void *user, const unstored_record *record) {
    const batch *batch = user;
    int lease = lease_of(record->id.region);
    bool is_due = batch->leases >> lease & 1 && record->turn > batch->cluster->leases[lease].stored &&
                  record->turn <= batch->cluster->settled;
    return !is_due || add_record(user, record);
}

bool cluster_store_regions(cluster *cluster, uint64_t leases) {
    ON_EXIT(batch_free) batch batch = batch_begin(cluster, leases);
    return unstored_each(&cluster->unstored, add_if_due, &batch) && send_batch(&batch, cluster->settled);
}

// A commit gives up the world. If a node has taken a turn since, what we hold is no longer all of it.
static bool have_world(cluster *cluster) {
    uint64_t last_turn = 0;
    return cluster->has_world ||
           (cluster->is_past_end && cluster_take_world(cluster, &last_turn) &&
            last_turn + 1 == cluster->turn) ||
           job_fail(cluster->job, KNOLL_ERROR_OUTPUT, "%s: another node changed it meanwhile; try again",
                    cluster->store.name);
}

static bool store_everything(cluster *cluster) {
    ON_EXIT(batch_free) batch batch = batch_begin(cluster, 0);
    if (!have_world(cluster) || !unstored_each(&cluster->unstored, add_record, &batch) ||
        !send_batch(&batch, 0)) {
        return false;
    }
    cluster->base = cluster->turn;
    return unstored_drop(cluster->job, &cluster->unstored, LATEST_VERSION);
}

static bool put(store *store, record_id id, const wire *contents) {
    cluster *cluster = store->cluster;
    cluster->unsettled_bytes += cluster->turn > cluster->settled ? contents->at : 0;
    bool is_full = cluster->unstored.bytes >= BATCH_BYTES || cluster->unstored.count >= BATCH_RECORDS;
    return (!is_full || !cluster->is_past_end || store_everything(cluster)) &&
           unstored_put(cluster->job, &cluster->unstored, id, cluster->turn, contents);
}

// Only a ledger's own journal is erased, and a cluster has none.
static bool erase(store *store, int32_t, uint64_t) {
    return job_ok(store->cluster->job);
}

static bool commit(store *store) {
    cluster *cluster = store->cluster;
    bool is_done = store_everything(cluster) &&
                   POSTGRES_ASK(cluster->database, NULL, "SELECT knoll.start_from($1)", {cluster->turn}) &&
                   postgres_run(cluster->database, NULL, "COMMIT");
    cluster->has_world = false;
    cluster->turn++;
    return is_done;
}

// ---- Reading

#define FIND(comparison, direction) \
    "SELECT version, contents FROM knoll.records WHERE region = $1 AND key = $2 AND version " comparison \
    " $3 " \
    "AND turn <= (SELECT knoll.readable($4)) ORDER BY version " direction ", turn DESC LIMIT 1"

static bool find(store *store, record_id *id, record_search search, wire *contents) {
    cluster *cluster = store->cluster;
    const record_id *listed = &cluster->listed;
    if (id->region < 0 && id->region == listed->region && id->key == listed->key &&
        id->version == listed->version) {
        wire_append(contents, cluster->listed_contents.data, cluster->listed_contents.size);
        return job_ok(cluster->job);
    }
    const unstored_record *recent = unstored_find(&cluster->unstored, *id, search);
    ON_EXIT(postgres_rows_free) postgres_rows stored = {0};
    if (cluster_stay_alive(cluster) && !(recent && recent->id.version == id->version)) {
        POSTGRES_ASK(cluster->database, &stored,
                     search == AT_OR_BEFORE ? FIND("<=", "DESC") : FIND(">=", "ASC"), {(uint64_t)id->region},
                     {id->key}, {id->version}, {cluster->base});
    }
    if (stored.count &&
        (!recent || version_is_nearer(search, postgres_number(&stored, 0, 0), recent->id.version))) {
        bytes found = postgres_bytes(&stored, 0, 1);
        id->version = postgres_number(&stored, 0, 0);
        wire_append(contents, found.data, found.size);
    } else if (recent) {
        id->version = recent->id.version;
        wire_append(contents, recent->contents, recent->size);
    }
    return (stored.count || recent) && job_ok(cluster->job);
}

typedef struct listing {
    const cluster *cluster;
    int32_t first_region, last_region;
    record_visitor *visit;
    void *user;
} listing;

static const unstored_record *latest_unstored(const cluster *cluster, record_id id) {
    id.version = LATEST_VERSION;
    return unstored_find(&cluster->unstored, id, AT_OR_BEFORE);
}

static bool list_if_latest(void *user, const unstored_record *record) {
    const listing *listing = user;
    return record->id.region < listing->first_region || record->id.region > listing->last_region ||
           record != latest_unstored(listing->cluster, record->id) ||
           listing->visit(listing->user, record->id);
}

// Each step of this walks the index to the next key, however many versions lie between.
static const char list_page[] =
    "WITH RECURSIVE latest AS ("
    " SELECT $1::int8 AS region, $2::int8 AS key, -1::int8 AS version, NULL::bytea UNION ALL"
    " SELECT next.* FROM latest, LATERAL ("
    "  SELECT region, key, version, CASE WHEN region < 0 THEN contents END FROM knoll.records"
    "  WHERE (region, key) < (latest.region, latest.key) AND region >= $3"
    "  AND turn <= (SELECT knoll.readable($4)) ORDER BY region DESC, key DESC, version DESC LIMIT 1) next)"
    "SELECT * FROM latest OFFSET 1 LIMIT 4096";

static bool list(store *store, int32_t first_region, int32_t last_region, record_visitor *visit, void *user) {
    cluster *cluster = store->cluster;
    ON_EXIT(postgres_rows_free) postgres_rows page = {0};
    postgres_value region = {(uint64_t)last_region + 1};
    postgres_value key = {(uint64_t)INT64_MIN};
    while (cluster_stay_alive(cluster) &&
           POSTGRES_ASK(cluster->database, &page, list_page, region, key, {(uint64_t)first_region},
                        {cluster->base}) &&
           page.count > 0) {
        for (int row = 0; row < page.count; row++) {
            region.number = postgres_number(&page, row, 0);
            key.number = postgres_number(&page, row, 1);
            record_id id = {(int32_t)region.number, key.number, postgres_number(&page, row, 2)};
            cluster->listed = id;
            cluster->listed_contents = postgres_bytes(&page, row, 3);
            bool goes_on = latest_unstored(cluster, id) || visit(user, id);
            cluster->listed = (record_id){0};
            if (!goes_on) {
                return false;
            }
        }
    }
    return job_ok(cluster->job) && unstored_each(&cluster->unstored, list_if_latest,
                                                 &(listing){cluster, first_region, last_region, visit, user});
}

// ---- Copying

typedef struct copying {
    const cluster *cluster;
    store *to;
} copying;

static bool copy_unless_replaced(void *user, const unstored_record *record) {
    const copying *copying = user;
    wire contents = {.data = (uint8_t *)record->contents, .at = record->size};
    return record != unstored_find(&copying->cluster->unstored, record->id, AT_OR_BEFORE) ||
           copying->to->put(copying->to, record->id, &contents);
}

// A record's later turns come after its earlier ones, and so replace them.
bool cluster_copy_records(cluster *cluster, store *to) {
    enum { REGION, KEY, VERSION, TURN, CONTENTS };
    postgres_value last[] = {{(uint64_t)INT64_MIN}, {0}, {0}, {0}, {cluster->base}};
    ON_EXIT(postgres_rows_free) postgres_rows page = {0};
    while (postgres_ask(cluster->database, &page,
                        "SELECT * FROM knoll.records WHERE (region, key, version, turn) > ($1, $2, $3, $4) "
                        "AND turn <= $5 ORDER BY region, key, version, turn LIMIT 512",
                        last, COUNT_OF(last)) &&
           page.count > 0) {
        for (int row = 0; row < page.count; row++) {
            for (int column = REGION; column <= TURN; column++) {
                last[column].number = postgres_number(&page, row, column);
            }
            bytes contents = postgres_bytes(&page, row, CONTENTS);
            to->put(to, (record_id){(int32_t)last[REGION].number, last[KEY].number, last[VERSION].number},
                    &(wire){.data = contents.data, .at = contents.size});
        }
    }
    return job_ok(cluster->job) &&
           unstored_each(&cluster->unstored, copy_unless_replaced, &(copying){cluster, to});
}

// Each ledger begins a new use, so there is nothing to roll back. Nor is there a cache to give up.
static void do_nothing(store *) {
}

static void close_store(store *store) {
    cluster_close(store->cluster);
}

const store cluster_store = {put, erase, commit, do_nothing, find, list, do_nothing, close_store};
