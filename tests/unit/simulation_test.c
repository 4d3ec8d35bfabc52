// Peers edit across chunk and region borders while connections drop, the disk fills, the server dies in
// the middle of writing and the power fails. Then every edit must be in the history exactly once, and the
// server, every replica and the WASM build must all equal the plain definition of that history.
// KNOLL_SIMULATION_SEEDS asks for a longer run.
#include "base/memory.h"
#include "support/hills.h"
#include "support/peer_trace.h"
#include "support/plain_world.h"
#include "support/shaky_disk.h"
#include "support/test.h"
#include "support/test_room.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUICK_SEEDS = 24,
    SEEDS_A_WASM_RUN = 100,
    TURNS = 500,
    PEERS = 3,
    CORNER_M = REGION_SIDE * CHUNK_SIDE, // where four regions meet
    SPREAD_M = 90,
    OBJECT_IDS = 4,
};

typedef struct made_edit {
    edit edit;
    int stroke;
} made_edit;

typedef struct actor {
    test_peer *peer;
    made_edit made[TURNS];
    int made_count, stroke;
    key_table drawn; // a copy of what it shows, kept up only by the replica's reports of change
    watch watch;
} actor;

typedef struct simulation {
    uint64_t seed, random;
    job job;
    test_room room;
    actor actors[PEERS];
    deed deeds[TURNS];
    size_t deed_count;
} simulation;

static simulation sim;
static uint64_t deeds_seen[DEED_KINDS], crashes, failures;

static int between(int low, int high) {
    return low + (int)(test_random(&sim.random) % (uint32_t)(high - low + 1));
}

static bool one_in(int count) {
    return between(1, count) == 1;
}

// ---- Acting

static bool read_unreliably(void *, rect samples, int32_t *heights_mm) {
    return !one_in(3) && hills_read(NULL, samples, heights_mm);
}

static point_mm somewhere(void) {
    int32_t x_mm = (CORNER_M + between(-SPREAD_M, SPREAD_M)) * 1000 + between(0, 999);
    int32_t z_mm = (CORNER_M + between(-SPREAD_M, SPREAD_M)) * 1000 + between(0, 999);
    return (point_mm){x_mm, between(10000, 40000), z_mm};
}

static edit random_edit(void) {
    static const edit_kind kinds[] = {EDIT_RAISE,  EDIT_RAISE,  EDIT_RAISE,  EDIT_FLATTEN, EDIT_FLATTEN,
                                      EDIT_SMOOTH, EDIT_SMOOTH, EDIT_PAINT,  EDIT_PLANTS,  EDIT_DIG,
                                      EDIT_FILL,   EDIT_ROAD,   EDIT_PLACE,  EDIT_PLACE,   EDIT_MOVE,
                                      EDIT_REMOVE, EDIT_LOCK,   EDIT_UNLOCK, EDIT_UNDO,    EDIT_UNDO,
                                      EDIT_UNDO,   EDIT_REDO,   EDIT_REDO,   EDIT_SETTING};
    edit edit;
    memset(&edit, 0, sizeof edit);
    edit.kind = kinds[between(0, COUNT_OF(kinds) - 1)];
    edit.id = between(1, OBJECT_IDS);
    point_mm at = somewhere();
    if (edit.kind <= EDIT_PLANTS) {
        int value = edit.kind == EDIT_PAINT ? between(0, TEST_LAYERS) : between(-FULL, FULL);
        edit.dab = (dab){at.x,
                         at.z,
                         between(500, 24000),
                         between(0, FULL),
                         between(100, FULL),
                         edit.kind <= EDIT_FLATTEN ? value * 30 : value};
    } else if (edit.kind == EDIT_DIG || edit.kind == EDIT_FILL) {
        edit.bore =
            (bore){at, {at.x + between(-4000, 4000), at.y, at.z + between(-4000, 4000)}, between(500, 3000)};
    } else if (edit.kind == EDIT_ROAD) {
        edit.id = between(1, 2);
        edit.road = (road){
            one_in(5) ? 0 : 2, between(500, 2000), between(0, 3000), between(0, TEST_LAYERS),
            .points = {at, {at.x + between(-30000, 30000), at.y + 900, at.z + between(-30000, 30000)}}};
    } else if (edit.kind == EDIT_SETTING) {
        edit.value = between(0, FULL);
    } else {
        edit.prop = (prop){"tree", {at, between(0, 359999), between(1, 3 * FULL), one_in(2)}};
    }
    return edit;
}

