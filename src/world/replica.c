#include "world/replica.h"

#include "base/memory.h"
#include "world/mirror.h"
#include "world/stroke_memory.h"

#include <string.h>

// Leaves room in a frame for the longest message.
enum { FRAME_FULL_BYTES = MAX_CLIENT_FRAME_BYTES - 4096 };

struct replica {
    job *job;
    replica_desc desc;
    replica_status status;
    hello hello;
    bool has_welcome;
    welcome welcome;
    mirror mirror;
    key_table visitors;
    bool needs_repredicting;

    // Numbered edits in order. Those before `pending_start` are saved; those before `unsent_start`, sent.
    wire pending;
    size_t pending_start, unsent_start;
    uint64_t stroke;
    bool stroke_is_new;
    stroke_memory strokes;

    // Only the latest of each is worth sending.
    watch watch;
    presence presence;
    bool has_presence;
    bool owes_hello, owes_watch, owes_presence, owes_name;
    rect owed_fetch;
    int watches_unanswered;
    wire asks, frame;

    union { // too large for the stack of every caller
        any_item item;
        welcome welcome;
    } arriving;
};

replica *replica_create(job *job, const replica_desc *desc) {
    replica *replica = ALLOC(job, struct replica, 1);
    if (replica) {
        replica->job = job;
        replica->desc = *desc;
        replica->hello = (hello){.version = PROTOCOL_VERSION, .secret = desc->secret, .nonce = desc->nonce};
        replica->pending = replica->asks = replica->frame = wire_writer(job);
        replica->stroke_is_new = true;
        replica->strokes.job = job;
        replica_set_name(replica, desc->name ? desc->name : "");
        mirror_begin(&replica->mirror, job, desc->read_samples, desc->user);
    }
    return replica;
}

void replica_destroy(replica *replica) {
    if (replica) {
        mirror_free(&replica->mirror);
        stroke_memory_free(&replica->strokes);
        key_table_free_all(&replica->visitors);
        wire_free(&replica->pending);
        wire_free(&replica->asks);
        wire_free(&replica->frame);
        memory_free(replica);
    }
}

void replica_disconnect(replica *replica) {
    if (replica->status.state != REPLICA_ENDED) {
        replica->status.state = REPLICA_OFFLINE;
    }
    replica->status.is_synced = false;
    replica->unsent_start = replica->pending_start;
    replica->owed_fetch = (rect){0};
    replica->watches_unanswered = 0;
    replica->asks.at = 0;
    key_table_free_all(&replica->visitors);
}

void replica_connect(replica *replica) {
    replica_disconnect(replica);
    if (replica->status.state != REPLICA_ENDED) {
        replica->status.state = REPLICA_JOINING;
        replica->owes_hello = replica->owes_watch = true;
        replica->owes_presence = replica->has_presence;
    }
}

const replica_status *replica_status_of(const replica *replica) {
    return &replica->status;
}

const welcome *replica_welcome(const replica *replica) {
    return replica->has_welcome ? &replica->welcome : NULL;
}

const land *replica_land(const replica *replica) {
    return &replica->mirror.shown;
}

const visitor *replica_next_visitor(const replica *replica, const visitor *after) {
    key_slot *slot =
        key_table_next(&replica->visitors, after ? key_table_find(&replica->visitors, after->id) : NULL);
    return slot ? slot->value : NULL;
}

// ---- Our own edits

static wire pending_from(const replica *replica, size_t start) {
    wire reader = wire_reader(replica->pending.data, replica->pending.at);
    reader.at = start;
    return reader;
}

static refusal check(const replica *replica, const edit *edit) {
    return edit_check(&replica->mirror.shown, &replica->welcome.layers, replica->welcome.author, edit);
}

static bool is_undo_or_redo(const edit *edit) {
    return edit->kind == EDIT_UNDO || edit->kind == EDIT_REDO;
}

static void predict(replica *replica, numbered_edit *numbered) {
    const land *shown = &replica->mirror.shown;
    edit *edit = &numbered->edit;
    if (is_undo_or_redo(edit)) {
        stroke_memory_show_step(&replica->strokes, numbered->number, edit->kind, shown);
    } else if (!check(replica, edit)) {
        edit_predict(shown, edit, replica->welcome.author.person);
    }
}

