// A replica in WASM that is given what a native one was, and must end with the same items.
#include "../unit/support/hills.h"
#include "../unit/support/peer_trace.h"
#include "world/replica.h"

#include <stdlib.h>

void *reserve(size_t size);
int follow(const uint8_t *trace, size_t size);

void *reserve(size_t size) {
    return malloc(size);
}

static bool take_edit(replica *replica, wire *reader) {
    edit edit;
    wire_edit(reader, &edit);
    return replica_edit(replica, &edit) == REFUSED_NOT;
}

static bool has_item(replica *replica, wire *reader) {
    static any_item expected;
    item_key key = 0;
    wire_key(reader, &key);
    wire_item(reader, key_kind(key), &expected);
    return items_equal(key_kind(key), land_item(replica_land(replica), key), &expected);
}

// Returns the number of items that were as expected, or -1 at the first that is not.
int follow(const uint8_t *trace, size_t size) {
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 1 << 30});
    replica *replica = NULL;
    int items = 0;
    wire reader = wire_reader(trace, size);
    while (wire_has_more(&reader)) {
        trace_step step = TRACE_BEGIN;
        wire_enum(&reader, &step, TRACE_STEPS);
        if (step == TRACE_BEGIN) {
            replica_destroy(replica);
            replica = replica_create(&job, &(replica_desc){.read_samples = hills_read});
        } else if (step == TRACE_CONNECT) {
            replica_connect(replica);
        } else if (step == TRACE_DISCONNECT) {
            replica_disconnect(replica);
        } else if (step == TRACE_UPDATE) {
            replica_update(replica, NULL, NULL);
        } else if (step == TRACE_STROKE) {
            replica_begin_stroke(replica);
        } else if (step == TRACE_FRAME) {
            uint64_t frame_size = 0;
            wire_u64(&reader, &frame_size);
            replica_receive(replica, reader.data + reader.at, frame_size);
            reader.at += frame_size;
        } else if (step == TRACE_EDIT ? !take_edit(replica, &reader) : !has_item(replica, &reader)) {
            return -1;
        }
        items += step == TRACE_EXPECT;
    }
    return reader.failed ? -1 : items;
}
