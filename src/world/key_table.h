// A hash table from keys other than zero to pointers. All zeros is an empty one.
#pragma once

#include "base/job.h"

typedef struct key_slot {
    uint64_t key;
    void *value;
} key_slot;

typedef struct key_table {
    key_slot *slots;
    size_t capacity, count;
} key_table;

// NULL if the key is absent.
key_slot *key_table_find(const key_table *table, uint64_t key);
void *key_table_get(const key_table *table, uint64_t key);

// Adds the key with a NULL value unless it is there. The slot lasts until the next add or remove.
key_slot *key_table_add(job *job, key_table *table, uint64_t key);

// The key's value, which is first allocated as `size` zero bytes if there is none.
void *key_table_obtain(job *job, key_table *table, uint64_t key, size_t size);

// Returns the value that the key had.
void *key_table_remove(key_table *table, uint64_t key);

// Both leave an empty table. The second also gives each value to memory_free.
void key_table_free(key_table *table);
void key_table_free_all(key_table *table);

// The first slot in use after `slot`, which may be NULL. Keys must not come or go between calls.
key_slot *key_table_next(const key_table *table, key_slot *slot);

// For a `for`.
#define EACH_SLOT(slot, table) \
    key_slot *(slot) = NULL; \
    ((slot) = key_table_next(table, slot));
