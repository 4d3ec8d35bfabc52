// How orders reach the ledger. A server of its own carries each out at once. A node sends them round through
// its cluster's journal, and acts on them, and on every other node's, as they come back.
#include "server/room_parts.h"

enum {
    // How often the journal is read while others are writing to it, and otherwise.
    BUSY_POLL_MS = 16,
    IDLE_POLL_MS = 100,

    QUIET_AFTER_MS = 10 * 1000, // sooner than a room rests, so that it has settled by then
    MAX_UNSETTLED_TURNS = 2000,
    MAX_UNSETTLED_BYTES = 64 << 10, // a checkpoint or a restore settles the ledger, but stores nothing
    WORK_AN_EXCHANGE = 1000,
};

static cluster *cluster_of(const room *room) {
    return room->ledger->records.store->cluster;
}

static void report_edit(session *session, uint64_t number, refusal why) {
    if (why) {
        wire_put_tag(&session->outbox, SERVER_REFUSED);
        wire_refused(&session->outbox, &(refused_edit){number, why});
    }
    session->owes_progress = true;
}

static void count_edit(room *room, refusal why) {
    room->counts.refusals += why != REFUSED_NOT;
    room->counts.edits += why == REFUSED_NOT;
}

static void end_sessions_of_link(room *room, uint64_t number) {
    for (size_t i = 0; i < room->session_count; i++) {
        if (room->sessions[i]->link.number == number) {
            session_end(room->sessions[i], "this link has been revoked");
        }
    }
}

static void act_on_order(room *room, const order *order) {
    if (order->kind == ORDER_LINK && order->link.is_revoked) {
        end_sessions_of_link(room, order->link.number);
    }
}

// ---- What comes back from a cluster

static void take_own_order(room *room, const order *order) {
    if (order->kind == ORDER_EDIT) {
        session *session = key_table_get(&room->sessions_by_peer, order->submitter.peer);
        if (session) {
            report_edit(session, order->numbered.number, order->refused);
        }
        count_edit(room, order->refused);
    }
    if (room->awaited && room->awaited->kind == order->kind) {
        *room->awaited = *order; // it is the last of its turn
    }
}

// A peer's edits are numbered for one connection. If another node has its edits or its presence, what we
// would acknowledge might be the other connection's.
static void end_session_of_peer(room *room, uint64_t peer) {
    session *session = key_table_get(&room->sessions_by_peer, peer);
    if (session) {
        session_end(session, NULL);
    }
}

static void take_foreign_order(room *room, uint64_t node, const order *order) {
    if (order->kind == ORDER_EDIT) {
        end_session_of_peer(room, order->submitter.peer);
    } else if (order->kind == ORDER_VISITOR) {
        end_session_of_peer(room, order->visit.visitor.id);
        visitors_take_guest(room, node, &order->visit.visitor, order->visit.is_news);
    } else if (order->kind == ORDER_LEFT) {
        visitors_drop_guest(room, node, order->visit.visitor.id);
    } else if (order->kind == ORDER_ROLL_CALL) {
        visitors_answer_roll_call(room);
    }
}

void relay_carried_out(void *user, const turn *turn, const order *order) {
    room *room = user;
    if (turn->is_own) {
        take_own_order(room, order);
    } else {
        take_foreign_order(room, turn->node, order);
    }
    act_on_order(room, order);
    room->ordered_ms = room->now_ms;
    room_note_activity(room);
}

// ---- Exchanging

static bool is_quiet(const room *room) {
    return room->now_ms - room->ordered_ms >= QUIET_AFTER_MS;
}

static bool calls_for_settling(const room *room, const cluster_status *status) {
    return status->keeps_books && status->unsettled_turns &&
           (ledger_is_due_to_settle(room->ledger) || status->unsettled_turns > MAX_UNSETTLED_TURNS ||
            status->unsettled_bytes > MAX_UNSETTLED_BYTES || is_quiet(room));
}

bool relay_exchange(room *room) {
    ledger *ledger = room->ledger;
    cluster *cluster = cluster_of(room);
    cluster_status status = cluster_status_of(cluster);
    unsigned flags = (room->has_unsent_edits ? TURN_HAS_EDITS : 0) |
                     (calls_for_settling(room, &status) ? TURN_SETTLES : 0);
    uint64_t work_before = ledger->work;
    if (((ledger->journal.at || flags) && !cluster_append(cluster, &ledger->journal, flags)) ||
        !ledger_follow(ledger)) {
        return false;
    }
    room->unbilled_work += ledger->work - work_before;
    room->counts.commits += room->has_unsent_edits;
    room->has_unsent_edits = false;
    room->is_caught_up = room->is_stepping;
    feed_finish_run(room);
    return true;
}

void relay_tend(room *room) {
    cluster *cluster = cluster_of(room);
    if (cluster_tend(cluster)) {
        visitors_drop_orphans(room, cluster);
    }
    bool is_busy = cluster_status_of(cluster).nodes > 1 && room->session_count && !is_quiet(room);
    room->poll_at_ms = room->now_ms + (is_busy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

bool room_catch_up(room *room) {
    return !room->is_node || (room->is_caught_up && room->ledger->journal.at == 0) || relay_exchange(room);
}

// ---- Giving orders

void relay_send(room *room, order *order) {
    order->submitter.time_ms = room->now_ms;
    if (room->is_node) {
        order_journal(room->ledger, order);
    } else {
        order_carry_out(room->ledger, order);
        act_on_order(room, order);
    }
}

bool room_carry_out(room *room, order *order) {
    relay_send(room, order);
    if (room->is_node) {
        room->awaited = order;
        relay_exchange(room);
        room->awaited = NULL;
        room->unbilled_work -= order->work + WORK_AN_EXCHANGE;
    }
    return job_ok(room->job);
}

// A session pays for each edit as it is taken, so that its rate holds. The cost of a replay is only known
// after.
static void send_edit(room *room, submitter submitter, numbered_edit *numbered) {
    ledger *ledger = room->ledger;
    const edit *edit = &numbered->edit;
    room->has_unsent_edits = true;
    if (edit->kind == EDIT_UNDO || edit->kind == EDIT_REDO || edit->kind == EDIT_ROAD) {
        room_carry_out(room, &(order){ORDER_EDIT, submitter, .numbered = *numbered});
        return;
    }
    order_journal_edit(ledger, submitter, numbered);
    bool is_brush =
        !edit_object(edit) && !edit_check(&ledger->land, &ledger->header.layers, submitter.author, edit);
    room->unbilled_work -= 1 + (is_brush ? edit_work(&ledger->land.grid, edit) : 1);
}

void relay_edit(session *session, numbered_edit *numbered) {
    room *room = session->room;
    submitter submitter = {session->visitor.id, {session->visitor.person, session->link.role}, room->now_ms};
    if (room->is_node) {
        send_edit(room, submitter, numbered);
    } else {
        refusal why = ledger_submit(room->ledger, submitter, numbered);
        report_edit(session, numbered->number, why);
        count_edit(room, why);
    }
}
