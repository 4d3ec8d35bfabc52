// What one client says.
#include "server/asks.h"
#include "server/room_parts.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum {
    // In the ledger's units of work. A session past its rate is read more slowly; nothing is refused.
    WORK_A_MS = 400,
    MOST_CREDIT = 50 * WORK_A_MS,
    MOST_DEBT = 2000 * WORK_A_MS,

    // Nor is one read while this much waits to be sent to it.
    PAUSING_BACKLOG_BYTES = 1 << 20,
};

void session_say(session *session, server_tag tag, const char *text) {
    sentence sentence;
    snprintf(sentence.text, sizeof sentence.text, "%s", text);
    wire_put_tag(&session->outbox, tag);
    wire_sentence(&session->outbox, &sentence);
}

void session_end(session *session, const char *reason) {
    if (session->is_over) {
        return;
    }
    if (reason) {
        session_say(session, SERVER_BYE, reason);
    }
    session->is_over = session->needs_waking = true;
    session->inbox.at = session->inbox_read = session->inbox_whole = 0;
    if (session->is_welcome) {
        key_table_remove(&session->room->sessions_by_peer, session->visitor.id);
    }
    feed_forget(session);
    visitors_note_departure(session);
    room_stir(session->room);
}

// Its older connection may be dead without our knowing, and must not deliver edits out of order.
static bool claim_peer(const session *session) {
    room *room = session->room;
    struct session *older = key_table_get(&room->sessions_by_peer, session->visitor.id);
    if (older) {
        session_end(older, NULL);
    }
    bool is_caught_up = room_catch_up(room);
    visitors_drop_guest(room, ANY_NODE, session->visitor.id);
    return is_caught_up && !session->is_over;
}

static void take_hello(session *session, wire *reader) {
    room *room = session->room;
    ledger *ledger = room->ledger;
    hello hello = {0};
    wire_hello(reader, &hello);
    if (reader->failed || hello.version != PROTOCOL_VERSION) {
        session_end(session,
                    "the server is of another version of Knoll; reload the page, or use that version");
        return;
    }
    if (sodium_is_zero(hello.secret.bytes, sizeof hello.secret)) {
        randombytes_buf(&hello.secret, sizeof hello.secret);
    }
    visitor *visitor = &session->visitor;
    visitor->person = person_of_secret(ledger, &hello.secret);
    visitor->id = peer_of_nonce(ledger, visitor->person, hello.nonce);
    memcpy(visitor->name, hello.name, sizeof hello.name);
    const peer *peer = claim_peer(session) ? peers_get(&ledger->peers, visitor->id) : NULL;
    key_slot *place = peer ? key_table_add(room->job, &room->sessions_by_peer, visitor->id) : NULL;
    if (!place) {
        return;
    }
    place->value = session;
    welcome welcome = {
        .secret = hello.secret,
        .peer = visitor->id,
        .author = {visitor->person, session->link.role},
        .progress = peer->progress,
        .last_refused = peer->last_refused,
        .base_hash = ledger->header.base_hash,
        .grid = ledger->land.grid,
        .layers = ledger->header.layers,
    };
    wire_put_tag(&session->outbox, SERVER_WELCOME);
    wire_welcome(&session->outbox, &welcome);
    if (room->trouble.text[0]) {
        session_say(session, SERVER_TROUBLE, room->trouble.text);
    }
    session->is_welcome = true;
}

static void put_on_record(session *session) {
    order order = {ORDER_PERSON, .person = {session->visitor.person, .link = session->link.number,
                                            .time_ms = session->room->now_ms}};
    memcpy(order.person.name, session->visitor.name, sizeof order.person.name);
    relay_send(session->room, &order);
    session->is_on_record = true;
}

static void take_edit(session *session, wire *reader) {
    room *room = session->room;
    numbered_edit numbered;
    wire_numbered_edit(reader, &numbered);
    if (reader->failed) {
        return;
    }
    // A replica refuses these itself. Taking them would let a viewer fill the disk.
    if (session->link.role == ACCESS_VIEW) {
        session_end(session, refusal_text(REFUSED_VIEW_ONLY));
        return;
    }
    // Once one edit is passed over, none after it may be taken on this connection.
    session->missed_edits |= room->trouble.text[0] != '\0';
    if (session->missed_edits) {
        return;
    }
    if (!session->is_on_record) {
        put_on_record(session);
    }
    relay_edit(session, &numbered);
}

