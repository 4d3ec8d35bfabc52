#include "world/key_table.h"

#include "base/memory.h"

enum { FIRST_CAPACITY = 16 };

// The capacity takes part so that filling one table in the order of another does not form clusters.
static size_t home_of(const key_table *table, uint64_t key) {
    uint64_t mixed = (key + table->capacity) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93U;
    return (size_t)(mixed >> 32) & (table->capacity - 1);
}

// The key's slot, or the empty one where it would go.
static key_slot *probe(const key_table *table, uint64_t key) {
    size_t at = home_of(table, key);
    while (table->slots[at].key && table->slots[at].key != key) {
        at = (at + 1) & (table->capacity - 1);
    }
    return &table->slots[at];
}

key_slot *key_table_find(const key_table *table, uint64_t key) {
    key_slot *slot = table->count ? probe(table, key) : NULL;
    return slot && slot->key ? slot : NULL;
}

void *key_table_get(const key_table *table, uint64_t key) {
    const key_slot *slot = key_table_find(table, key);
    return slot ? slot->value : NULL;
}

static bool grow(job *job, key_table *table) {
    key_table grown = {.capacity = MAX(table->capacity * 2, FIRST_CAPACITY), .count = table->count};
    grown.slots = ALLOC(job, key_slot, grown.capacity);
    if (!grown.slots) {
        return false;
    }
    for (EACH_SLOT(slot, table)) {
        *probe(&grown, slot->key) = *slot;
    }
    memory_free(table->slots);
    *table = grown;
    return true;
}

key_slot *key_table_add(job *job, key_table *table, uint64_t key) {
    key_slot *slot = key_table_find(table, key);
    if (!slot && (table->count < table->capacity / 2 || grow(job, table))) {
        slot = probe(table, key);
        slot->key = key;
        table->count++;
    }
    return slot;
}

void *key_table_obtain(job *job, key_table *table, uint64_t key, size_t size) {
    void *value = key_table_get(table, key);
    if (value) {
        return value;
    }
    value = memory_alloc(job, 1, size);
    key_slot *slot = value ? key_table_add(job, table, key) : NULL;
    if (!slot) {
        memory_free(value);
        return NULL;
    }
    return slot->value = value;
}

void *key_table_remove(key_table *table, uint64_t key) {
    key_slot *slot = key_table_find(table, key);
    if (!slot) {
        return NULL;
    }
    void *value = slot->value;
    *slot = (key_slot){0};
    table->count--;
    // The rest of the cluster is placed again, so that no probe stops early at the gap.
    size_t mask = table->capacity - 1;
    for (size_t at = (size_t)(slot - table->slots + 1) & mask; table->slots[at].key; at = (at + 1) & mask) {
        key_slot moved = table->slots[at];
        table->slots[at] = (key_slot){0};
        *probe(table, moved.key) = moved;
    }
    return value;
}

void key_table_free(key_table *table) {
    memory_free(table->slots);
    *table = (key_table){0};
}

void key_table_free_all(key_table *table) {
    for (EACH_SLOT(slot, table)) {
        memory_free(slot->value);
    }
    key_table_free(table);
}

key_slot *key_table_next(const key_table *table, key_slot *slot) {
    for (size_t at = slot ? (size_t)(slot - table->slots) + 1 : 0; at < table->capacity; at++) {
        if (table->slots[at].key) {
            return &table->slots[at];
        }
    }
    return NULL;
}
