// Any bytes as a client's frame to the real room, and as the server's frame to a real replica.
#include "../unit/support/hills.h"
#include "server/room.h"
#include "world/replica.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { SAMPLES = 8, NOW_MS = 1000000, STEPS = 4 };

static job room_job;

static ledger *open_ledger(void *store) {
    static ledger_base base = {.read_samples = hills_read, .layers = {2, {"grass", "rock"}}};
    base.grid = land_grid_of(SAMPLES, SAMPLES, HILLS_SPACING_UM, HILLS_SPACING_UM);
    return ledger_open(&room_job, store, &base, LEDGER_WRITE);
}

static void wake(void *) {
}

// Whatever a client has said, all that the room says must make sense to a replica.
static void converse(room *room, session *session, replica *replica, int64_t now_ms) {
    bytes frame = replica_next_frame(replica);
    session_receive(session, frame.data, frame.size, true, now_ms);
    room_step(room, now_ms);
    frame = session_frame(session);
    assert(replica_receive(replica, frame.data, frame.size) ||
           replica_status_of(replica)->state == REPLICA_ENDED);
    session_frame_sent(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    job replica_job;
    job_begin(&room_job, &(knoll_run_desc){.threads = 1, .memory_bytes = 1 << 30});
    job_begin(&replica_job, &room_job.run);
    store *store = sqlite_store_open(&room_job, &(sqlite_desc){.file = ":memory:"});
    room *room = room_open(
        &room_job, &(room_desc){open_ledger, wake, .url = "https://example.org/", .user = store}, NOW_MS);
    replica *replica =
        replica_create(&replica_job, &(replica_desc){.secret = {{1}}, .read_samples = hills_read});
    replica_watch(replica, (watch){{{0, 0, 3, 3}}, .wants_far = true});
    replica_connect(replica);
    session *welcomed = room_join(room, &(access_link){.role = ACCESS_ADMIN}, NULL);
    session *stranger = room_join(room, &(access_link){.role = ACCESS_EDIT}, NULL);
    converse(room, welcomed, replica, NOW_MS);

    session_receive(welcomed, data, size, true, NOW_MS);
    for (int step = 0; step < STEPS; step++) {
        converse(room, welcomed, replica, NOW_MS + step * 1000);
    }
    session_receive(stranger, data, size, true, NOW_MS + STEPS * 1000);
    room_step(room, NOW_MS + STEPS * 1000);
    assert(room_counts_of(room).store_failures == 0);

    replica_edit(replica, &(edit){EDIT_SMOOTH, .dab = {60000, 60000, 5000, 0, FULL}});
    replica_receive(replica, data, size);
    replica_update(replica, NULL, NULL);
    replica_destroy(replica);

    session_leave(welcomed);
    session_leave(stranger);
    room_close(room);
    room = room_open(&room_job, &(room_desc){open_ledger, wake, .user = store}, NOW_MS);
    assert(room); // what was stored can be read
    room_close(room);
    store->close(store);
    return 0;
}
