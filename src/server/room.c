#include "base/memory.h"
#include "server/room_parts.h"

#include <stdio.h>
#include <string.h>

enum {
    // A busy room commits at most this often, so that each commit and each frame carries many edits.
    LONGEST_TICK_MS = 16,
    SESSIONS_A_TICK_MS = 8,

    REST_AFTER_MS = 20 * 1000,
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 30 * 1000,
    FIRST_REJOIN_MS = 100,
    LONGEST_REJOIN_MS = 1000,

    // What may wait for one reader is its share of the whole, within these bounds.
    ALL_BACKLOG_BYTES = 512 << 20,
    LEAST_BACKLOG_BYTES = 2 << 20,
    MOST_BACKLOG_BYTES = 16 << 20,
    KEPT_BUFFER_BYTES = 1 << 20,
};

void room_note_activity(room *room) {
    room->rest_at_ms = room->now_ms + REST_AFTER_MS;
}

void room_stir(room *room) {
    int64_t tick_ms = MIN((int64_t)room->session_count / SESSIONS_A_TICK_MS, LONGEST_TICK_MS);
    due_by(&room->step_at_ms, room->stepped_ms + tick_ms);
    room_note_activity(room);
}

static void close_ledger(room *room) {
    ledger_close(room->ledger);
    room->ledger = NULL;
    room->has_unsent_edits = false;
    room->poll_at_ms = NEVER;
    key_table_free_all(&room->guests);
    feed_free(room);
}

static bool open_ledger(room *room) {
    close_ledger(room);
    room->ledger = room->desc.open_ledger(room->desc.user);
    if (room->ledger) {
        room->is_node = room->ledger->is_following;
        feed_attach(room);
        relay_send(room, &(order){ORDER_ROLL_CALL});
    }
    return job_ok(room->job);
}

bool room_commit(room *room) {
    return room->is_node ? relay_exchange(room) : ledger_commit(room->ledger);
}

// A real write. It shows that saving works, and it syncs whatever a killed server wrote but never synced,
// which welcomes are about to call saved.
static bool prove_saving(room *room) {
    return (room->is_node || ledger_settle(room->ledger)) && room_commit(room);
}

