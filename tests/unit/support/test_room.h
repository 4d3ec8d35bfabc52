// The real room on the shaky disk, with real replicas on connections that move only when told to.
#pragma once

#include "server/room.h"
#include "world/replica.h"

enum { TEST_LAYERS = 3, MAX_TEST_PEERS = 4 };

typedef struct test_room test_room;

typedef struct test_peer {
    test_room *room;
    job job;
    replica *replica;
    access_role role;
    session *session;  // NULL while the server has none
    bool is_connected; // as the peer believes
    wire up, down;     // frames on their way, each after its length
    refusal last_refusal;
    sentence answer; // the last line, or the reason for failure

    // Optional.
    void (*changed)(void *user, item_key key);
    void *user;
    wire *trace; // see peer_trace.h
} test_peer;

struct test_room {
    job job;
    ledger_base base;
    store *store;
    room *room;
    int64_t now_ms;
    test_peer peers[MAX_TEST_PEERS];
    int peer_count;
};

// On an empty disk. `read_samples` may be NULL for the hills.
void test_room_begin(test_room *room, sample_reader *read_samples);
void test_room_end(test_room *room);

// Kills the server, whatever it was doing, and starts another. With `random`, the power is cut between.
void test_room_crash(test_room *room, uint64_t *random);

// Runs the room if it asks to be run, and puts what it releases on its way.
void test_room_step(test_room *room);

// Connects everyone, and moves frames and the clock until nothing more happens.
void test_room_settle(test_room *room);

// Only `secret` and `read_samples` are taken from `desc`.
test_peer *test_peer_add(test_room *room, access_role role, replica_desc desc);

void test_peer_update(test_peer *peer);
void test_peer_connect(test_peer *peer);

// Frames on their way are lost. Unless the server `notices`, its session lingers.
void test_peer_drop(test_peer *peer, bool notices);

// Each moves one frame, and is false if there was none.
bool test_peer_send(test_peer *peer);
bool test_peer_receive(test_peer *peer);

refusal test_peer_edit(test_peer *peer, edit edit, bool begins_stroke);
