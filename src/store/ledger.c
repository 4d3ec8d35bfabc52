#include "store/ledger.h"

#include "base/memory.h"
#include "store/checkpoints.h"
#include "store/orders.h"
#include "store/replay.h"

#include <sodium.h>
#include <string.h>

enum {
    // Settling waits until it costs little beside the edits since the last. Undo and recovery replay
    // at most that much more than they must.
    SETTLE_AFTER_WORK = 16384,
    SETTLE_WORK_AN_ITEM = 256,
    MAX_UNSETTLED_WORK = 1 << 20,
    MAX_DIRTY_ITEMS = 4096,
    MAX_CLEAN_CHUNKS = 4096,
    MAX_CACHED_PEERS = 8192,
    NODE_ROOM = 4, // times as many chunks, since a node has every node's people at work
    CHECKPOINT_EVERY_MS = 10 * 60 * 1000,
};

static void header_layout(wire *wire, record_id, void *value) {
    ledger_header *header = value;
    wire_bytes(wire, header->key, sizeof header->key);
    wire_bytes(wire, &header->base_hash, sizeof header->base_hash);
    wire_int(wire, &header->cell_mm, FINEST_CELL_MM, COARSEST_CELL_MM);
    wire_u64(wire, &header->rebased_at);
    wire_layer_names(wire, &header->layers);
}

static bool find_header(records *records, ledger_header *header) {
    return record_find(records, &(record_id){REGION_BOOKS, BOOK_HEADER}, AT_OR_BEFORE, header_layout, header);
}

bool ledger_save_header(ledger *ledger) {
    return record_put(&ledger->records, (record_id){REGION_BOOKS, BOOK_HEADER}, header_layout,
                      &ledger->header);
}

static bool holds_edits(records *records) {
    store *store = records->store;
    return store->find(store, &(record_id){REGION_BOOKS, BOOK_EPOCHS, 1}, AT_OR_AFTER, &records->scratch) ||
           (store->cluster ? cluster_journal_has_edits(store->cluster)
                           : store->find(store, &(record_id){REGION_BOOKS, BOOK_JOURNAL, 1}, AT_OR_AFTER,
                                         &records->scratch));
}

bool ledger_is_edited(job *job, store *store, digest *base_hash) {
    records records = {job, store, wire_writer(job)};
    ledger_header header;
    bool is_edited = find_header(&records, &header) && holds_edits(&records);
    if (is_edited) {
        *base_hash = header.base_hash;
    }
    wire_free(&records.scratch);
    return is_edited;
}

// ---- Applying

uint64_t edit_work(const land_grid *grid, const edit *edit) {
    enum { NODES_A_UNIT = 256, LEVELLING_COST = 4, BORING_COST = 4 };
    rect reach = edit_reach(grid, edit);
    uint64_t nodes = area_is_empty(reach) ? 0 : (uint64_t)reach.width * (uint64_t)reach.height;
    if (edit->kind == EDIT_DIG || edit->kind == EDIT_FILL) {
        nodes *= BORING_COST * (uint64_t)(2 * edit->bore.radius_mm / grid->cell_mm + CAVE_SIDE);
    } else if (edit->kind != EDIT_RAISE && edit->kind != EDIT_ROAD) {
        nodes *= LEVELLING_COST;
    }
    return 1 + nodes / NODES_A_UNIT;
}

static bool exists(item_key key, const void *object) {
    return !items_equal(key_kind(key), object, NULL);
}

static void object_changed(ledger *ledger, item_key key, const void *before) {
    ledger->object_counts[key_kind(key)] += exists(key, land_item(&ledger->land, key)) - exists(key, before);
    if (ledger->observer.item_changed) {
        ledger->observer.item_changed(ledger->observer.user, key, before);
    }
}

static void chunk_changed(void *user, item_key key) {
    const ledger *ledger = user;
    if (ledger->observer.item_changed) {
        ledger->observer.item_changed(ledger->observer.user, key, NULL);
    }
}

void ledger_install(ledger *ledger, item_key key, const void *item) {
    item_kind kind = key_kind(key);
    any_item before;
    void *kept = shelf_write(&ledger->shelf, key);
    if (!kept) {
        return;
    }
    item_copy(kind, &before, kept);
    item_copy(kind, kept, item);
    if (kind_is_object(kind)) {
        object_changed(ledger, key, &before);
    } else {
        chunk_changed(ledger, key);
    }
}

