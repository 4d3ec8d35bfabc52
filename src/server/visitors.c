// Who sees whom. A guest is a visitor whose session is on another node.
#include "base/memory.h"
#include "server/room_parts.h"

enum { VISITORS_EVERY_MS = 66 };

typedef struct guest {
    uint64_t node;
    visitor visitor;
} guest;

static bool sees(const watch *watch, const room *room, const presence *presence) {
    const land_grid *grid = &room->ledger->land.grid;
    return watch_meets(watch, land_column_at(grid, presence->eye)) ||
           (presence->brush_radius_mm && watch_meets(watch, land_column_at(grid, presence->brush)));
}

static wire *begin_message(room *room, server_tag tag) {
    room->message.at = 0;
    wire_put_tag(&room->message, tag);
    return &room->message;
}

static void deliver(session *session) {
    wire_append(&session->outbox, session->room->message.data, session->room->message.at);
}

// Those who saw where it was must hear that it has gone.
static void tell_of_visitor(room *room, visitor *visitor, const presence *before, bool is_news) {
    const land_grid *grid = &room->ledger->land.grid;
    const presence *now = &visitor->presence;
    rect places[] = {land_column_at(grid, now->eye), land_column_at(grid, now->brush),
                     land_column_at(grid, before->eye), land_column_at(grid, before->brush)};
    rect bounds =
        area_around_both(area_around_both(places[0], places[1]), area_around_both(places[2], places[3]));
    wire_visitor(begin_message(room, SERVER_VISITOR), visitor);
    for (size_t i = 0; i < room->session_count; i++) {
        if (!is_news && !areas_meet(room->watch_bounds[i], bounds)) {
            continue;
        }
        session *session = room->sessions[i];
        bool is_told = is_news && session->watch.wants_far;
        for (int place = 0; place < COUNT_OF(places) && !is_told; place++) {
            is_told = watch_meets(&session->watch, places[place]);
        }
        if (is_told && &session->visitor != visitor) {
            deliver(session);
        }
    }
}

static void tell_of_departure(room *room, uint64_t id) {
    wire_u64(begin_message(room, SERVER_LEFT), &id);
    for (size_t i = 0; i < room->session_count; i++) {
        if (room->sessions[i]->is_welcome && !room->sessions[i]->is_over) {
            deliver(room->sessions[i]);
        }
    }
}

void visitors_note_change(session *session) {
    session->has_moved = session->is_visible;
    due_by(&session->room->visitors_at_ms, session->room->now_ms + VISITORS_EVERY_MS);
}

void visitors_tell(room *room) {
    for (size_t i = 0; i < room->session_count; i++) {
        session *mover = room->sessions[i];
        if (mover->has_moved) {
            tell_of_visitor(room, &mover->visitor, &mover->shown, mover->is_news);
            relay_send(room, &(order){ORDER_VISITOR, .visit = {mover->visitor, mover->is_news}});
            mover->shown = mover->visitor.presence;
            mover->has_moved = mover->is_news = false;
        }
    }
}

void visitors_note_departure(session *leaver) {
    room *room = leaver->room;
    if (!leaver->is_visible) {
        return;
    }
    leaver->is_visible = leaver->has_moved = false;
    tell_of_departure(room, leaver->visitor.id);
    if (room->ledger) {
        relay_send(room, &(order){ORDER_LEFT, .visit.visitor.id = leaver->visitor.id});
    }
}

static void introduce(session *session, const watch *before, visitor *other) {
    const room *room = session->room;
    if ((session->watch.wants_far && !before->wants_far) ||
        (sees(&session->watch, room, &other->presence) && !sees(before, room, &other->presence))) {
        wire_put_tag(&session->outbox, SERVER_VISITOR);
        wire_visitor(&session->outbox, other);
    }
}

void visitors_introduce(session *session, const watch *before) {
    room *room = session->room;
    for (size_t i = 0; i < room->session_count; i++) {
        if (room->sessions[i] != session && room->sessions[i]->is_visible) {
            introduce(session, before, &room->sessions[i]->visitor);
        }
    }
    for (EACH_SLOT(slot, &room->guests)) {
        introduce(session, before, &((guest *)slot->value)->visitor);
    }
}

// ---- Guests

void visitors_take_guest(room *room, uint64_t node, const visitor *visitor, bool is_news) {
    guest *guest = key_table_obtain(room->job, &room->guests, visitor->id, sizeof *guest);
    if (guest) {
        presence before = guest->node ? guest->visitor.presence : visitor->presence;
        is_news |= !guest->node;
        *guest = (struct guest){node, *visitor};
        tell_of_visitor(room, &guest->visitor, &before, is_news);
    }
}

void visitors_drop_guest(room *room, uint64_t node, uint64_t id) {
    const guest *guest = key_table_get(&room->guests, id);
    if (guest && (guest->node == node || node == ANY_NODE)) {
        memory_free(key_table_remove(&room->guests, id));
        tell_of_departure(room, id);
    }
}

void visitors_drop_orphans(room *room, const cluster *cluster) {
    SCOPED uint64_t *orphans = NULL;
    size_t count = 0;
    for (EACH_SLOT(slot, &room->guests)) {
        if (!cluster_has_node(cluster, ((guest *)slot->value)->node) &&
            RESERVE(room->job, orphans, count + 1)) {
            orphans[count++] = slot->key;
        }
    }
    while (count) {
        visitors_drop_guest(room, ANY_NODE, orphans[--count]);
    }
}

void visitors_answer_roll_call(room *room) {
    for (size_t i = 0; i < room->session_count; i++) {
        visitors_note_change(room->sessions[i]);
    }
}