static void fall_back(room *room) {
    job *job = room->job;
    knoll_error error = job->error;
    job_recover(job);
    if (!room->is_node || strcmp(error.message, room->last_failure.message) != 0) {
        job_note(job, KNOLL_NOTE_WARNING, "edits are not being saved: %s", error.message);
    }
    room->last_failure = error;
    // Clients get the cause without the server's paths, or anything of its database.
    const char *cause = room->is_node ? NULL : strrchr(error.message, ':');
    cause = cause && !strchr(cause, '/') && text_is_plain(cause) ? cause : ": see its log";
    snprintf(room->trouble.text, sizeof room->trouble.text, "the server cannot save edits%s", cause);
    room->counts.store_failures++;
    room->retry_pause_ms = room->is_node ? CLAMP(room->retry_pause_ms * 2, FIRST_REJOIN_MS, LONGEST_REJOIN_MS)
                                         : CLAMP(room->retry_pause_ms * 2, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    room->retry_at_ms = room->now_ms + room->retry_pause_ms;

    close_ledger(room);
    for (size_t i = 0; i < room->session_count; i++) {
        session *session = room->sessions[i];
        wire_free(&session->outbox);
        session_say(session, SERVER_TROUBLE, room->trouble.text);
        session_end(session, NULL);
    }
    // People can still look at what was saved. A node's people are better off on another.
    if (!room->is_node && !open_ledger(room)) {
        close_ledger(room);
        job_recover(job);
    }
}

static void retry(room *room) {
    room->retry_at_ms = NEVER;
    if ((!room->ledger && !open_ledger(room)) || !prove_saving(room)) {
        return;
    }
    room->trouble = (sentence){0};
    room->last_failure = (knoll_error){0};
    job_note(room->job, KNOLL_NOTE_INFO, "edits are being saved again");
    for (size_t i = 0; i < room->session_count; i++) {
        session_say(room->sessions[i], SERVER_TROUBLE, "");
        if (room->sessions[i]->missed_edits) {
            session_end(room->sessions[i], NULL);
        }
    }
}

room *room_open(job *job, const room_desc *desc, int64_t now_ms) {
    room *room = ALLOC(job, struct room, 1);
    if (!room) {
        return NULL;
    }
    *room = (struct room){
        .job = job, .desc = *desc, .message = wire_writer(job), .run = wire_writer(job), .now_ms = now_ms};
    room->step_at_ms = room->retry_at_ms = room->visitors_at_ms = room->far_at_ms = room->rest_at_ms = NEVER;
    if (!open_ledger(room)) {
        room_close(room);
        return NULL;
    }
    if (!prove_saving(room)) {
        fall_back(room);
    }
    room_stir(room);
    return room;
}

void room_close(room *room) {
    if (!room) {
        return;
    }
    // If this fails the journal stays, and loses nothing.
    if (room->ledger && job_ok(room->job) && ledger_rest(room->ledger)) {
        room_commit(room);
    }
    close_ledger(room);
    key_table_free(&room->sessions_by_peer);
    wire_free(&room->message);
    wire_free(&room->run);
    memory_free(room->sessions);
    memory_free(room->watch_bounds);
    memory_free(room);
}

void room_reopen(room *room, int64_t now_ms) {
    room->now_ms = now_ms;
    if (room->ledger && !room_commit(room)) {
        fall_back(room);
    }
    for (size_t i = 0; i < room->session_count; i++) {
        session_end(room->sessions[i], NULL);
    }
    if (!open_ledger(room)) {
        fall_back(room);
    }
    room_stir(room);
}

static bool is_due(const room *room, int64_t *at_ms) {
    if (*at_ms > room->now_ms) {
        return false;
    }
    *at_ms = NEVER;
    return true;
}

static void report_progress(session *session) {
    peer *peer =
        session->owes_progress ? peers_get(&session->room->ledger->peers, session->visitor.id) : NULL;
    if (peer) {
        wire_put_tag(&session->outbox, SERVER_SAVED);
        wire_progress(&session->outbox, &peer->progress);
        session->owes_progress = false;
    }
}

static void gather_output(room *room) {
    for (size_t i = 0; i < room->session_count; i++) {
        session_take_inbox(room->sessions[i]);
    }
    feed_finish_run(room);
    if (is_due(room, &room->visitors_at_ms)) {
        visitors_tell(room);
    }
    if (!room_catch_up(room)) {
        return;
    }
    if (is_due(room, &room->far_at_ms)) {
        feed_far(room);
    }
    for (size_t i = 0; i < room->session_count; i++) {
        if (!room->sessions[i]->is_over) {
            feed_owed(room->sessions[i]);
            report_progress(room->sessions[i]);
        }
    }
}

static void release(room *room, session *session) {
    size_t limit = CLAMP(ALL_BACKLOG_BYTES / room->session_count, LEAST_BACKLOG_BYTES, MOST_BACKLOG_BYTES);
    if (session->frame.at == 0 && session->outbox.at > 0) {
        wire spent = session->frame;
        session->frame = session->outbox;
        session->outbox = spent;
        session->needs_waking = true;
        room->counts.sent_bytes += session->frame.at;
    } else if (session->outbox.at > limit) {
        wire_free(&session->outbox);
        session_end(session, NULL);
        room->counts.slow_readers++;
    }
    if (session->needs_waking) {
        session->needs_waking = false;
        room->desc.wake(session->user);
    }
}

static void free_if_empty(wire *buffer) {
    if (buffer->at == 0) {
        wire_free(buffer);
    }
}

static void rest(room *room) {
    if (!ledger_rest(room->ledger) || !room_commit(room)) {
        return;
    }
    room->ledger->records.store->rest(room->ledger->records.store);
    for (size_t i = 0; i < room->session_count; i++) {
        free_if_empty(&room->sessions[i]->inbox);
        free_if_empty(&room->sessions[i]->outbox);
        free_if_empty(&room->sessions[i]->frame);
    }
    if (room->desc.rested) {
        room->desc.rested(room->desc.user);
    }
}

// A node's orders were durable before it carried them out.
static void commit_step(room *room) {
    bool has_edits = room->ledger->journal.at > 0;
    if (room->is_node) {
        relay_tend(room);
    } else if (ledger_commit(room->ledger) && has_edits) {
        room->counts.commits++;
    }
    if (job_ok(room->job) && (has_edits || room->is_node)) {
        room->retry_pause_ms = 0;
    }
}

void room_step(room *room, int64_t now_ms) {
    room->now_ms = room->stepped_ms = now_ms;
    room->is_stepping = true;
    room->step_at_ms = NEVER;
    if (is_due(room, &room->retry_at_ms) && job_ok(room->job)) {
        retry(room);
    }
    if (is_due(room, &room->rest_at_ms) && room->ledger) {
        rest(room);
    }
    if (room->ledger) {
        gather_output(room);
        commit_step(room);
    } else {
        room->visitors_at_ms = room->far_at_ms = NEVER;
    }
    if (!job_ok(room->job)) {
        fall_back(room);
    }
    for (size_t i = 0; i < room->session_count; i++) {
        release(room, room->sessions[i]);
    }
    room->is_stepping = room->is_caught_up = false;
}

int64_t room_next_step_ms(const room *room, int64_t now_ms) {
    int64_t at_ms = MIN(MIN(room->step_at_ms, room->retry_at_ms), MIN(room->visitors_at_ms, room->far_at_ms));
    at_ms = job_ok(room->job) ? MIN(at_ms, MIN(room->rest_at_ms, room->poll_at_ms)) : now_ms;
    return at_ms == NEVER ? -1 : MAX(at_ms - now_ms, 0);
}

ledger *room_ledger(const room *room) {
    return room->ledger;
}

const char *room_trouble(const room *room) {
    return room->trouble.text;
}

room_counts room_counts_of(const room *room) {
    room_counts counts = room->counts;
    counts.sessions = room->session_count;
    counts.cached_chunks = room->ledger ? room->ledger->shelf.cached_chunks : 0;
    if (room->ledger && room->is_node) {
        counts.cluster = cluster_status_of(room->ledger->records.store->cluster);
    }
    return counts;
}

session *room_join(room *room, const access_link *link, void *session_user) {
    bool has_place = RESERVE(room->job, room->sessions, room->session_count + 1) &&
                     RESERVE(room->job, room->watch_bounds, room->session_count + 1);
    session *session = has_place ? ALLOC(room->job, struct session, 1) : NULL;
    if (session) {
        wire empty = wire_writer(room->job);
        *session = (struct session){room,           session_user,    room->session_count, *link,
                                    .inbox = empty, .outbox = empty, .frame = empty};
        room->watch_bounds[room->session_count] = (rect){0};
        room->sessions[room->session_count++] = session;
        if (!room->ledger) {
            session_say(session, SERVER_TROUBLE, room->trouble.text);
            session_end(session, NULL);
        }
    }
    return session;
}

void session_leave(session *session) {
    room *room = session->room;
    // The last strokes before a tab is closed count too.
    session_take_inbox(session);
    feed_finish_run(room);
    session_end(session, NULL);
    struct session *last = room->sessions[--room->session_count];
    room->watch_bounds[session->index] = room->watch_bounds[last->index];
    room->sessions[last->index = session->index] = last;
    wire_free(&session->inbox);
    wire_free(&session->outbox);
    wire_free(&session->frame);
    memory_free(session);
}

bytes session_frame(const session *session) {
    return (bytes){session->frame.data, session->frame.at};
}

void session_frame_sent(session *session) {
    session->frame.at = 0;
    if (session->frame.end > KEPT_BUFFER_BYTES) {
        wire_free(&session->frame);
    }
    if (session->outbox.at || session->owed_count || session->inbox_read < session->inbox_whole) {
        room_stir(session->room);
    }
}

bool session_is_over(const session *session) {
    return session->is_over && session->outbox.at == 0;
}
