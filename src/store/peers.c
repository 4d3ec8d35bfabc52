#include "store/peers.h"

#include "base/memory.h"

#include <string.h>

static void peer_layout(wire *wire, record_id, void *value) {
    peer *peer = value;
    wire_progress(wire, &peer->progress);
    wire_refused(wire, &peer->last_refused);
    wire_u64(wire, &peer->open_stroke);
    wire->failed |= peer->progress.undoable + peer->progress.redoable > UNDO_DEPTH;
    for (int i = 0; !wire->failed && i < peer->progress.undoable + peer->progress.redoable; i++) {
        wire_u64(wire, &peer->strokes[i].first);
        wire_area(wire, &peer->strokes[i].columns);
        wire_bool(wire, &peer->strokes[i].concerns_objects);
    }
}

peer *peers_get(peers *peers, uint64_t id) {
    peer *peer = key_table_get(&peers->cached, id);
    if (!peer && (peer = key_table_obtain(peers->records->job, &peers->cached, id, sizeof *peer))) {
        record_find(peers->records, &(record_id){REGION_PEERS, id}, AT_OR_BEFORE, peer_layout, peer);
    }
    return job_ok(peers->records->job) ? peer : NULL;
}

void peers_mark_dirty(peers *peers, peer *peer) {
    peers->dirty_count += !peer->is_dirty;
    peer->is_dirty = true;
}

bool peers_settle(peers *peers) {
    for (EACH_SLOT(slot, &peers->cached)) {
        peer *peer = slot->value;
        if (peer->is_dirty &&
            !record_put(peers->records, (record_id){REGION_PEERS, slot->key}, peer_layout, peer)) {
            return false;
        }
        peer->is_dirty = false;
    }
    peers->dirty_count = 0;
    return true;
}

void peers_evict(peers *peers) {
    key_table_free_all(&peers->cached);
}

void peers_evict_idle(peers *peers) {
    key_table busy = {0};
    for (EACH_SLOT(slot, &peers->cached)) {
        key_slot *kept =
            ((peer *)slot->value)->is_dirty ? key_table_add(peers->records->job, &busy, slot->key) : NULL;
        if (kept) {
            kept->value = slot->value;
            slot->value = NULL;
        }
    }
    peers_evict(peers);
    peers->cached = busy;
}

stroke *peer_stroke(peer *peer, uint64_t peer_stroke_number, uint64_t sequence) {
    peer_progress *progress = &peer->progress;
    if (peer->open_stroke == 0 || peer->open_stroke != peer_stroke_number || progress->undoable == 0) {
        if (progress->undoable == UNDO_DEPTH) {
            memmove(peer->strokes, peer->strokes + 1, --progress->undoable * sizeof *peer->strokes);
        }
        peer->strokes[progress->undoable++] = (stroke){.first = sequence};
        progress->redoable = 0;
        peer->open_stroke = peer_stroke_number;
    }
    return &peer->strokes[progress->undoable - 1];
}
