// What the parts of a room, and the asks, share.
#pragma once

#include "server/room.h"

struct session {
    room *room;
    void *user;
    size_t index; // in the room's sessions
    access_link link;
    bool is_welcome, is_over, needs_waking;

    wire inbox;
    size_t inbox_read, inbox_whole; // bytes taken, and bytes of complete frames
    int64_t credit, credited_ms;    // work that it may still cause

    wire outbox; // waits for a commit
    wire frame;  // released

    visitor visitor;
    bool is_visible, has_moved, is_news, is_on_record;
    presence shown; // where the others last saw it
    bool owes_progress, missed_edits;

    watch watch;
    key_table owed_set; // items to send, in the order of `owed`
    item_key *owed;
    size_t owed_count, owed_sent;
    bool has_watched, owes_synced;

    // A sweep sends every coarse chunk that changed after `far_swept`.
    uint64_t far_swept, far_sweeping;
    size_t far_at;
};

typedef struct far_column {
    item_key key;
    uint64_t change; // the value of far_changes when it last changed
} far_column;

struct room {
    job *job;
    room_desc desc;
    ledger *ledger;
    sentence trouble;
    knoll_error last_failure;
    room_counts counts;
    session **sessions;
    size_t session_count;
    key_table sessions_by_peer; // those that are welcome and not over
    key_table guests;
    wire message; // one that goes to many

    // Changes in a row mostly concern the same columns, so they find their audience together.
    wire run;
    rect run_columns[2];
    rect *watch_bounds; // by session, packed for that search

    far_column *far;
    size_t far_count;
    key_table far_places; // key to 1 + index
    uint64_t far_changes;

    // In a cluster.
    bool is_node, has_unsent_edits;
    bool is_stepping, is_caught_up; // with the journal, since this step began
    order *awaited;
    int64_t ordered_ms;     // when the last order came back
    uint64_t unbilled_work; // a session's bill is by how much the ledger's work gains on this

    int64_t now_ms, stepped_ms;
    int64_t retry_pause_ms;
    // When each chore is due, or NEVER.
    int64_t step_at_ms, retry_at_ms, visitors_at_ms, far_at_ms, rest_at_ms, poll_at_ms;
};

#define NEVER INT64_MAX

static inline void due_by(int64_t *at_ms, int64_t time_ms) {
    *at_ms = MIN(*at_ms, time_ms);
}

// room.c
void room_note_activity(room *room); // puts off resting, and makes sure of it later
void room_stir(room *room);          // that, and asks for a step as soon as one is worth its cost

// session.c
void session_take_inbox(session *session);
void session_end(session *session, const char *reason); // NULL lets the client connect again
void session_say(session *session, server_tag tag, const char *text);

// feed.c: who is told what
void feed_attach(room *room); // to a ledger that has just been opened
void feed_free(room *room);
void feed_watch(session *session, watch watch);
void feed_heights_again(session *session, rect columns);
void feed_finish_run(room *room); // before anything else is sent, or a watch changes
void feed_owed(session *session);
void feed_far(room *room);
void feed_forget(session *session);

// visitors.c
enum { ANY_NODE = 0 };
void visitors_note_change(session *session);
void visitors_note_departure(session *leaver);
void visitors_tell(room *room);
void visitors_introduce(session *session, const watch *before);
void visitors_take_guest(room *room, uint64_t node, const visitor *visitor, bool is_news);
void visitors_drop_guest(room *room, uint64_t node, uint64_t id); // unless it has moved to another node
void visitors_drop_orphans(room *room, const cluster *cluster);
void visitors_answer_roll_call(room *room);

// relay.c
void relay_edit(session *session, numbered_edit *numbered);
void relay_send(room *room, order *order); // in a cluster it waits for the next exchange
void relay_carried_out(void *user, const turn *turn, const order *order);
bool relay_exchange(room *room); // appends this node's orders, and follows the journal
void relay_tend(room *room);
