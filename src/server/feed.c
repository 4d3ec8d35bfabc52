// Who is told what: edits and items under each watch, and coarse chunks of the rest.
#include "base/memory.h"
#include "server/room_parts.h"

#include <string.h>

enum {
    FAR_EVERY_MS = 500,
    // Coarse chunks a turn: for the whole room, and the bounds on each session's share.
    ALL_FAR_CHUNKS = 20000,
    LEAST_FAR_CHUNKS = 32,
    MOST_FAR_CHUNKS = 2000,
    OWED_BYTES_A_FRAME = 1 << 20,
    ENTRIES_A_WORK_UNIT = 64,
    WORK_AN_OWED_ITEM = 8,
};

static void write_item(room *room, wire *to, item_key key) {
    void *item = (void *)land_item(&room->ledger->land, key);
    if (item) {
        wire_put_tag(to, SERVER_ITEM);
        wire_key(to, &key);
        wire_item(to, key_kind(key), item);
    }
}

static void set_watch(session *session, watch watch) {
    session->watch = watch;
    session->room->watch_bounds[session->index] = area_around_both(watch.columns[0], watch.columns[1]);
}

// ---- Items that a session is owed. They are sent as they are when their turn comes, so that edits which
// the client has meanwhile applied to a chunk it lacked do no harm.

static void owe(session *session, item_key key) {
    job *job = session->room->job;
    if (!key_table_find(&session->owed_set, key) && RESERVE(job, session->owed, session->owed_count + 1) &&
        key_table_add(job, &session->owed_set, key)) {
        session->owed[session->owed_count++] = key;
        session->room->ledger->work += WORK_AN_OWED_ITEM;
    }
}

static void forget_owed(session *session) {
    key_table_free(&session->owed_set);
    memory_free(session->owed);
    session->owed = NULL;
    session->owed_count = session->owed_sent = 0;
}

void feed_forget(session *session) {
    forget_owed(session);
    set_watch(session, (watch){0});
}

void feed_owed(session *session) {
    room *room = session->room;
    const land *land = &room->ledger->land;
    while (session->owed_sent < session->owed_count && session->outbox.at < OWED_BYTES_A_FRAME &&
           job_ok(room->job)) {
        item_key key = session->owed[session->owed_sent++];
        key_table_remove(&session->owed_set, key);
        if (watch_keeps(&session->watch, &land->grid, key,
                        key_kind(key) == ITEM_PROP ? land_item(land, key) : NULL)) {
            write_item(room, &session->outbox, key);
            ledger_tidy(room->ledger);
        }
    }
    if (session->owed_sent < session->owed_count) {
        return;
    }
    forget_owed(session);
    if (session->owes_synced) {
        wire_put_tag(&session->outbox, SERVER_SYNCED);
        session->owes_synced = false;
    }
}

// ---- Changes

void feed_finish_run(room *room) {
    const rect *columns = room->run_columns;
    rect bounds = area_around_both(columns[0], columns[1]);
    for (size_t i = 0, count = room->run.at ? room->session_count : 0; i < count; i++) {
        session *session = areas_meet(room->watch_bounds[i], bounds) ? room->sessions[i] : NULL;
        if (session &&
            (watch_meets(&session->watch, columns[0]) || watch_meets(&session->watch, columns[1]))) {
            wire_append(&session->outbox, room->run.data, room->run.at);
        }
    }
    room->run.at = 0;
}

// Where to write a message for those who watch either area.
static wire *run_for(room *room, rect columns, rect more_columns) {
    rect both[] = {columns, more_columns};
    if (memcmp(both, room->run_columns, sizeof both) != 0) {
        feed_finish_run(room);
        memcpy(room->run_columns, both, sizeof both);
    }
    return &room->run;
}

static void ground_edited(void *user, edit *edit, rect columns) {
    room *room = user;
    wire *run = run_for(room, columns, columns);
    wire_put_tag(run, SERVER_EDIT);
    wire_surveyed_edit(run, edit);
    due_by(&room->far_at_ms, room->now_ms + FAR_EVERY_MS);
}

static void far_changed(room *room, item_key key) {
    key_slot *place = key_table_add(room->job, &room->far_places, key);
    if (place && !place->value && RESERVE(room->job, room->far, room->far_count + 1)) {
        place->value = (void *)++room->far_count;
    }
    if (place && place->value) {
        room->far[(size_t)place->value - 1] = (far_column){key, ++room->far_changes};
    }
}

static rect prop_column(const room *room, const prop *prop) {
    return prop && prop->model[0] ? land_column_at(&room->ledger->land.grid, prop->pose.at) : (rect){0};
}