// The stack of strokes has to move just as the server's will.
static void predict_new(replica *replica, numbered_edit *numbered) {
    edit *edit = &numbered->edit;
    if (is_undo_or_redo(edit)) {
        stroke_memory_add_step(&replica->strokes, numbered->number, edit->kind);
        predict(replica, numbered);
    } else if (edit->kind == EDIT_SETTING) {
        predict(replica, numbered);
    } else if (check(replica, edit)) { // only the server knows whether this makes a stroke
        stroke_memory_forget(&replica->strokes);
    } else {
        stroke_memory_apply(&replica->strokes, &replica->mirror.shown, edit, replica->welcome.author.person);
    }
}

static void predict_pending(void *user) {
    replica *replica = user;
    for (wire reader = pending_from(replica, replica->pending_start); wire_has_more(&reader);) {
        numbered_edit numbered;
        wire_numbered_edit(&reader, &numbered);
        predict(replica, &numbered);
    }
}

void replica_update(replica *replica, void (*changed)(void *user, item_key key), void *user) {
    if (replica->needs_repredicting && replica->desc.read_samples) {
        mirror_repredict(&replica->mirror, predict_pending, replica);
    }
    replica->needs_repredicting = false;
    key_table keys = replica->mirror.changed;
    replica->mirror.changed = (key_table){0};
    for (EACH_SLOT(slot, &keys)) {
        if (changed) {
            changed(user, slot->key);
        }
    }
    key_table_free(&keys);
}

void replica_begin_stroke(replica *replica) {
    stroke_memory_end_stroke(&replica->strokes);
    replica->stroke_is_new = true;
}

refusal replica_edit(replica *replica, const edit *edit) {
    replica_status *status = &replica->status;
    if (!replica->has_welcome || status->state == REPLICA_ENDED ||
        status->made - status->progress.saved >= MAX_PENDING_EDITS) {
        return REFUSED_BACKLOG;
    }
    size_t start = replica->pending.at;
    numbered_edit numbered = {status->made + 1, replica->stroke + replica->stroke_is_new, *edit};
    wire_numbered_edit(&replica->pending, &numbered);

    // Reading it back holds it to the ranges that the server will.
    wire reader = pending_from(replica, start);
    wire_numbered_edit(&reader, &numbered);
    refusal why = reader.failed || reader.at != reader.end ? REFUSED_RANGE : check(replica, &numbered.edit);
    if (why && why != REFUSED_NO_OBJECT) { // which may only be out of our sight
        replica->pending.at = start;
        return why;
    }
    status->made = numbered.number;
    replica->stroke = numbered.stroke;
    replica->stroke_is_new = false;
    if (replica->desc.read_samples) {
        predict_new(replica, &numbered);
    }
    return REFUSED_NOT;
}

static void take_progress(replica *replica, peer_progress progress) {
    progress.saved = CLAMP(progress.saved, replica->status.progress.saved, replica->status.made);
    wire reader = pending_from(replica, replica->pending_start);
    for (uint64_t number = replica->status.progress.saved; number < progress.saved; number++) {
        numbered_edit saved;
        wire_numbered_edit(&reader, &saved);
        stroke_memory_drop_step(&replica->strokes, saved.number);
    }
    replica->status.progress = progress;
    replica->pending_start = reader.at;
    replica->unsent_start = MAX(replica->unsent_start, reader.at);
    if (reader.at > replica->pending.at / 2) {
        wire_drop(&replica->pending, reader.at);
        replica->pending_start = 0;
        replica->unsent_start -= reader.at;
    }
}

// ---- Sending

void replica_watch(replica *replica, watch watch) {
    for (rect *area = watch.columns; area < watch.columns + WATCH_AREAS; area++) {
        area->width = CLAMP(area->width, 0, MAX_WATCH_SIDE);
        area->height = CLAMP(area->height, 0, MAX_WATCH_SIDE);
    }
    if (memcmp(watch.columns, replica->watch.columns, sizeof watch.columns) != 0 ||
        watch.wants_far != replica->watch.wants_far) {
        replica->watch = watch;
        replica->owes_watch = true;
        replica->status.is_synced = false;
    }
}

