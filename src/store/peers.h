// What is kept for each peer: how many of its edits have been taken, and the strokes that it can undo.
#pragma once

#include "store/records.h"
#include "world/key_table.h"
#include "world/protocol.h"

typedef struct stroke {
    uint64_t first; // the sequence number of its first edit
    rect columns;
    bool concerns_objects;
} stroke;

typedef struct peer {
    peer_progress progress;
    refused_edit last_refused;
    uint64_t open_stroke;       // the peer's own number for the last stroke, while edits may still join it
    stroke strokes[UNDO_DEPTH]; // the undoable, oldest first, and then the redoable
    bool is_dirty;
} peer;

typedef struct peers {
    records *records;
    key_table cached;
    uint32_t dirty_count;
} peers;

// A peer that is not known yet has done nothing. The pointer lasts until peers_evict. NULL on failure.
peer *peers_get(peers *peers, uint64_t id);

void peers_mark_dirty(peers *peers, peer *peer);
bool peers_settle(peers *peers);

// Only once they are settled, or to discard them.
void peers_evict(peers *peers);

// Forgets those that have done nothing since they were settled.
void peers_evict_idle(peers *peers);

// The stroke that an edit with this sequence number belongs to. A new one ends all redoing.
stroke *peer_stroke(peer *peer, uint64_t peer_stroke_number, uint64_t sequence);
