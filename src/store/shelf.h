// The world's items as they are now: an index of them all, and a cache over the store.
// The store keeps every settled version of an item, and those are where replays and restores start.
#pragma once

#include "store/records.h"
#include "world/key_table.h"
#include "world/land.h"

enum {
    REGION_SIDE = 16, // columns
    REGION_BITS = 15, // of a region's number, for its x
};

typedef struct shelf_entry {
    item_key key;
    void *item;       // NULL while it is only in the store; objects are always here
    uint64_t version; // the latest in the store, or 0
    uint32_t next;    // 1 + the index of another entry in the same region, or 0
    bool is_dirty;
    bool needs_summary; // its column's coarse chunk is behind
} shelf_entry;

typedef struct shelf {
    records *records;
    shelf_entry *entries; // never removed
    uint32_t count;
    key_table indexes;      // key to 1 + index
    key_table region_heads; // likewise
    uint32_t *dirty;        // indexes
    uint32_t dirty_count;
    uint32_t cached_chunks;
} shelf;

int32_t region_at(int region_x, int region_z);
int32_t region_of(item_key key);

// For a key_table, which has no key 0.
static inline uint64_t region_key(int32_t region) {
    return (uint64_t)(region - REGION_OBJECTS) + 1;
}

bool shelf_open(shelf *shelf, records *records);
void shelf_free(shelf *shelf);

// As a land's, with the shelf as its user. Pointers last until shelf_evict.
const void *shelf_read(void *shelf, item_key key);
void *shelf_write(void *user, item_key key);

// The item as it was settled at `sequence`.
bool shelf_read_past(shelf *shelf, item_key key, uint64_t sequence, void *item);

// Visits the chunks in some columns, or every object. `visit` may read and write items that exist.
typedef void shelf_visitor(void *user, const shelf_entry *entry);
void shelf_each_chunk(const shelf *shelf, rect columns, shelf_visitor *visit, void *user);
void shelf_each_object(const shelf *shelf, shelf_visitor *visit, void *user);

// The keys of one kind, in increasing order. Free `*keys` with memory_free.
bool shelf_keys(const shelf *shelf, item_kind kind, item_key **keys, size_t *count);

// Brings coarse chunks up to date, and reports those that changed.
void shelf_summarise(shelf *shelf, void (*changed)(void *user, item_key key), void *user);

// Stores every dirty item as version `sequence`.
bool shelf_settle(shelf *shelf, uint64_t sequence);

// Drops clean chunks from memory.
void shelf_evict(shelf *shelf);