static void prop_changed(room *room, item_key key, const prop *before) {
    rect from = prop_column(room, before);
    rect to = prop_column(room, land_item(&room->ledger->land, key));
    write_item(room, run_for(room, from, to), key);
}

static void item_changed(void *user, item_key key, const void *before) {
    room *room = user;
    if (key_kind(key) == ITEM_PROP) {
        prop_changed(room, key, before);
        return;
    }
    due_by(&room->far_at_ms, room->now_ms + FAR_EVERY_MS);
    if (key_kind(key) == ITEM_COARSE) {
        far_changed(room, key);
        return;
    }
    for (size_t i = 0; i < room->session_count; i++) {
        session *session = room->sessions[i];
        if (session->has_watched && !session->is_over &&
            watch_keeps(&session->watch, &room->ledger->land.grid, key, NULL)) {
            owe(session, key);
        }
    }
}

void feed_attach(room *room) {
    const shelf *shelf = &room->ledger->shelf;
    ledger_summarise(room->ledger);
    for (uint32_t i = 0; i < shelf->count; i++) {
        if (key_kind(shelf->entries[i].key) == ITEM_COARSE) {
            far_changed(room, shelf->entries[i].key);
        }
    }
    room->ledger->observer = (ledger_observer){ground_edited, item_changed, relay_carried_out, room};
}

void feed_free(room *room) {
    key_table_free(&room->far_places);
    memory_free(room->far);
    room->far = NULL;
    room->far_count = 0;
}

// ---- Far ground

// True once the session has every change.
static bool sweep_far(session *session, size_t budget) {
    room *room = session->room;
    if (session->far_at == 0) {
        session->far_sweeping = room->far_changes;
    }
    for (; session->far_at < room->far_count && budget > 0; session->far_at++) {
        const far_column *column = &room->far[session->far_at];
        if (column->change > session->far_swept) {
            write_item(room, &session->outbox, column->key);
            budget--;
        }
    }
    if (session->far_at == room->far_count) {
        session->far_at = 0;
        session->far_swept = session->far_sweeping;
    }
    return session->far_swept == room->far_changes;
}

void feed_far(room *room) {
    ledger_summarise(room->ledger);
    room->far_at_ms = NEVER;
    size_t budget = CLAMP(ALL_FAR_CHUNKS / MAX(room->session_count, 1), LEAST_FAR_CHUNKS, MOST_FAR_CHUNKS);
    for (size_t i = 0; i < room->session_count; i++) {
        session *session = room->sessions[i];
        if (session->watch.wants_far && session->far_swept < room->far_changes &&
            (session->outbox.at >= OWED_BYTES_A_FRAME || !sweep_far(session, budget))) {
            room->far_at_ms = room->now_ms + FAR_EVERY_MS;
        }
    }
}

// ---- Watching

typedef struct watch_change {
    session *session;
    watch before;
    size_t entries_seen;
} watch_change;

static void owe_if_new(void *user, const shelf_entry *entry) {
    watch_change *change = user;
    session *session = change->session;
    const land_grid *grid = &session->room->ledger->land.grid;
    change->entries_seen++;
    if (key_kind(entry->key) != ITEM_COARSE && watch_keeps(&session->watch, grid, entry->key, entry->item) &&
        !(session->has_watched && watch_keeps(&change->before, grid, entry->key, entry->item))) {
        owe(session, entry->key);
    }
}

void feed_watch(session *session, watch watch) {
    room *room = session->room;
    const shelf *shelf = &room->ledger->shelf;
    watch_change change = {session, session->watch, room->session_count + room->guests.count};
    set_watch(session, watch);
    wire_put_tag(&session->outbox, SERVER_WATCHING);
    wire_watch(&session->outbox, &watch);

    shelf_each_object(shelf, owe_if_new, &change);
    for (int i = 0; i < WATCH_AREAS; i++) {
        shelf_each_chunk(shelf, watch.columns[i], owe_if_new, &change);
    }
    visitors_introduce(session, &change.before);
    if (watch.wants_far && !change.before.wants_far) {
        session->far_swept = session->far_at = 0;
        due_by(&room->far_at_ms, room->now_ms);
    }
    session->has_watched = session->owes_synced = true;
    room->ledger->work += change.entries_seen / ENTRIES_A_WORK_UNIT;
}

static void owe_if_heights(void *session, const shelf_entry *entry) {
    if (key_kind(entry->key) == ITEM_HEIGHTS) {
        owe(session, entry->key);
    }
}

void feed_heights_again(session *session, rect columns) {
    for (int i = 0; i < WATCH_AREAS; i++) {
        shelf_each_chunk(&session->room->ledger->shelf, area_overlap(columns, session->watch.columns[i]),
                         owe_if_heights, session);
    }
}
