// Records that are not yet in the database for good, each with the turn that put it.
#pragma once

#include "store/store.h"
#include "world/key_table.h"

typedef struct unstored_record {
    struct unstored_record *earlier; // in its chain
    record_id id;
    uint64_t turn;
    size_t size;
    uint8_t contents[];
} unstored_record;

// All zeros is an empty one.
typedef struct unstored {
    key_table chains; // a hash of region and key to the last record that was put
    uint64_t count, bytes;
} unstored;

// Turns must not go back. Within one, a record replaces another of its id.
bool unstored_put(job *job, unstored *unstored, record_id id, uint64_t turn, const wire *contents);

// As a store's, with the last that was put. NULL if there is none.
const unstored_record *unstored_find(const unstored *unstored, record_id id, record_search search);

// In no order, until `visit` is false.
bool unstored_each(const unstored *unstored, bool (*visit)(void *user, const unstored_record *record),
                   void *user);

// Drops those of this turn and before. LATEST_VERSION leaves it empty, and cannot fail.
bool unstored_drop(job *job, unstored *unstored, uint64_t turn);
