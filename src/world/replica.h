// One peer's copy of the shared world: what the server has confirmed, with the peer's own pending edits
// on top. It does no I/O. Its owner carries frames to and from a socket, and reconnects when that drops:
//
//     on open:     replica_connect
//     on a frame:  replica_receive, and close the socket if that is false
//     on close:    replica_disconnect, and connect again in a while unless the state is REPLICA_ENDED
//     each frame:  replica_watch, replica_edit and so on; send every replica_next_frame; replica_update
//
// Edits made while there is no connection wait, and are applied exactly once.
#pragma once

#include "world/protocol.h"

enum { MAX_PENDING_EDITS = 100000 };

typedef struct replica_desc {
    secret secret;  // the last welcome's, which should be kept for good; zeros the first time
    uint64_t nonce; // random. A later replica that has the same one carries on its undo history,
                    // but two at once must not.
    const char *name;

    // The base, where the owner has it. Elsewhere flattening, smoothing and roads show once the server
    // has answered. With NULL, the replica only sends: it predicts nothing.
    sample_reader *read_samples;

    // Optional. The server turned down an edit that had seemed fine, and its effect is taken back.
    void (*refused)(void *user, refused_edit refused);
    void (*answered)(void *user, const answer_line *answer);
    void *user;
} replica_desc;

typedef enum replica_state {
    REPLICA_OFFLINE,
    REPLICA_JOINING,
    REPLICA_ONLINE,
    REPLICA_ENDED, // for good; `trouble` says why
} replica_state;

typedef struct replica_status {
    replica_state state;
    bool is_synced;         // everything under the last watch has arrived
    uint64_t made;          // the number of the last edit; those after progress.saved are pending
    peer_progress progress; // its undo and redo counts leave out pending edits
    uint64_t forgotten;     // saved edits that the server no longer has, as after a backup is restored
    sentence trouble;       // empty, or why edits are not being saved
} replica_status;

typedef struct replica replica;

// The job must outlive the replica, and fails only when memory runs out.
replica *replica_create(job *job, const replica_desc *desc);
void replica_destroy(replica *replica);

void replica_connect(replica *replica);
void replica_disconnect(replica *replica);
bool replica_receive(replica *replica, const void *frame, size_t size);

// Empty when there is no more to send. The bytes last until the next call on the replica.
bytes replica_next_frame(replica *replica);

const replica_status *replica_status_of(const replica *replica);

// Who we are, the world's grid and base hash, and its layers. NULL until the first welcome.
const welcome *replica_welcome(const replica *replica);

// What to show, once there is a welcome. It holds every item that watch_keeps. Where a column has no
// ITEM_HEIGHTS, ITEM_PAINT or ITEM_PLANTS, its ITEM_COARSE (at most a second behind) stands in, if it has
// one. Pointers to items last until the next receive, edit or update.
const land *replica_land(const replica *replica);

// Replays pending edits if the confirmed world has moved, and then reports each item whose shown value
// may have changed since the last call. One that has gone reads as NULL. `changed` may be NULL.
void replica_update(replica *replica, void (*changed)(void *user, item_key key), void *user);

// Areas are cut to MAX_WATCH_SIDE. Use one around the camera and one around the brush. Calls that change
// nothing send nothing.
void replica_watch(replica *replica, watch watch);

// The edits from here to the next call are undone together.
void replica_begin_stroke(replica *replica);

// Shows the edit at once and queues it, unless it is refused here and now. The old course of a road that
// is reshaped goes when the server has answered, as does an undone stroke where others have since worked.
refusal replica_edit(replica *replica, const edit *edit);

// Others see us once we have a presence. Both are false, and do nothing, for a value that the protocol cannot
// carry.
bool replica_set_presence(replica *replica, const presence *presence);
bool replica_set_name(replica *replica, const char *name);

// The others, starting after NULL. A visitor's presence is current only while it is under our watch.
const visitor *replica_next_visitor(const replica *replica, const visitor *after);

// Sends one of the commands in docs/serving.md, such as "checkpoints"; `answered` gets the reply.
// It does not wait for pending edits. False if there is no connection, or the text is not plain.
bool replica_ask(replica *replica, const char *text);