static void make_edit(actor *actor) {
    edit edit = random_edit();
    bool begins_stroke = actor->stroke == 0 || one_in(2);
    actor->stroke += begins_stroke;
    if (!test_peer_edit(actor->peer, edit, begins_stroke)) {
        actor->made[actor->made_count++] = (made_edit){edit, actor->stroke};
    }
}

static void look_elsewhere(actor *actor) {
    int corner = CORNER_M / CHUNK_SIDE;
    actor->watch = (watch){.wants_far = !one_in(4)};
    for (int i = 0; i < WATCH_AREAS; i++) {
        actor->watch.columns[i] =
            (rect){corner + between(-3, 0), corner + between(-3, 0), between(0, 4), between(1, 4)};
    }
    replica_watch(actor->peer->replica, actor->watch);
    replica_set_presence(actor->peer->replica, &(presence){.eye = somewhere()});
}

static void take_back_mistakes(actor *admin) {
    const welcome *target = replica_welcome(sim.actors[between(0, PEERS - 1)].peer->replica);
    int choice = between(0, 3);
    path ask = choice == 0   ? path_format("checkpoint here")
               : choice == 1 ? path_format("restore %d", between(1, 3))
                             : path_format("revert %" PRIx64 " %ds", target ? target->author.person : 1,
                                           between(1, 40));
    replica_ask(admin->peer->replica, ask.text);
}

static void draw(void *user, item_key key) {
    actor *actor = user;
    item_copy(key_kind(key), key_table_obtain(&sim.job, &actor->drawn, key, item_size(key_kind(key))),
              land_item(replica_land(actor->peer->replica), key));
}

static void crash(void) {
    test_room_crash(&sim.room, one_in(3) ? NULL : &sim.random);
    crashes++;
}

static void meet_misfortune(actor *actor) {
    int choice = between(0, 9);
    if (choice <= 3) {
        test_peer_drop(actor->peer, one_in(2));
    } else if (choice == 4) {
        crash();
    } else if (choice <= 6) {
        shaky_disk_fail_after(between(0, 20));
    } else if (choice == 7) {
        shaky_disk_set_full(true);
    } else {
        sim.room.now_ms += one_in(4) ? 11 * 60 * 1000 : 25 * 1000; // long enough to rest, or for a checkpoint
    }
}

static void take_turn(void) {
    actor *actor = &sim.actors[between(0, PEERS - 1)];
    test_peer *peer = actor->peer;
    int choice = between(0, 99);
    if (choice < 40) {
        make_edit(actor);
    } else if (choice < 45) {
        look_elsewhere(actor);
    } else if (choice < 49) {
        meet_misfortune(actor);
    } else if (choice < 51) {
        take_back_mistakes(&sim.actors[0]);
    } else if (choice < 56 && room_ledger(sim.room.room)) {
        ledger_settle(room_ledger(sim.room.room));
    } else if (choice < 66) {
        shaky_disk_set_full(false);
        test_peer_update(peer);
    } else if (!peer->is_connected) {
        test_peer_connect(peer);
    }
    if (one_in(2)) {
        test_peer_send(peer);
    }
    if (one_in(2)) {
        test_peer_receive(peer);
    }
    sim.room.now_ms += between(0, 200);
    if (one_in(2)) {
        test_room_step(&sim.room);
    }
    if (shaky_disk_has_failed() && one_in(2)) { // the server died there, or its disk came back
        failures++;
        one_in(3) ? shaky_disk_fail_after(-1) : crash();
    }
}

// ---- Judging

#define require(condition) ((condition) || (printf("seed %" PRIu64 ": %s\n", sim.seed, #condition), false))

