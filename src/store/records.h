// Records as structs: each goes through its wire function on the way to and from the store.
#pragma once

#include "store/store.h"

// Keys in REGION_BOOKS, and in the comments what their versions are. The values are stored.
enum {
    BOOK_HEADER = 1,  // 0
    BOOK_JOURNAL,     // commits since the last settling, from 1
    BOOK_EPOCHS,      // the sequence number of each settling
    BOOK_CHECKPOINTS, // from 1
    BOOK_LINKS,       // from 1
};

// In every other region that has items. No item has this key.
enum { HISTORY_KEY = 1 };

typedef struct records {
    job *job;
    store *store;
    wire scratch;
} records;

// `id` is the record's, for layouts that depend on the key.
typedef void record_layout(wire *wire, record_id id, void *value);

bool record_put(records *records, record_id id, record_layout *layout, void *value);

// Sets id->version. False if there is no such record, or on failure.
bool record_find(records *records, record_id *id, record_search search, record_layout *layout, void *value);

// Always false.
bool record_fail_damaged(records *records);
