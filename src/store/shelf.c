#include "store/shelf.h"

#include "base/memory.h"

#include <stdlib.h>

int32_t region_at(int region_x, int region_z) {
    return region_z << REGION_BITS | region_x;
}

int32_t region_of(item_key key) {
    rect column = key_column(key);
    return kind_is_object(key_kind(key)) ? REGION_OBJECTS
                                         : region_at(column.x / REGION_SIDE, column.y / REGION_SIDE);
}

static shelf_entry *find_entry(const shelf *shelf, item_key key) {
    uintptr_t place = (uintptr_t)key_table_get(&shelf->indexes, key);
    return place ? &shelf->entries[place - 1] : NULL;
}

static shelf_entry *add_entry(shelf *shelf, item_key key) {
    job *job = shelf->records->job;
    key_slot *head = key_table_add(job, &shelf->region_heads, region_key(region_of(key)));
    key_slot *index = key_table_add(job, &shelf->indexes, key);
    if (!head || !index || !RESERVE(job, shelf->entries, shelf->count + 1)) {
        return NULL;
    }
    shelf_entry *entry = &shelf->entries[shelf->count++];
    *entry = (shelf_entry){.key = key, .next = (uint32_t)(uintptr_t)head->value};
    head->value = index->value = (void *)(uintptr_t)shelf->count;
    return entry;
}

static void item_layout(wire *wire, record_id id, void *item) {
    wire_item(wire, key_kind(id.key), item);
}

bool shelf_read_past(shelf *shelf, item_key key, uint64_t sequence, void *item) {
    record_id id = {region_of(key), key, sequence};
    if (!record_find(shelf->records, &id, AT_OR_BEFORE, item_layout, item)) {
        item_copy(key_kind(key), item, NULL);
    }
    return job_ok(shelf->records->job);
}

static void *load(shelf *shelf, shelf_entry *entry) {
    item_kind kind = key_kind(entry->key);
    if (!entry->item && (entry->item = memory_alloc(shelf->records->job, 1, item_size(kind)))) {
        shelf->cached_chunks += kind < ITEM_COARSE;
        if (entry->version) {
            shelf_read_past(shelf, entry->key, entry->version, entry->item);
        }
    }
    return entry->item;
}

static bool index_record(void *user, record_id latest) {
    shelf *shelf = user;
    item_kind kind = key_kind(latest.key);
    if (latest.key == HISTORY_KEY) {
        return true;
    }
    if (kind < ITEM_HEIGHTS || kind >= ITEM_KINDS) {
        return record_fail_damaged(shelf->records);
    }
    shelf_entry *entry = add_entry(shelf, latest.key);
    if (!entry) {
        return false;
    }
    entry->version = latest.version;
    return !kind_is_object(kind) || load(shelf, entry);
}

bool shelf_open(shelf *shelf, records *records) {
    *shelf = (struct shelf){.records = records};
    return records->store->list(records->store, REGION_OBJECTS, INT32_MAX, index_record, shelf) &&
           job_ok(records->job);
}

void shelf_free(shelf *shelf) {
    for (uint32_t i = 0; i < shelf->count; i++) {
        memory_free(shelf->entries[i].item);
    }
    memory_free(shelf->entries);
    memory_free(shelf->dirty);
    key_table_free(&shelf->indexes);
    key_table_free(&shelf->region_heads);
}

const void *shelf_read(void *shelf, item_key key) {
    shelf_entry *entry = find_entry(shelf, key);
    return entry ? load(shelf, entry) : NULL;
}

void *shelf_write(void *user, item_key key) {
    shelf *shelf = user;
    shelf_entry *entry = find_entry(shelf, key);
    if (!entry && !(entry = add_entry(shelf, key))) {
        return NULL;
    }
    if (!entry->is_dirty) {
        if (!load(shelf, entry) || !RESERVE(shelf->records->job, shelf->dirty, shelf->dirty_count + 1)) {
            return NULL;
        }
        shelf->dirty[shelf->dirty_count++] = (uint32_t)(entry - shelf->entries);
        entry->is_dirty = true;
    }
    entry->needs_summary = key_kind(key) <= ITEM_PLANTS;
    return entry->item;
}

