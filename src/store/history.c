#include "store/history.h"

#include "base/memory.h"
#include "world/protocol.h"

#include <stdlib.h>

static void wire_deed(wire *wire, deed *deed) {
    wire_enum(wire, &deed->kind, DEED_KINDS);
    wire_u64(wire, &deed->sequence);
    wire_i64(wire, &deed->time_ms);
    wire_u64(wire, &deed->person);
    wire_u64(wire, &deed->stroke);
    wire_u64(wire, &deed->rewrote_from);
    if (deed->rewrote_from) {
        wire_area(wire, &deed->rebuilt);
    }
    if (deed->kind == DEED_EDIT) {
        wire_edit(wire, &deed->edit);
    } else if (deed->kind == DEED_RESTORE) {
        wire_u64(wire, &deed->restore.checkpoint);
        wire_area(wire, &deed->restore.nodes);
    } else if (deed->kind == DEED_REVERT) {
        wire_i64(wire, &deed->revert_since_ms);
    }
}

void history_begin(history *history, records *records) {
    *history = (struct history){.records = records, .encoded = wire_writer(records->job)};
}

void history_free(history *history) {
    for (EACH_SLOT(slot, &history->unsettled)) {
        wire_free(slot->value);
    }
    key_table_free_all(&history->unsettled);
    wire_free(&history->encoded);
}

static void add_to_region(history *history, int32_t region) {
    wire *log = key_table_obtain(history->records->job, &history->unsettled, region_key(region), sizeof *log);
    if (log) {
        log->job = history->records->job;
        wire_append(log, history->encoded.data, history->encoded.at);
    }
}

void history_add(history *history, deed *deed, rect columns, bool concerns_objects) {
    history->encoded.at = 0;
    wire_deed(&history->encoded, deed);
    for (rect piece = {0}; area_next_piece(columns, REGION_SIDE, &piece);) {
        add_to_region(history, region_at(piece.x / REGION_SIDE, piece.y / REGION_SIDE));
    }
    if (concerns_objects) {
        add_to_region(history, REGION_OBJECTS);
    }
}

static void epoch_layout(wire *wire, record_id, void *time_ms) {
    wire_i64(wire, time_ms);
}

bool history_settle(history *history, uint64_t sequence, int64_t time_ms) {
    store *store = history->records->store;
    for (EACH_SLOT(slot, &history->unsettled)) {
        int32_t region = (int32_t)(slot->key - region_key(0));
        store->put(store, (record_id){region, HISTORY_KEY, sequence}, slot->value);
    }
    history_free(history);
    return record_put(history->records, (record_id){REGION_BOOKS, BOOK_EPOCHS, sequence}, epoch_layout,
                      &time_ms);
}

static uint64_t find_epoch(history *history, uint64_t before, int64_t *time_ms) {
    record_id id = {REGION_BOOKS, BOOK_EPOCHS, before - 1};
    return record_find(history->records, &id, AT_OR_BEFORE, epoch_layout, time_ms) ? id.version : 0;
}

uint64_t history_last_epoch(history *history, int64_t *time_ms) {
    return find_epoch(history, LATEST_VERSION, time_ms);
}

uint64_t history_epoch_before(history *history, uint64_t sequence) {
    return find_epoch(history, sequence, &(int64_t){0});
}

uint64_t history_epoch_before_time(history *history, int64_t time_ms) {
    uint64_t epoch = LATEST_VERSION;
    int64_t settled_ms = 0;
    do {
        epoch = find_epoch(history, epoch, &settled_ms);
    } while (epoch && settled_ms >= time_ms);
    return epoch;
}

static void gather_region(history *history, int32_t region, uint64_t epoch, wire *into) {
    store *store = history->records->store;
    record_id id = {region, HISTORY_KEY, epoch + 1};
    while (store->find(store, &id, AT_OR_AFTER, into)) {
        id.version++;
    }
    const wire *unsettled = key_table_get(&history->unsettled, region_key(region));
    if (unsettled) {
        wire_append(into, unsettled->data, unsettled->at);
    }
}

static int by_sequence(const void *one, const void *other) {
    uint64_t a = ((const struct deed_place *)one)->sequence;
    uint64_t b = ((const struct deed_place *)other)->sequence;
    return (a > b) - (a < b);
}

// A deed on a border is in the log of each region that it touches.
static void merge_regions(deed_list *list) {
    qsort(list->places, list->count, sizeof *list->places, by_sequence);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (list->places[i].sequence != list->places[kept - 1].sequence) {
            list->places[kept++] = list->places[i];
        }
    }
    list->count = kept;
}

bool history_gather(history *history, uint64_t epoch, const rect *columns, deed_list *list) {
    job *job = history->records->job;
    *list = (deed_list){.encoded = wire_writer(job)};
    if (!columns) {
        gather_region(history, REGION_OBJECTS, epoch, &list->encoded);
    }
    for (rect piece = {0}; columns && area_next_piece(*columns, REGION_SIDE, &piece);) {
        gather_region(history, region_at(piece.x / REGION_SIDE, piece.y / REGION_SIDE), epoch,
                      &list->encoded);
    }

    wire reader = wire_reader(list->encoded.data, list->encoded.at);
    bool in_order = true;
    while (wire_has_more(&reader) && RESERVE(job, list->places, list->count + 1)) {
        size_t at = reader.at;
        deed deed;
        wire_deed(&reader, &deed);
        in_order &= list->count == 0 || list->places[list->count - 1].sequence < deed.sequence;
        list->places[list->count++] = (struct deed_place){deed.sequence, at};
    }
    if (!in_order) {
        merge_regions(list);
    }
    return reader.failed ? record_fail_damaged(history->records) : job_ok(job);
}

void deed_list_get(const deed_list *list, size_t index, deed *deed) {
    wire reader = wire_reader(list->encoded.data, list->encoded.at);
    reader.at = list->places[index].at;
    wire_deed(&reader, deed);
}

void deed_list_free(deed_list *list) {
    memory_free(list->encoded.data);
    memory_free(list->places);
    *list = (deed_list){0};
}