static bool read_history(ledger *ledger) {
    rect world = area_in_squares(ledger->land.grid.nodes, CHUNK_SIDE);
    sim.deed_count = ledger->sequence;
    memset(sim.deeds, 0, sizeof sim.deeds);
    for (int pass = 0; pass < 2; pass++) {
        ON_EXIT(deed_list_free) deed_list list = {0};
        assert_job(ledger->job, history_gather(&ledger->history, 0, pass ? &world : NULL, &list));
        for (size_t i = 0; i < list.count; i++) {
            assert_in_range(list.places[i].sequence, 1, TURNS);
            deed_list_get(&list, i, &sim.deeds[list.places[i].sequence - 1]);
        }
    }
    for (size_t i = 0; i < sim.deed_count; i++) {
        deeds_seen[sim.deeds[i].kind]++;
        if (!require(sim.deeds[i].sequence == i + 1)) {
            return false;
        }
    }
    return true;
}

static bool deed_is_of(const deed *deed, const edit *made) {
    if (deed->kind != DEED_EDIT) {
        return made->kind == (deed->kind == DEED_UNDO ? EDIT_UNDO : EDIT_REDO);
    }
    edit edits[] = {deed->edit, *made};
    wire encoded[] = {wire_writer(&sim.job), wire_writer(&sim.job)};
    for (int i = 0; i < 2; i++) {
        if (edits[i].kind == EDIT_ROAD) { // the server numbers a road, and blanks one that is removed
            edits[i].road = edits[i].road.point_count ? edits[i].road : (road){0};
            edits[i].road.version = 0;
        }
        wire_edit(&encoded[i], &edits[i]);
    }
    bool same =
        encoded[0].at == encoded[1].at && memcmp(encoded[0].data, encoded[1].data, encoded[0].at) == 0;
    wire_free(&encoded[0]);
    wire_free(&encoded[1]);
    return same;
}

static bool may_be_refused(const edit *edit) {
    return edit->kind >= EDIT_ROAD && edit->kind != EDIT_SETTING;
}

// The actor's deeds must be its edits, in order and once each, and each undo must name its last stroke.
static bool history_holds_its_edits(const actor *actor) {
    uint64_t person = replica_welcome(actor->peer->replica)->author.person;
    uint64_t strokes[TURNS] = {0};
    int undoable = 0;
    int next = 0;
    for (const deed *deed = sim.deeds; deed < sim.deeds + sim.deed_count; deed++) {
        if (deed->person != person || deed->kind == DEED_REVERT) {
            continue;
        }
        while (next < actor->made_count && !deed_is_of(deed, &actor->made[next].edit) &&
               may_be_refused(&actor->made[next].edit)) {
            next++;
        }
        if (!require(next < actor->made_count && deed_is_of(deed, &actor->made[next].edit))) {
            return false;
        }
        next++;
        if (deed->kind == DEED_EDIT && deed->stroke == deed->sequence) {
            strokes[undoable++] = deed->stroke;
        }
        undoable += deed->kind == DEED_REDO;
        if (deed->stroke && !require(undoable > 0 && deed->stroke == strokes[undoable - 1])) {
            return false;
        }
        undoable -= deed->kind == DEED_UNDO;
    }
    while (next < actor->made_count && may_be_refused(&actor->made[next].edit)) {
        next++;
    }
    const replica_status *status = replica_status_of(actor->peer->replica);
    return require(next == actor->made_count) && require(status->progress.saved == status->made) &&
           require(status->forgotten == 0) && require(status->is_synced) &&
           require(status->progress.undoable == undoable);
}

static bool item_is_right(const plain_world *plain, item_key key) {
    const land *server = &room_ledger(sim.room.room)->land;
    item_kind kind = key_kind(key);
    const void *truth = land_item(&plain->land, key);
    coarse_chunk coarse;
    if (kind == ITEM_COARSE) {
        coarse = coarse_chunk_of(land_item(&plain->land, chunk_key(ITEM_HEIGHTS, key_place(key))),
                                 land_item(&plain->land, chunk_key(ITEM_PAINT, key_place(key))),
                                 land_item(&plain->land, chunk_key(ITEM_PLANTS, key_place(key))));
        truth = &coarse;
    }
    bool right = require(items_equal(kind, land_item(server, key), truth));
    for (actor *actor = sim.actors; right && actor < sim.actors + PEERS; actor++) {
        const void *expected = watch_keeps(&actor->watch, &server->grid, key, truth) ? truth : NULL;
        right = require(items_equal(kind, land_item(replica_land(actor->peer->replica), key), expected)) &&
                require(items_equal(kind, key_table_get(&actor->drawn, key), expected));
        if (actor->peer->trace && expected) {
            wire_put_tag(actor->peer->trace, TRACE_EXPECT);
            wire_key(actor->peer->trace, &key);
            wire_item(actor->peer->trace, kind, (void *)expected);
        }
    }
    return right;
}