static refusal check_room_for(ledger *ledger, const edit *edit) {
    item_key key = edit_object(edit);
    bool is_full = edit->kind == EDIT_PLACE  ? ledger->object_counts[ITEM_PROP] >= MAX_PROPS
                   : edit->kind == EDIT_ROAD ? ledger->object_counts[ITEM_ROAD] >= MAX_ROADS
                                             : false;
    return is_full && !exists(key, land_item(&ledger->land, key)) ? REFUSED_TOO_MANY : REFUSED_NOT;
}

static void apply_directly(ledger *ledger, deed *deed, rect columns) {
    const land *land = &ledger->land;
    edit *edit = &deed->edit;
    item_key key = edit_object(edit);
    if (key) {
        any_item before;
        item_copy(key_kind(key), &before, land_item(land, key));
        edit_apply_to_object(land, edit, deed->person);
        object_changed(ledger, key, &before);
    } else if (edit_survey(land, edit) && edit_apply_to_ground(land, edit) &&
               ledger->observer.ground_edited) {
        ledger->observer.ground_edited(ledger->observer.user, edit, columns);
    }
    history_add(&ledger->history, deed, area_in_squares(edit_reach(&land->grid, edit), CHUNK_SIDE), key != 0);
    ledger->sequence = deed->sequence;
}

static void apply(ledger *ledger, peer *peer, deed *deed, uint64_t peer_stroke_number) {
    edit *edit = &deed->edit;
    rect columns = area_in_squares(edit_area(&ledger->land.grid, edit), CHUNK_SIDE);
    if (edit->kind != EDIT_SETTING) {
        stroke *stroke = peer_stroke(peer, peer_stroke_number, deed->sequence);
        stroke->columns = area_around_both(stroke->columns, columns);
        stroke->concerns_objects |= edit_object(edit) != 0;
        deed->stroke = stroke->first;
    }
    ledger->work += edit_work(&ledger->land.grid, edit);
    if (edit->kind != EDIT_ROAD) {
        apply_directly(ledger, deed, columns);
        return;
    }
    // A road replaces its earlier course, which has to come out from under whatever was done since.
    if (edit->road.point_count) {
        edit->road.version = deed->sequence;
    } else {
        item_copy(ITEM_ROAD, &edit->road, NULL);
    }
    deed->rewrote_from = deed->sequence;
    replay_with(ledger, deed, true);
}

static refusal undo_or_redo(ledger *ledger, peer *peer, deed *deed, bool undoes) {
    peer_progress *progress = &peer->progress;
    if ((undoes ? progress->undoable : progress->redoable) == 0) {
        return REFUSED_NO_STROKE;
    }
    const stroke *stroke = &peer->strokes[progress->undoable - undoes];
    if (stroke->first <= ledger->header.rebased_at) {
        return REFUSED_NO_STROKE;
    }
    deed->kind = undoes ? DEED_UNDO : DEED_REDO;
    deed->stroke = deed->rewrote_from = stroke->first;
    deed->rebuilt = stroke->columns;
    refusal why = replay_with(ledger, deed, stroke->concerns_objects);
    if (!why) {
        progress->undoable += undoes ? -1 : 1;
        progress->redoable += undoes ? 1 : -1;
        peer->open_stroke = 0;
    }
    return why;
}

static refusal decide(ledger *ledger, peer *peer, author author, const numbered_edit *numbered) {
    const edit *edit = &numbered->edit;
    refusal why = edit_check(&ledger->land, &ledger->header.layers, author, edit);
    if (why || (why = check_room_for(ledger, edit))) {
        return why;
    }
    deed deed = {
        .sequence = ledger->sequence + 1, .time_ms = ledger->time_ms, .person = author.person, .edit = *edit};
    if (edit->kind == EDIT_UNDO || edit->kind == EDIT_REDO) {
        return undo_or_redo(ledger, peer, &deed, edit->kind == EDIT_UNDO);
    }
    apply(ledger, peer, &deed, numbered->stroke);
    return REFUSED_NOT;
}

// ---- The journal

void ledger_advance_clock(ledger *ledger, int64_t time_ms) {
    ledger->time_ms = MAX(ledger->time_ms, time_ms);
}

