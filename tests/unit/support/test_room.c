#include "test_room.h"

#include "hills.h"
#include "peer_trace.h"
#include "shaky_disk.h"
#include "test.h"

#include <string.h>

enum { START_S = 1700000000, SETTLING_ROUNDS = 2000, QUIET_MS = 2000, LINGERING_SESSIONS = 64 };

// Sessions whose peers have gone without the server's knowing.
static session *lingering[LINGERING_SESSIONS];
static int lingering_count;

static ledger *open_ledger(void *user) {
    test_room *room = user;
    return ledger_open(&room->job, room->store, &room->base, LEDGER_WRITE);
}

static void wake(void *) {
}

static void start(test_room *room) {
    job_begin(&room->job, NULL);
    room->store = sqlite_store_open(&room->job, &(sqlite_desc){.file = "/edits.db", .vfs = SHAKY_DISK});
    assert_job(&room->job, room->store);
    room->room = room_open(&room->job, &(room_desc){open_ledger, wake, .user = room}, room->now_ms);
    assert_job(&room->job, room->room);
}

static void stop(test_room *room) {
    while (lingering_count) {
        session_leave(lingering[--lingering_count]);
    }
    for (test_peer *peer = room->peers; peer < room->peers + room->peer_count; peer++) {
        if (peer->session) {
            session_leave(peer->session);
            peer->session = NULL;
        }
    }
    room_close(room->room);
    room->store->close(room->store);
    assert_int_equal(room->job.memory_used_bytes, 0);
}

void test_room_begin(test_room *room, sample_reader *read_samples) {
    shaky_disk_reset();
    memset(room, 0, sizeof *room);
    room->now_ms = (int64_t)START_S * 1000;
    room->base = (ledger_base){
        .hash = {{1}},
        .grid = land_grid_of(HILLS_SAMPLES, HILLS_SAMPLES, HILLS_SPACING_UM, HILLS_SPACING_UM),
        .read_samples = read_samples ? read_samples : hills_read,
        .layers = {TEST_LAYERS, {"grass", "rock", "cobbles"}},
    };
    start(room);
}

void test_room_end(test_room *room) {
    stop(room);
    for (test_peer *peer = room->peers; peer < room->peers + room->peer_count; peer++) {
        replica_destroy(peer->replica);
        wire_free(&peer->up);
        wire_free(&peer->down);
    }
}

void test_room_crash(test_room *room, uint64_t *random) {
    shaky_disk_fail_after(0); // so that closing saves nothing
    stop(room);
    if (random) {
        shaky_disk_cut_power(random);
    }
    shaky_disk_fail_after(-1);
    shaky_disk_set_full(false);
    start(room);
}

static void put_frame(wire *queue, bytes frame) {
    wire_u64(queue, &(uint64_t){frame.size});
    wire_append(queue, frame.data, frame.size);
}

// Returns how many bytes of the queue the frame takes.
static size_t first_frame(const wire *queue, bytes *frame) {
    wire reader = wire_reader(queue->data, queue->at);
    uint64_t size = 0;
    wire_u64(&reader, &size);
    *frame = (bytes){queue->data + reader.at, size};
    return reader.at + size;
}

void test_room_step(test_room *room) {
    if (room_next_step_ms(room->room, room->now_ms) == 0) {
        room_step(room->room, room->now_ms);
    }
    for (test_peer *peer = room->peers; peer < room->peers + room->peer_count; peer++) {
        // A connection takes a frame only once the last has arrived, as a slow one would.
        if (peer->session && peer->down.at == 0 && session_frame(peer->session).size) {
            put_frame(&peer->down, session_frame(peer->session));
            session_frame_sent(peer->session);
        }
        if (peer->session && session_is_over(peer->session) && !session_frame(peer->session).size) {
            session_leave(peer->session);
            peer->session = NULL;
        }
    }
}

void test_room_settle(test_room *room) {
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        bool moved = false;
        test_room_step(room);
        for (test_peer *peer = room->peers; peer < room->peers + room->peer_count; peer++) {
            if (!peer->is_connected && replica_status_of(peer->replica)->state != REPLICA_ENDED) {
                test_peer_connect(peer);
            }
            moved |= test_peer_receive(peer);
            moved |= test_peer_send(peer);
            test_peer_update(peer);
        }
        int64_t wait_ms = room_next_step_ms(room->room, room->now_ms);
        if (!moved && !room_trouble(room->room)[0] && (wait_ms < 0 || wait_ms > QUIET_MS)) {
            return;
        }
        room->now_ms += moved ? 0 : wait_ms;
    }
    fail_msg("the room never came to rest: %s", room_trouble(room->room));
}