static void each_in_region(const shelf *shelf, int32_t region, const rect *columns, shelf_visitor *visit,
                           void *user) {
    uintptr_t place = (uintptr_t)key_table_get(&shelf->region_heads, region_key(region));
    for (; place; place = shelf->entries[place - 1].next) {
        const shelf_entry *entry = &shelf->entries[place - 1];
        if (!columns || areas_meet(*columns, key_column(entry->key))) {
            visit(user, entry);
        }
    }
}

void shelf_each_chunk(const shelf *shelf, rect columns, shelf_visitor *visit, void *user) {
    rect regions =
        area_overlap(area_in_squares(columns, REGION_SIDE), (rect){0, 0, 1 << REGION_BITS, 1 << REGION_BITS});
    for (int z = regions.y; z < regions.y + regions.height; z++) {
        for (int x = regions.x; x < regions.x + regions.width; x++) {
            each_in_region(shelf, region_at(x, z), &columns, visit, user);
        }
    }
}

void shelf_each_object(const shelf *shelf, shelf_visitor *visit, void *user) {
    each_in_region(shelf, REGION_OBJECTS, NULL, visit, user);
}

static int by_key(const void *one, const void *other) {
    item_key a = *(const item_key *)one;
    item_key b = *(const item_key *)other;
    return (a > b) - (a < b);
}

bool shelf_keys(const shelf *shelf, item_kind kind, item_key **keys, size_t *count) {
    *count = 0;
    *keys = ALLOC(shelf->records->job, item_key, shelf->count);
    if (!*keys) {
        return false;
    }
    for (uint32_t i = 0; i < shelf->count; i++) {
        if (key_kind(shelf->entries[i].key) == kind) {
            (*keys)[(*count)++] = shelf->entries[i].key;
        }
    }
    qsort(*keys, *count, sizeof **keys, by_key);
    return true;
}

void shelf_summarise(shelf *shelf, void (*changed)(void *user, item_key key), void *user) {
    for (uint32_t i = 0; i < shelf->dirty_count; i++) {
        shelf_entry *entry = &shelf->entries[shelf->dirty[i]];
        if (!entry->needs_summary) {
            continue;
        }
        entry->needs_summary = false;
        chunk_place place = key_place(entry->key);
        item_key key = chunk_key(ITEM_COARSE, place);
        coarse_chunk coarse = coarse_chunk_of(shelf_read(shelf, chunk_key(ITEM_HEIGHTS, place)),
                                              shelf_read(shelf, chunk_key(ITEM_PAINT, place)),
                                              shelf_read(shelf, chunk_key(ITEM_PLANTS, place)));
        coarse_chunk *kept =
            items_equal(ITEM_COARSE, &coarse, shelf_read(shelf, key)) ? NULL : shelf_write(shelf, key);
        if (kept) {
            *kept = coarse;
            changed(user, key);
        }
    }
}

bool shelf_settle(shelf *shelf, uint64_t sequence) {
    for (uint32_t i = 0; i < shelf->dirty_count; i++) {
        shelf_entry *entry = &shelf->entries[shelf->dirty[i]];
        if (!record_put(shelf->records, (record_id){region_of(entry->key), entry->key, sequence}, item_layout,
                        entry->item)) {
            return false;
        }
        entry->version = sequence;
        entry->is_dirty = false;
    }
    shelf->dirty_count = 0;
    return true;
}

void shelf_evict(shelf *shelf) {
    for (shelf_entry *entry = shelf->entries; entry && entry < shelf->entries + shelf->count; entry++) {
        item_kind kind = key_kind(entry->key);
        if (entry->item && !entry->is_dirty && !kind_is_object(kind)) {
            memory_free(entry->item);
            entry->item = NULL;
            shelf->cached_chunks -= kind < ITEM_COARSE;
        }
    }
}