static void take_request(session *session, client_tag tag, wire *reader) {
    union {
        watch watch;
        rect columns;
        presence presence;
        char name[NAME_BYTES];
        sentence sentence;
    } given;
    if (tag == CLIENT_WATCH && (wire_watch(reader, &given.watch), !reader->failed)) {
        feed_watch(session, given.watch);
    } else if (tag == CLIENT_FETCH && (wire_area(reader, &given.columns), !reader->failed)) {
        feed_heights_again(session, given.columns);
    } else if (tag == CLIENT_PRESENCE && (wire_presence(reader, &given.presence), !reader->failed)) {
        session->visitor.presence = given.presence;
        session->is_news |= !session->is_visible;
        session->is_visible = true;
        visitors_note_change(session);
    } else if (tag == CLIENT_NAME && (wire_text(reader, given.name, sizeof given.name), !reader->failed)) {
        memcpy(session->visitor.name, given.name, sizeof given.name);
        session->is_news = true;
        session->is_on_record = false;
        visitors_note_change(session);
    } else if (tag == CLIENT_ASK && (wire_sentence(reader, &given.sentence), !reader->failed)) {
        ask_run(session, given.sentence.text);
    }
}

static void take_message(session *session, wire *reader) {
    client_tag tag = CLIENT_HELLO;
    wire_enum(reader, &tag, CLIENT_TAGS);
    reader->failed |= (tag == CLIENT_HELLO) == session->is_welcome;
    if (reader->failed) {
        return;
    }
    if (tag == CLIENT_HELLO) {
        take_hello(session, reader);
    } else if (tag == CLIENT_EDIT) {
        take_edit(session, reader);
    } else {
        feed_finish_run(session->room);
        take_request(session, tag, reader);
    }
}

static uint64_t billed_work(const room *room) {
    return room->ledger->work - room->unbilled_work;
}

static bool may_go_on(const session *session) {
    return !session->is_over && session->outbox.at < PAUSING_BACKLOG_BYTES && job_ok(session->room->job);
}

void session_take_inbox(session *session) {
    room *room = session->room;
    if (session->inbox_read == session->inbox_whole) {
        return;
    }
    bool was_full = session_is_full(session);
    int64_t waited_ms = CLAMP(room->now_ms - session->credited_ms, 0, MOST_DEBT);
    session->credit = MIN(session->credit + waited_ms * WORK_A_MS, MOST_CREDIT);
    session->credited_ms = room->now_ms;

    wire reader = wire_reader(session->inbox.data, session->inbox_whole);
    reader.at = session->inbox_read;
    while (wire_has_more(&reader) && session->credit > 0 && may_go_on(session)) {
        uint64_t billed_before = billed_work(room);
        take_message(session, &reader);
        session->credit = MAX(session->credit - 1 - (int64_t)(billed_work(room) - billed_before), -MOST_DEBT);
    }
    if (reader.failed) {
        session_end(session, "a message could not be read");
    }
    if (session->is_over) {
        return;
    }
    room_note_activity(room);
    session->inbox_read = reader.at;
    if (session->inbox_read > session->inbox.at / 2) {
        wire_drop(&session->inbox, session->inbox_read);
        session->inbox_whole -= session->inbox_read;
        session->inbox_read = 0;
    }
    if (session->credit <= 0 && session->inbox_read < session->inbox_whole) {
        due_by(&room->step_at_ms, room->now_ms + 1 + (MOST_CREDIT / 4 - session->credit) / WORK_A_MS);
    }
    session->needs_waking |= was_full && !session_is_full(session);
}

void session_receive(session *session, const void *data, size_t size, bool ends_frame, int64_t now_ms) {
    session->room->now_ms = now_ms;
    if (session->inbox.at - session->inbox_whole + size > MAX_CLIENT_FRAME_BYTES) {
        session_end(session, "a frame was over the limit of 64 KiB");
    }
    if (session->is_over) {
        return;
    }
    wire_append(&session->inbox, data, size);
    if (ends_frame) {
        session->inbox_whole = session->inbox.at;
        room_stir(session->room);
    }
}

bool session_is_full(const session *session) {
    return session->inbox_whole - session->inbox_read >= MAX_CLIENT_FRAME_BYTES;
}
