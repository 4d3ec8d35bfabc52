// Where edits are kept: versioned records, partitioned by region. This is all that a ledger of its own needs.
// A store reports failures to the job that it was opened with.
#pragma once

#include "world/wire.h"

// Regions from 0 up are squares of ground.
enum { REGION_OBJECTS = -1, REGION_BOOKS = -2, REGION_PEERS = -3, REGION_PEOPLE = -4 };

#define LATEST_VERSION ((uint64_t)INT64_MAX)

typedef struct record_id {
    int32_t region;
    uint64_t key;
    uint64_t version;
} record_id;

typedef enum record_search { AT_OR_BEFORE, AT_OR_AFTER } record_search;

// Whether a search comes to the one version before the other.
static inline bool version_is_nearer(record_search search, uint64_t one, uint64_t other) {
    return search == AT_OR_BEFORE ? one > other : one < other;
}

typedef bool record_visitor(void *user, record_id latest);

typedef struct store store;
typedef struct cluster cluster;

struct store {
    // Changes gather in one transaction, which reads see. Once commit returns true they survive a power cut.
    bool (*put)(store *store, record_id id, const wire *contents);
    bool (*erase)(store *store, int32_t region, uint64_t key); // every version
    bool (*commit)(store *store);
    void (*roll_back)(store *store);

    // Appends the nearest version to `contents`, and sets id->version. False if there is none, or on failure.
    bool (*find)(store *store, record_id *id, record_search search, wire *contents);

    // Visits each key of some regions once. The visitor may not call `list`.
    bool (*list)(store *store, int32_t first_region, int32_t last_region, record_visitor *visit, void *user);

    void (*rest)(store *store); // gives back memory
    void (*close)(store *store);

    const char *name; // for messages
    cluster *cluster; // NULL unless nodes can share it
};

typedef struct sqlite_desc {
    const char *file;
    bool read_only;  // such a store shows one moment, whatever is written meanwhile
    const char *vfs; // NULL but in tests
} sqlite_desc;

store *sqlite_store_open(job *job, const sqlite_desc *desc);

// Writes one moment of `file`, which may be in use, to a new file.
bool sqlite_store_copy(job *job, const char *file, const char *copy);