refusal ledger_submit(ledger *ledger, submitter submitter, numbered_edit *numbered) {
    ledger_advance_clock(ledger, submitter.time_ms);
    submitter.time_ms = ledger->time_ms;
    ledger_tidy(ledger);
    if (!ledger->is_recovering && ledger->time_ms - ledger->last_checkpoint_ms >= CHECKPOINT_EVERY_MS) {
        checkpoint_take(ledger, "");
    }
    ledger->work++;
    peer *peer = peers_get(&ledger->peers, submitter.peer);
    if (!peer || numbered->number <= peer->progress.saved) {
        return REFUSED_NOT;
    }
    if (!ledger->is_recovering && !ledger->is_following) {
        order_journal_edit(ledger, submitter, numbered);
    }
    refusal why = decide(ledger, peer, submitter.author, numbered);
    peer->progress.saved = numbered->number;
    if (why) {
        peer->last_refused = (refused_edit){numbered->number, why};
    }
    peers_mark_dirty(&ledger->peers, peer);
    return why;
}

bool ledger_commit(ledger *ledger) {
    store *store = ledger->records.store;
    if (ledger->journal.at) {
        store->put(store, (record_id){REGION_BOOKS, BOOK_JOURNAL, ++ledger->journal_records},
                   &ledger->journal);
        ledger->journal.at = 0;
    }
    return store->commit(store);
}

static bool recover(ledger *ledger) {
    store *store = ledger->records.store;
    ON_EXIT(wire_free) wire record = wire_writer(ledger->job);
    ledger->is_recovering = true;
    record_id id = {REGION_BOOKS, BOOK_JOURNAL, 1};
    for (; store->find(store, &id, AT_OR_AFTER, &record); id.version++, record.at = 0) {
        ledger->journal_records = id.version;
        orders_carry_out(ledger, wire_reader(record.data, record.at), NULL);
    }
    ledger->is_recovering = false;
    return job_ok(ledger->job);
}

bool ledger_follow(ledger *ledger) {
    for (turn turn; cluster_next_turn(ledger->records.store->cluster, &turn);) {
        orders_carry_out(ledger, turn.orders, &turn);
        if (!(turn.flags & TURN_SETTLES)) {
            continue;
        }
        if (ledger->peers.cached.count > MAX_CACHED_PEERS) {
            peers_evict_idle(&ledger->peers);
        }
        ledger_settle(ledger);
    }
    return job_ok(ledger->job);
}

// ---- Settling

void ledger_summarise(ledger *ledger) {
    shelf_summarise(&ledger->shelf, chunk_changed, ledger);
}

bool ledger_settle(ledger *ledger) {
    store *store = ledger->records.store;
    ledger_summarise(ledger);
    if (!ledger->is_following) { // for then it holds orders that have yet to be carried out
        ledger->journal.at = 0;
    }
    ledger->journal_records = 0;
    ledger->work_at_settling = ledger->work;
    return store->erase(store, REGION_BOOKS, BOOK_JOURNAL) &&
           shelf_settle(&ledger->shelf, ledger->sequence) && peers_settle(&ledger->peers) &&
           history_settle(&ledger->history, ledger->sequence, ledger->time_ms);
}

bool ledger_rest(ledger *ledger) {
    if (ledger->peers.dirty_count && !ledger->is_following && !ledger_settle(ledger)) {
        return false;
    }
    shelf_evict(&ledger->shelf);
    peers_evict_idle(&ledger->peers);
    if (ledger->journal.at == 0) {
        wire_free(&ledger->journal);
    }
    wire_free(&ledger->records.scratch);
    return true;
}

static uint32_t room_for(const ledger *ledger, uint32_t chunks) {
    return ledger->is_following ? NODE_ROOM * chunks : chunks;
}

bool ledger_is_due_to_settle(const ledger *ledger) {
    uint64_t dirty = ledger->shelf.dirty_count + ledger->peers.dirty_count;
    uint64_t enough_work = MIN(SETTLE_AFTER_WORK + SETTLE_WORK_AN_ITEM * dirty, MAX_UNSETTLED_WORK);
    return dirty && (ledger->work - ledger->work_at_settling >= enough_work ||
                     ledger->shelf.dirty_count > room_for(ledger, MAX_DIRTY_ITEMS));
}

void ledger_tidy(ledger *ledger) {
    if (ledger->is_recovering) {
        return;
    }
    if (!ledger->is_following && ledger_is_due_to_settle(ledger)) {
        ledger_settle(ledger);
    }
    if (ledger->shelf.cached_chunks > ledger->shelf.dirty_count + room_for(ledger, MAX_CLEAN_CHUNKS)) {
        shelf_evict(&ledger->shelf);
    }
    if (ledger->peers.cached.count > MAX_CACHED_PEERS && !ledger->is_following) {
        ledger_rest(ledger);
    }
}