static void note_refusal(void *peer, refused_edit refused) {
    ((test_peer *)peer)->last_refusal = refused.why;
}

static void note_answer(void *peer, const answer_line *line) {
    if (line->part != ANSWER_DONE) {
        ((test_peer *)peer)->answer = line->sentence;
    }
}

test_peer *test_peer_add(test_room *room, access_role role, replica_desc desc) {
    assert_true(room->peer_count < MAX_TEST_PEERS);
    test_peer *peer = &room->peers[room->peer_count++];
    job_begin(&peer->job, NULL);
    peer->room = room;
    peer->role = role;
    peer->up = peer->down = wire_writer(&peer->job);
    desc.nonce = room->peer_count;
    desc.refused = note_refusal;
    desc.answered = note_answer;
    desc.user = peer;
    peer->replica = replica_create(&peer->job, &desc);
    return peer;
}

static void trace(test_peer *peer, trace_step step) {
    if (peer->trace) {
        wire_put_tag(peer->trace, step);
    }
}

void test_peer_update(test_peer *peer) {
    replica_update(peer->replica, peer->changed, peer->user);
    trace(peer, TRACE_UPDATE);
}

void test_peer_connect(test_peer *peer) {
    test_peer_drop(peer, true);
    peer->session = room_join(peer->room->room, &(access_link){.role = peer->role}, NULL);
    peer->is_connected = true;
    replica_connect(peer->replica);
    trace(peer, TRACE_CONNECT);
}

void test_peer_drop(test_peer *peer, bool notices) {
    if (peer->session && !notices && lingering_count < LINGERING_SESSIONS) {
        lingering[lingering_count++] = peer->session;
    } else if (peer->session) {
        session_leave(peer->session);
    }
    peer->session = NULL;
    peer->is_connected = false;
    peer->up.at = peer->down.at = 0;
    replica_disconnect(peer->replica);
    trace(peer, TRACE_DISCONNECT);
}

bool test_peer_send(test_peer *peer) {
    bytes frame;
    while ((frame = replica_next_frame(peer->replica)).size) {
        assert_true(frame.size <= MAX_CLIENT_FRAME_BYTES);
        put_frame(&peer->up, frame);
    }
    if (!peer->session || peer->up.at == 0 || session_is_full(peer->session)) {
        return false;
    }
    size_t taken = first_frame(&peer->up, &frame);
    size_t half = frame.size / 2;
    session_receive(peer->session, frame.data, half, false, peer->room->now_ms);
    session_receive(peer->session, frame.data + half, frame.size - half, true, peer->room->now_ms);
    wire_drop(&peer->up, taken);
    return true;
}

bool test_peer_receive(test_peer *peer) {
    if (peer->down.at == 0) {
        bool has_closed = peer->is_connected && !peer->session;
        if (has_closed) {
            test_peer_drop(peer, true);
        }
        return has_closed;
    }
    bytes frame;
    size_t taken = first_frame(&peer->down, &frame);
    trace(peer, TRACE_FRAME);
    if (peer->trace) {
        put_frame(peer->trace, frame);
    }
    bool goes_on = replica_receive(peer->replica, frame.data, frame.size);
    wire_drop(&peer->down, taken);
    if (!goes_on) {
        // Only a session that is being closed may say something that makes no sense yet.
        assert_true(!peer->session || replica_status_of(peer->replica)->state != REPLICA_ONLINE);
        test_peer_drop(peer, true);
    }
    return true;
}

refusal test_peer_edit(test_peer *peer, edit edit, bool begins_stroke) {
    if (begins_stroke) {
        trace(peer, TRACE_STROKE);
        replica_begin_stroke(peer->replica);
    }
    refusal why = replica_edit(peer->replica, &edit);
    if (peer->trace && !why) {
        trace(peer, TRACE_EDIT);
        wire_edit(peer->trace, &edit);
    }
    return why;
}