bool replica_set_presence(replica *replica, const presence *presence) {
    struct presence copy = *presence;
    replica->frame.at = 0;
    wire_presence(&replica->frame, &copy);
    wire reader = wire_reader(replica->frame.data, replica->frame.at);
    wire_presence(&reader, &copy);
    if (!reader.failed && memcmp(&copy, &replica->presence, sizeof copy) != 0) {
        replica->presence = copy;
        replica->has_presence = replica->owes_presence = true;
    }
    return !reader.failed;
}

bool replica_set_name(replica *replica, const char *name) {
    if (strlen(name) >= NAME_BYTES || !text_is_plain(name)) {
        return false;
    }
    memcpy(replica->hello.name, name, strlen(name) + 1);
    replica->owes_name = true;
    return true;
}

bool replica_ask(replica *replica, const char *text) {
    sentence sentence;
    if (replica->status.state != REPLICA_ONLINE || replica->asks.at >= FRAME_FULL_BYTES ||
        strlen(text) >= sizeof sentence.text || !text_is_plain(text)) {
        return false;
    }
    memcpy(sentence.text, text, strlen(text) + 1);
    wire_put_tag(&replica->asks, CLIENT_ASK);
    wire_sentence(&replica->asks, &sentence);
    return true;
}

static void put_owed(replica *replica, wire *frame) {
    if (replica->owes_hello) {
        wire_put_tag(frame, CLIENT_HELLO);
        wire_hello(frame, &replica->hello);
    } else if (replica->owes_name) {
        wire_put_tag(frame, CLIENT_NAME);
        wire_text(frame, replica->hello.name, NAME_BYTES);
    }
    if (replica->owes_watch) {
        wire_put_tag(frame, CLIENT_WATCH);
        wire_watch(frame, &replica->watch);
        replica->watches_unanswered++;
    }
    if (replica->owes_presence) {
        wire_put_tag(frame, CLIENT_PRESENCE);
        wire_presence(frame, &replica->presence);
    }
    if (!area_is_empty(replica->owed_fetch)) {
        wire_put_tag(frame, CLIENT_FETCH);
        wire_area(frame, &replica->owed_fetch);
    }
    replica->owes_hello = replica->owes_name = replica->owes_watch = replica->owes_presence = false;
    replica->owed_fetch = (rect){0};
}

bytes replica_next_frame(replica *replica) {
    replica_state state = replica->status.state;
    wire *frame = &replica->frame;
    frame->at = 0;
    if (state == REPLICA_JOINING || state == REPLICA_ONLINE) {
        wire_append(frame, replica->asks.data, replica->asks.at);
        replica->asks.at = 0;
        put_owed(replica, frame);
    }
    // Edits wait for the welcome, which says how many of them the server already has.
    wire unsent = pending_from(replica, replica->unsent_start);
    while (state == REPLICA_ONLINE && frame->at < FRAME_FULL_BYTES && wire_has_more(&unsent)) {
        numbered_edit numbered;
        wire_numbered_edit(&unsent, &numbered);
        wire_put_tag(frame, CLIENT_EDIT);
        wire_append(frame, unsent.data + replica->unsent_start, unsent.at - replica->unsent_start);
        replica->unsent_start = unsent.at;
    }
    return (bytes){frame->data, frame->at};
}

// ---- Receiving

static void report_refusal(replica *replica, refused_edit refused) {
    if (refused.number <= replica->status.progress.saved) {
        return;
    }
    stroke_memory_forget(&replica->strokes);
    if (replica->desc.refused) {
        replica->desc.refused(replica->desc.user, refused);
    }
}

static void take_welcome(replica *replica, wire *reader) {
    replica_status *status = &replica->status;
    welcome *welcome = &replica->arriving.welcome;
    wire_welcome(reader, welcome);
    if (reader->failed) {
        return;
    }
    // A viewer that holds no edits has nothing to misplace. A script's numbers were meant for the old ground.
    bool may_move = replica->desc.read_samples && status->made == status->progress.saved &&
                    replica->mirror.confirmed_items.count == 0;
    if (replica->has_welcome && !may_move && !digest_equal(welcome->base_hash, replica->welcome.base_hash)) {
        status->state = REPLICA_ENDED;
        status->trouble = (sentence){"the world now has another heightmap; open it again"};
        return;
    }
    if (!replica->has_welcome) { // the nonce may have been used before
        replica->stroke = status->made = status->progress.saved = welcome->progress.saved;
    }
    replica->welcome = *welcome;
    replica->has_welcome = true;
    replica->hello.secret = welcome->secret;
    status->state = REPLICA_ONLINE;
    status->trouble = (sentence){0};
    if (welcome->progress.saved < status->progress.saved) {
        status->forgotten = status->progress.saved - welcome->progress.saved;
        stroke_memory_forget(&replica->strokes);
    }
    report_refusal(replica, welcome->last_refused);
    take_progress(replica, welcome->progress);
    mirror_reset(&replica->mirror, welcome->grid);
}