static bool everyone_agrees(ledger *ledger) {
    ON_EXIT(plain_world_free) plain_world plain;
    plain_world_begin(&plain, &sim.job, &ledger->land);
    plain_world_live_through(&plain, sim.deeds, sim.deed_count);

    ON_EXIT(key_table_free) key_table keys = {0};
    for (uint32_t i = 0; i < ledger->shelf.count; i++) {
        key_table_add(&sim.job, &keys, ledger->shelf.entries[i].key);
    }
    for (int i = 0; i <= PEERS; i++) {
        for (EACH_SLOT(slot, i < PEERS ? &sim.actors[i].drawn : &plain.items)) {
            key_table_add(&sim.job, &keys, slot->key);
        }
    }
    for (EACH_SLOT(slot, &keys)) {
        if (!item_is_right(&plain, slot->key)) {
            printf("item %016" PRIx64 "\n", slot->key);
            return false;
        }
    }
    return true;
}

static bool judge(void) {
    ledger *ledger = room_ledger(sim.room.room);
    bool passes = read_history(ledger);
    for (int i = 0; passes && i < PEERS; i++) {
        passes = history_holds_its_edits(&sim.actors[i]);
    }
    return passes && everyone_agrees(ledger);
}

static void gather_actors(wire *trace) {
    for (int i = 0; i < PEERS; i++) {
        actor *actor = &sim.actors[i];
        replica_desc desc = {.secret = {{i + 1}}, .read_samples = i == 1 ? read_unreliably : hills_read};
        *actor = (struct actor){test_peer_add(&sim.room, i ? ACCESS_EDIT : ACCESS_ADMIN, desc)};
        actor->peer->changed = draw;
        actor->peer->user = actor;
        look_elsewhere(actor);
    }
    sim.actors[0].peer->trace = trace;
    wire_put_tag(trace, TRACE_BEGIN);
}

static bool simulate(uint64_t seed, wire *trace) {
    sim.seed = sim.random = seed;
    test_room_begin(&sim.room, NULL);
    gather_actors(trace);
    test_room_settle(&sim.room);
    for (int turn = 0; turn < TURNS; turn++) {
        take_turn();
    }
    shaky_disk_fail_after(-1);
    shaky_disk_set_full(false);
    test_room_settle(&sim.room);
    bool passes = judge();

    // And all of it is on the disk.
    if (passes && one_in(2)) {
        crash();
        test_room_settle(&sim.room);
        passes = judge();
    }
    test_room_end(&sim.room);
    for (int i = 0; i < PEERS; i++) {
        key_table_free_all(&sim.actors[i].drawn);
    }
    return passes;
}

static void run_in_wasm(wire *trace) {
    // NOLINTNEXTLINE(bugprone-command-processor)
    FILE *node = popen("node tests/wasm/traced_peer.mjs \"$KNOLL_BUILD/traced_peer.wasm\"", "w");
    assert_non_null(node);
    fwrite(trace->data, 1, trace->at, node);
    assert_int_equal(pclose(node), 0);
    trace->at = 0;
}

TEST(nothing_is_lost_or_doubled_and_every_peer_agrees) {
    const char *wanted = getenv("KNOLL_SIMULATION_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : QUICK_SEEDS;
    job_begin(&sim.job, NULL);
    wire trace = wire_writer(&sim.job);
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        assert_true(simulate(seed, &trace));
        if (seed % SEEDS_A_WASM_RUN == 0 || seed == seeds) {
            run_in_wasm(&trace);
        }
    }
    wire_free(&trace);
    printf("%" PRIu64 " seeds, %" PRIu64 " crashes, %" PRIu64 " disk failures\n", seeds, crashes, failures);
    for (int kind = 0; kind < DEED_KINDS; kind++) {
        assert_true(deeds_seen[kind] > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_is_lost_or_doubled_and_every_peer_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