// ---- Opening

static bool may_change_base(records *records) {
    return !holds_edits(records) ||
           job_fail(
               records->job, KNOLL_ERROR_INPUT,
               "%s: its edits were made on another heightmap; bake that one again, or this one with --rebase",
               records->store->name);
}

static bool read_header(ledger *ledger, const ledger_base *base, ledger_mode mode, bool *changed) {
    ledger_header *header = &ledger->header;
    if (!find_header(&ledger->records, header)) {
        randombytes_buf(header->key, sizeof header->key);
        *changed = true;
    }
    if ((*changed || !digest_equal(header->base_hash, base->hash)) && mode != LEDGER_REBASE) {
        if (!may_change_base(&ledger->records)) {
            return false;
        }
        header->base_hash = base->hash;
        header->cell_mm = base->grid.cell_mm;
        *changed = true;
    }
    ledger->land.grid = land_grid_with_cell(base->grid, header->cell_mm);
    return job_ok(ledger->job);
}

static bool add_layers(layer_names *known, const layer_names *recipe) {
    int before = known->count;
    for (int i = 0; i < recipe->count && known->count < COUNT_OF(known->names); i++) {
        if (!layer_number(known, recipe->names[i])) {
            memcpy(known->names[known->count++], recipe->names[i], NAME_BYTES);
        }
    }
    return known->count > before;
}

ledger_fit ledger_fit_of(job *job, store *store, const ledger_base *base) {
    records records = {job, store, wire_writer(job)};
    ledger_header header;
    ledger_fit fit = !find_header(&records, &header)               ? LEDGER_LACKS_LAYERS
                     : !digest_equal(header.base_hash, base->hash) ? LEDGER_HAS_OTHER_BASE
                     : add_layers(&header.layers, &base->layers)   ? LEDGER_LACKS_LAYERS
                                                                   : LEDGER_FITS;
    if (fit == LEDGER_HAS_OTHER_BASE) {
        may_change_base(&records);
    }
    wire_free(&records.scratch);
    return fit;
}

static void count_object(void *user, const shelf_entry *entry) {
    ledger *ledger = user;
    ledger->object_counts[key_kind(entry->key)] += exists(entry->key, entry->item);
}

static bool load(ledger *ledger, const ledger_base *base, ledger_mode mode) {
    bool header_changed = false;
    if (!read_header(ledger, base, mode, &header_changed) || !shelf_open(&ledger->shelf, &ledger->records)) {
        return false;
    }
    shelf_each_object(&ledger->shelf, count_object, ledger);
    ledger->sequence = history_last_epoch(&ledger->history, &ledger->time_ms);
    checkpoint last;
    ledger->last_checkpoint_ms = checkpoint_find(ledger, LATEST_VERSION, &last) ? last.time_ms : 0;
    ledger->is_following = ledger->records.store->cluster;
    if (!(ledger->is_following ? ledger_follow(ledger) : recover(ledger))) {
        return false;
    }
    ledger->is_following = mode == LEDGER_FOLLOW;
    // The journal was checked against the old layers, so it must be gone before there are new ones.
    header_changed |= add_layers(&ledger->header.layers, &base->layers);
    return mode == LEDGER_READ || !header_changed ||
           (ledger_save_header(ledger) && ledger_settle(ledger) && ledger_commit(ledger));
}

ledger *ledger_open(job *job, store *store, const ledger_base *base, ledger_mode mode) {
    if (sodium_init() < 0) {
        job_fail(job, KNOLL_ERROR_LIBRARY, "libsodium did not start");
        return NULL;
    }
    store->roll_back(store);
    ledger *ledger = ALLOC(job, struct ledger, 1);
    if (!ledger) {
        return NULL;
    }
    ledger->job = job;
    ledger->land =
        (land){base->grid, base->read_samples, base->samples_user, shelf_read, shelf_write, &ledger->shelf};
    ledger->records = (records){job, store, wire_writer(job)};
    ledger->peers.records = &ledger->records;
    ledger->journal = wire_writer(job);
    history_begin(&ledger->history, &ledger->records);
    if (!load(ledger, base, mode)) {
        ledger_close(ledger);
        return NULL;
    }
    return ledger;
}

void ledger_close(ledger *ledger) {
    if (ledger) {
        shelf_free(&ledger->shelf);
        history_free(&ledger->history);
        peers_evict(&ledger->peers);
        wire_free(&ledger->journal);
        wire_free(&ledger->records.scratch);
        memory_free(ledger);
    }
}