static void take_watching(replica *replica, wire *reader) {
    watch watch;
    wire_watch(reader, &watch);
    mirror_watch(&replica->mirror, watch);
    replica->watches_unanswered = MAX(replica->watches_unanswered - 1, 0);
}

static void take_item(replica *replica, wire *reader) {
    item_key key = 0;
    wire_key(reader, &key);
    wire_item(reader, key_kind(key), &replica->arriving.item);
    if (!reader->failed) {
        mirror_put(&replica->mirror, key, &replica->arriving.item);
    }
}

static void take_edit(replica *replica, wire *reader) {
    const land *confirmed = &replica->mirror.confirmed;
    edit edit;
    wire_surveyed_edit(reader, &edit);
    if (reader->failed ||
        edit_check(confirmed, &replica->welcome.layers, (author){.role = ACCESS_EDIT}, &edit)) {
        reader->failed = true;
    } else if (!edit_apply_to_ground(confirmed, &edit)) {
        rect columns = area_in_squares(edit_area(&confirmed->grid, &edit), CHUNK_SIDE);
        replica->owed_fetch = area_around_both(replica->owed_fetch, columns);
    }
}

static void take_visitor(replica *replica, wire *reader) {
    visitor arrived;
    wire_visitor(reader, &arrived);
    visitor *kept = reader->failed
                        ? NULL
                        : key_table_obtain(replica->job, &replica->visitors, arrived.id, sizeof arrived);
    if (kept) {
        *kept = arrived;
    }
}

static void take_notice(replica *replica, server_tag tag, wire *reader) {
    if (tag == SERVER_REFUSED) {
        refused_edit refused;
        wire_refused(reader, &refused);
        report_refusal(replica, refused);
    } else if (tag == SERVER_SAVED) {
        peer_progress progress;
        wire_progress(reader, &progress);
        if (!reader->failed) {
            take_progress(replica, progress);
        }
    } else if (tag == SERVER_LEFT) {
        uint64_t id = 0;
        wire_u64(reader, &id);
        memory_free(key_table_remove(&replica->visitors, id));
    } else if (tag == SERVER_ANSWER) {
        answer_line answer;
        wire_answer(reader, &answer);
        if (!reader->failed && replica->desc.answered) {
            replica->desc.answered(replica->desc.user, &answer);
        }
    } else {
        wire_sentence(reader, &replica->status.trouble);
        replica->status.state = tag == SERVER_BYE ? REPLICA_ENDED : replica->status.state;
    }
}

static void take_message(replica *replica, wire *reader) {
    server_tag tag = SERVER_BYE;
    wire_enum(reader, &tag, SERVER_TAGS);
    replica_state needed = tag == SERVER_WELCOME ? REPLICA_JOINING : REPLICA_ONLINE;
    reader->failed |= tag != SERVER_BYE && replica->status.state != needed;
    if (reader->failed) {
        return;
    }
    replica->needs_repredicting |= tag != SERVER_VISITOR;
    switch (tag) {
    case SERVER_WELCOME:
        take_welcome(replica, reader);
        break;
    case SERVER_WATCHING:
        take_watching(replica, reader);
        break;
    case SERVER_SYNCED:
        replica->status.is_synced = !replica->owes_watch && replica->watches_unanswered == 0;
        break;
    case SERVER_ITEM:
        take_item(replica, reader);
        break;
    case SERVER_EDIT:
        take_edit(replica, reader);
        break;
    case SERVER_VISITOR:
        take_visitor(replica, reader);
        break;
    default:
        take_notice(replica, tag, reader);
    }
}

bool replica_receive(replica *replica, const void *frame, size_t size) {
    wire reader = wire_reader(frame, size);
    while (wire_has_more(&reader) && replica->status.state != REPLICA_ENDED) {
        take_message(replica, &reader);
    }
    return !reader.failed && replica->status.state != REPLICA_ENDED && job_ok(replica->job);
}
