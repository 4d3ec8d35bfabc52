// What brushes do, and what happens when two people's edits meet. Where a simpler protocol goes wrong
// (floats, frozen deltas, uploaded chunks, inverse undo, resending), each case is here.
#include "support/hills.h"
#include "support/shaky_disk.h"
#include "support/test.h"
#include "support/test_room.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HERE_MM = 128000, PLAIN_MM = 10000, COBBLES = 3 }; // here, four chunks meet

static test_room world;
static test_peer *ann, *bob;

static bool read_plain(void *, rect samples, int32_t *heights_mm) {
    for (int i = 0; i < samples.width * samples.height; i++) {
        heights_mm[i] = PLAIN_MM;
    }
    return true;
}

static test_peer *join(access_role role, secret secret) {
    test_peer *peer =
        test_peer_add(&world, role, (replica_desc){secret, .read_samples = world.base.read_samples});
    replica_watch(peer->replica, (watch){{{0, 0, 4, 4}}, .wants_far = true});
    test_room_settle(&world);
    return peer;
}

static int begin_with(sample_reader *read_samples) {
    test_room_begin(&world, read_samples);
    ann = join(ACCESS_EDIT, (secret){0});
    bob = join(ACCESS_EDIT, (secret){0});
    return 0;
}

static int on_a_plain(void **) {
    return begin_with(read_plain);
}

static int in_the_hills(void **) {
    return begin_with(hills_read);
}

static int finish(void **) {
    test_room_end(&world);
    return 0;
}

static edit brush(edit_kind kind, int32_t radius_mm, int32_t value) {
    return (edit){kind, .dab = {HERE_MM, HERE_MM, radius_mm, FULL / 2, FULL, value}};
}

static edit ball(edit_kind kind, int32_t y_mm, int32_t radius_mm) {
    return (edit){kind, .bore = {{HERE_MM, y_mm, HERE_MM}, {HERE_MM, y_mm, HERE_MM}, radius_mm}};
}

static edit on_prop(edit_kind kind) {
    return (edit){kind, 7, .prop = {"pine", {{HERE_MM, 0, HERE_MM}, .scale = FULL}}};
}

static void make(test_peer *peer, edit edit) {
    assert_int_equal(test_peer_edit(peer, edit, true), REFUSED_NOT);
}

// Waits for the server, and gives the refusal from whichever end made it.
static refusal complete(test_peer *peer, edit edit) {
    peer->last_refusal = REFUSED_NOT;
    refusal at_once = test_peer_edit(peer, edit, true);
    test_room_settle(&world);
    return at_once ? at_once : peer->last_refusal;
}

#define assert_done(peer, ...) assert_int_equal(complete(peer, __VA_ARGS__), REFUSED_NOT)

static const land *server(void) {
    return &room_ledger(world.room)->land;
}

static int32_t height_seen(const land *land, int32_t x_mm, int32_t z_mm) {
    int32_t height_mm = 0;
    assert_true(land_height_at(land, x_mm, z_mm, &height_mm));
    return height_mm;
}

// As everyone has it.
static int32_t height(int32_t x_mm, int32_t z_mm) {
    int32_t height_mm = height_seen(server(), x_mm, z_mm);
    for (int i = 0; i < world.peer_count; i++) {
        assert_int_equal(height_seen(replica_land(world.peers[i].replica), x_mm, z_mm), height_mm);
    }
    return height_mm;
}

static bool is_rock(const land *land, int y) {
    int node = HERE_MM / 1000;
    return land_rock_distance(&land->grid, land_cave_node(land, node, y, node), y,
                              height_seen(land, HERE_MM, HERE_MM)) < 0;
}

static paint_node paint_at(int32_t x_mm, int32_t z_mm) {
    paint_node node;
    land_nodes(server(), ITEM_PAINT, (rect){x_mm / 1000, z_mm / 1000, 1, 1}, &node);
    return node;
}

// ---- One person

static double catmull_rom(const double p[4], double t) {
    return p[1] + 0.5 * t *
                      (p[2] - p[0] +
                       t * (2 * p[0] - 5 * p[1] + 4 * p[2] - p[3] + t * (3 * (p[1] - p[2]) + p[3] - p[0])));
}

TEST(the_base_is_the_catmull_rom_surface_of_the_samples) {
    uint64_t random = 1;
    for (int trial = 0; trial < 500; trial++) {
        int32_t at_mm[2] = {test_random_between(&random, 31000, 250000),
                            test_random_between(&random, 31000, 250000)};
        double x = at_mm[0] * 1000.0 / HILLS_SPACING_UM;
        double z = at_mm[1] * 1000.0 / HILLS_SPACING_UM;
        int32_t samples[4][4];
        hills_read(NULL, (rect){(int)x - 1, (int)z - 1, 4, 4}, samples[0]);
        double rows[4];
        for (int i = 0; i < 4; i++) {
            rows[i] = catmull_rom((double[]){samples[i][0], samples[i][1], samples[i][2], samples[i][3]},
                                  x - floor(x));
        }
        assert_true(fabs(height(at_mm[0], at_mm[1]) - catmull_rom(rows, z - floor(z))) < 1.5);
    }
}

TEST(a_brush_of_any_size_has_its_whole_effect_at_its_centre_and_none_beyond_its_edge) {
    int32_t radii_mm[] = {1, 700, 8000, 100000};
    for (int i = 0; i < COUNT_OF(radii_mm); i++) {
        dab dab = {HERE_MM - 300, HERE_MM + 450, radii_mm[i], 0, FULL, 5000};
        assert_done(ann, (edit){EDIT_RAISE, .dab = dab});
        assert_int_equal(height(dab.x_mm, dab.z_mm), PLAIN_MM + 5000);
        assert_int_equal(height(dab.x_mm + radii_mm[i] + 2000, dab.z_mm), PLAIN_MM);
        dab.value = -5000;
        assert_done(ann, (edit){EDIT_RAISE, .dab = dab});
        assert_true(items_equal(ITEM_HEIGHTS,
                                land_item(server(), chunk_key(ITEM_HEIGHTS, (chunk_place){1, 0, 2})), NULL));
    }
}

TEST(an_edit_shows_before_the_server_has_seen_it) {
    make(ann, brush(EDIT_RAISE, 8000, 5000));
    assert_int_equal(height_seen(replica_land(ann->replica), HERE_MM, HERE_MM), PLAIN_MM + 5000);
    assert_int_equal(height_seen(server(), HERE_MM, HERE_MM), PLAIN_MM);
}

TEST(a_faint_brush_paints_all_the_way_and_back) {
    edit faint = brush(EDIT_PAINT, 3000, COBBLES);
    faint.dab.strength = FULL / 20;
    assert_done(ann, brush(EDIT_PAINT, 3000, 1));
    for (int layer = COBBLES; layer >= 0; layer -= COBBLES) {
        faint.dab.value = layer;
        for (int i = 0; i < 100; i++) {
            make(ann, faint);
        }
        test_room_settle(&world);
        paint_node node = paint_at(HERE_MM, HERE_MM);
        assert_memory_equal(&node, (&(paint_node){{layer ? 255 : 0}, {layer}}), sizeof node);
    }
}

TEST(a_reshaped_road_leaves_no_trace_of_its_old_course) {
    edit road = {
        EDIT_ROAD, 1,
        .road = {2, 1000, 3000, COBBLES, .points = {{50000, 12000, HERE_MM}, {200000, 15000, HERE_MM}}}};
    assert_done(ann, road);
    assert_int_equal(height(125000, HERE_MM + 1000), 13500);
    assert_int_equal(paint_at(125000, HERE_MM).weights[0], 255);
    assert_int_equal(paint_at(125000, HERE_MM + 2000).weights[0], 0);
    int32_t density = 0;
    land_nodes(server(), ITEM_PLANTS, (rect){125, HERE_MM / 1000, 1, 1}, &density);
    assert_int_equal(density, -FULL);

    assert_done(bob, brush(EDIT_RAISE, 8000, 1000));
    road.road.points[0].z = road.road.points[1].z = 200000;
    assert_done(ann, road);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 1000);
    assert_int_equal(paint_at(125000, HERE_MM).weights[0], 0);
    assert_int_equal(height(125000, 200000), 13500);
}

TEST(edits_past_a_limit_are_refused) {
    assert_int_equal(complete(ann, brush(EDIT_RAISE, 2049000, 1)), REFUSED_TOO_LARGE);
    assert_int_equal(complete(ann, ball(EDIT_DIG, 0, 33000)), REFUSED_TOO_LARGE);
    assert_int_equal(complete(ann, brush(EDIT_RAISE, 0, 1)), REFUSED_RANGE);
    assert_int_equal(complete(ann, brush(EDIT_PAINT, 1000, TEST_LAYERS + 1)), REFUSED_NO_LAYER);
    assert_int_equal(complete(ann, (edit){EDIT_RAISE, .dab = {-1, 0, 1000}}), REFUSED_OUTSIDE);
    assert_int_equal(complete(ann, (edit){EDIT_UNDO}), REFUSED_NO_STROKE);
    assert_int_equal(complete(join(ACCESS_VIEW, (secret){0}), brush(EDIT_RAISE, 1000, 1)), REFUSED_VIEW_ONLY);
}

// ---- Two at once

TEST(raising_and_lowering_at_once_leave_everyone_the_same_bits) {
    uint64_t random = 2;
    int32_t expected_mm = height(HERE_MM, HERE_MM);
    for (int i = 0; i < 400; i++) {
        int32_t amount_mm = test_random_between(&random, -900, 900);
        make(i % 2 ? ann : bob, brush(EDIT_RAISE, test_random_between(&random, 500, 20000), amount_mm));
        expected_mm += amount_mm;
    }
    test_room_settle(&world);
    assert_int_equal(height(HERE_MM, HERE_MM), expected_mm);
    for (int32_t x_mm = HERE_MM - 20000; x_mm < HERE_MM + 20000; x_mm += 1000) {
        height(x_mm, HERE_MM + 3000);
    }
}

TEST(digging_and_filling_at_once_follow_the_servers_order) {
    make(ann, ball(EDIT_DIG, 4000, 3000));
    make(bob, ball(EDIT_FILL, 4000, 3000));
    test_peer_send(bob);
    test_room_settle(&world);
    assert_false(is_rock(replica_land(ann->replica), 4) || is_rock(replica_land(bob->replica), 4));

    make(ann, ball(EDIT_DIG, 4000, 3000));
    make(bob, ball(EDIT_FILL, 4000, 3000));
    test_peer_send(ann);
    test_room_settle(&world);
    assert_true(is_rock(replica_land(ann->replica), 4) && is_rock(replica_land(bob->replica), 4));
}

TEST(two_flatteners_dig_no_pit) {
    make(ann, brush(EDIT_FLATTEN, 8000, 0));
    make(bob, brush(EDIT_FLATTEN, 8000, 0));
    test_room_settle(&world);
    assert_int_equal(height(HERE_MM, HERE_MM), 0);
}

TEST(two_smoothers_wear_a_spike_down) {
    assert_done(ann, brush(EDIT_RAISE, 1, 1000));
    for (int round = 0, before_mm = PLAIN_MM + 1000; round < 40; round++) {
        make(ann, brush(EDIT_SMOOTH, 4000, 0));
        make(bob, brush(EDIT_SMOOTH, 4000, 0));
        test_room_settle(&world);
        assert_in_range(height(HERE_MM, HERE_MM), PLAIN_MM, before_mm);
        before_mm = height(HERE_MM, HERE_MM);
    }
    assert_true(height(HERE_MM, HERE_MM) < PLAIN_MM + 20);
}

TEST(strokes_in_one_chunk_both_stay) {
    make(ann, (edit){EDIT_RAISE, .dab = {10000, 10000, 3000, 0, FULL, 1000}});
    make(bob, (edit){EDIT_RAISE, .dab = {50000, 50000, 3000, 0, FULL, 2000}});
    test_room_settle(&world);
    assert_int_equal(height(10000, 10000), PLAIN_MM + 1000);
    assert_int_equal(height(50000, 50000), PLAIN_MM + 2000);
}

TEST(a_cave_and_the_ground_over_it_change_at_once) {
    make(ann, ball(EDIT_DIG, 4000, 3000));
    make(bob, brush(EDIT_RAISE, 20000, 10000));
    test_room_settle(&world);
    for (int y = -5; y < 25; y++) {
        assert_int_equal(is_rock(replica_land(ann->replica), y), y < 1 || (y > 7 && y < 20));
    }
}

TEST(undo_under_later_work_digs_no_hole_and_erases_nothing) {
    assert_done(ann, brush(EDIT_RAISE, 20000, 5000));
    assert_done(bob, brush(EDIT_FLATTEN, 4000, 12000));
    assert_done(ann, (edit){EDIT_UNDO});
    assert_int_equal(height(HERE_MM, HERE_MM), 12000);
    assert_int_equal(height(HERE_MM + 8000, HERE_MM), PLAIN_MM);
    assert_done(ann, (edit){EDIT_REDO});
    assert_int_equal(height(HERE_MM, HERE_MM), 12000);
    assert_int_equal(height(HERE_MM + 8000, HERE_MM), PLAIN_MM + 5000);
}

static int32_t height_shown(test_peer *peer, int32_t x_mm) {
    test_peer_update(peer);
    return height_seen(replica_land(peer->replica), x_mm, HERE_MM);
}

TEST(undo_and_redo_show_before_the_server_has_seen_them) {
    for (int stroke = 0; stroke < UNDO_DEPTH - 2; stroke++) {
        make(ann, brush(EDIT_RAISE, 8000, 300));
        assert_int_equal(test_peer_edit(ann, brush(EDIT_RAISE, 4000, 700), false), REFUSED_NOT);
    }
    make(ann, ball(EDIT_DIG, 4000, 3000));
    assert_done(ann, on_prop(EDIT_PLACE));

    const land *shown = replica_land(ann->replica);
    make(ann, (edit){EDIT_UNDO});
    assert_true(items_equal(ITEM_PROP, land_item(shown, object_key(ITEM_PROP, 7)), NULL));
    assert_false(is_rock(shown, 4));
    make(ann, (edit){EDIT_UNDO});
    assert_true(is_rock(shown, 4));
    for (int left = UNDO_DEPTH - 3; left >= 0; left--) {
        make(ann, (edit){EDIT_UNDO});
        assert_int_equal(height_shown(ann, HERE_MM), PLAIN_MM + 1000 * left);
    }
    make(ann, (edit){EDIT_REDO});
    make(ann, brush(EDIT_RAISE, 8000, 5));
    assert_int_equal(height_shown(ann, HERE_MM), PLAIN_MM + 1005);
    test_room_settle(&world);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 1005);
}

TEST(an_undo_that_is_only_predicted_leaves_later_work_in_place) {
    assert_done(ann, brush(EDIT_RAISE, 20000, 5000));
    make(ann, (edit){EDIT_UNDO});
    make(bob, brush(EDIT_FLATTEN, 4000, 12000));
    test_peer_send(bob);
    test_room_step(&world);
    assert_true(test_peer_receive(ann));
    assert_int_equal(height_shown(ann, HERE_MM), 12000);
    assert_int_equal(height_shown(ann, HERE_MM + 8000), PLAIN_MM);
    assert_int_equal(height_seen(server(), HERE_MM + 8000, HERE_MM), PLAIN_MM + 5000);
}

TEST(undo_takes_back_what_smoothing_carried_into_other_chunks) {
    assert_done(ann, (edit){EDIT_RAISE, .dab = {HERE_MM - 4000, HERE_MM - 4000, 2000, 0, FULL, 90000}});
    assert_done(bob, brush(EDIT_SMOOTH, 30000, 0));
    assert_true(height(HERE_MM + 1000, HERE_MM + 1000) > PLAIN_MM);
    assert_done(ann, (edit){EDIT_UNDO});
    assert_int_equal(height(HERE_MM + 1000, HERE_MM + 1000), PLAIN_MM);
}

TEST(undo_goes_a_hundred_deep_whatever_others_do_and_through_a_crash) {
    for (int stroke = 0; stroke < UNDO_DEPTH + 3; stroke++) {
        make(ann, brush(EDIT_RAISE, 2000, 1000));
        for (int i = 0; i < 20; i++) {
            make(bob, brush(EDIT_RAISE, 2000, 1));
        }
        test_room_settle(&world);
        world.now_ms += stroke % 10 ? 0 : 60000;
    }
    test_room_crash(&world, &(uint64_t){3});
    for (int stroke = 0; stroke < UNDO_DEPTH; stroke++) {
        make(ann, (edit){EDIT_UNDO});
    }
    assert_int_equal(complete(ann, (edit){EDIT_UNDO}), REFUSED_NO_STROKE);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 3000 + 20 * (UNDO_DEPTH + 3));
}

// ---- Connections and disks

TEST(an_edit_whose_acknowledgement_is_lost_counts_once) {
    make(ann, brush(EDIT_RAISE, 8000, 5000));
    test_peer_send(ann);
    test_room_step(&world);
    test_peer_drop(ann, false);
    test_room_crash(&world, &(uint64_t){4});
    test_room_settle(&world);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 5000);
}

TEST(a_frame_that_arrives_twice_counts_once) {
    make(ann, brush(EDIT_RAISE, 8000, 5000));
    bytes frame = replica_next_frame(ann->replica);
    for (int i = 0; i < 2; i++) {
        session_receive(ann->session, frame.data, frame.size, true, world.now_ms);
    }
    test_room_settle(&world);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 5000);
}

TEST(nothing_is_sent_for_an_edit_that_was_not_saved) {
    make(ann, brush(EDIT_RAISE, 8000, 5000));
    shaky_disk_set_full(true);
    test_peer_send(ann);
    test_room_step(&world);
    assert_true(test_peer_receive(ann) && test_peer_receive(bob));
    assert_int_equal(replica_status_of(ann->replica)->progress.saved, 0);
    assert_non_null(strstr(replica_status_of(ann->replica)->trouble.text, "disk is full"));
    assert_int_equal(height_seen(replica_land(bob->replica), HERE_MM, HERE_MM), PLAIN_MM);

    shaky_disk_set_full(false);
    test_room_settle(&world);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 5000);
}

// The next server finds such an edit in the system's cache, and its welcome acknowledges it.
TEST(an_edit_written_but_not_synced_before_a_kill_survives_a_later_power_cut) {
    uint64_t random = 6;
    for (int made = 1; made <= 60; made++) {
        make(ann, brush(EDIT_RAISE, 8000, 1000));
        test_peer_send(ann);
        shaky_disk_fail_after(made % 20);
        test_room_step(&world);
        test_room_crash(&world, NULL);
        test_room_settle(&world);
        test_room_crash(&world, &random);
        test_room_settle(&world);
        assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 1000 * made);
    }
}

// The other tests of power cuts mean something only if one can lose what was not synced.
TEST(a_disk_that_does_not_sync_loses_edits_and_the_peer_is_told) {
    shaky_disk_set_lying(true);
    for (int i = 0; i < 20; i++) {
        assert_done(ann, brush(EDIT_RAISE, 8000, 1000));
    }
    test_room_crash(&world, &(uint64_t){5});
    test_room_settle(&world);
    uint64_t forgotten = replica_status_of(ann->replica)->forgotten;
    assert_true(forgotten > 0);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 1000 * (20 - forgotten));
}

TEST(a_lock_belongs_to_the_person_and_outlives_the_tab) {
    assert_done(ann, on_prop(EDIT_PLACE));
    assert_done(bob, on_prop(EDIT_LOCK));
    assert_int_equal(complete(ann, on_prop(EDIT_REMOVE)), REFUSED_LOCKED);
    assert_int_equal(complete(ann, on_prop(EDIT_UNLOCK)), REFUSED_LOCKED);
    assert_int_equal(complete(ann, (edit){EDIT_UNDO}), REFUSED_LOCKED);

    test_room_crash(&world, NULL);
    test_peer *other_tab = join(ACCESS_EDIT, replica_welcome(bob->replica)->secret);
    assert_int_not_equal(replica_welcome(other_tab->replica)->peer, replica_welcome(bob->replica)->peer);
    assert_done(other_tab, on_prop(EDIT_UNLOCK));
    assert_done(bob, on_prop(EDIT_LOCK));
    assert_done(join(ACCESS_ADMIN, (secret){0}), on_prop(EDIT_UNLOCK));
    assert_done(ann, on_prop(EDIT_REMOVE));
}

TEST(knowing_a_persons_id_does_not_make_one_that_person) {
    assert_done(bob, on_prop(EDIT_PLACE));
    assert_done(bob, on_prop(EDIT_LOCK));
    secret claimed = {0};
    memcpy(claimed.bytes, &replica_welcome(bob->replica)->author.person, sizeof(uint64_t));
    test_peer *stranger =
        test_peer_add(&world, ACCESS_EDIT, (replica_desc){claimed}); // which predicts nothing
    test_room_settle(&world);
    assert_int_equal(complete(stranger, on_prop(EDIT_UNLOCK)), REFUSED_LOCKED);
}

TEST(far_ground_arrives_only_as_coarse_chunks) {
    enum { FAR_MM = 16 * CHUNK_SIDE * 1000 };
    uint64_t sent_before = room_counts_of(world.room).sent_bytes;
    for (int i = 0; i < 1000; i++) {
        make(ann, (edit){EDIT_RAISE, .dab = {FAR_MM, FAR_MM, 4000, 0, FULL, 2}});
    }
    test_room_settle(&world);
    const land *land = replica_land(bob->replica);
    chunk_place place = {16, 0, 16};
    assert_null(land_item(land, chunk_key(ITEM_HEIGHTS, place)));
    assert_int_equal(((const coarse_chunk *)land_item(land, chunk_key(ITEM_COARSE, place)))->heights[0],
                     2000);
    assert_true(room_counts_of(world.room).sent_bytes - sent_before < 200);
}

TEST(visitors_come_move_and_go) {
    assert_true(replica_set_name(ann->replica, "Ånn <b>") && !replica_set_name(ann->replica, "a\nb"));
    for (int32_t x_mm = 5000; x_mm <= 6000; x_mm += 1000) {
        replica_set_presence(ann->replica, &(presence){.eye = {x_mm}, .brush_radius_mm = 4000});
        test_room_settle(&world);
        const visitor *seen = replica_next_visitor(bob->replica, NULL);
        assert_string_equal(seen->name, "Ånn <b>");
        assert_int_equal(seen->presence.eye.x, x_mm);
        assert_null(replica_next_visitor(bob->replica, seen));
    }
    test_peer_drop(ann, true);
    test_room_step(&world);
    test_peer_receive(bob);
    assert_null(replica_next_visitor(bob->replica, NULL));
}

TEST(a_reader_that_stops_is_closed_and_holds_up_nobody) {
    edit wordy = on_prop(EDIT_PLACE);
    memset(wordy.prop.model, 'm', NAME_BYTES - 1);
    assert_done(ann, wordy);
    while (room_counts_of(world.room).slow_readers == 0) {
        assert_true(room_counts_of(world.room).edits < 400000);
        for (int i = 0; i < 2000; i++) {
            make(ann, on_prop(EDIT_MOVE));
        }
        while (replica_status_of(ann->replica)->progress.saved < replica_status_of(ann->replica)->made) {
            test_peer_send(ann);
            world.now_ms += 100;
            test_room_step(&world);
            assert_true(test_peer_receive(ann));
        }
    }
    assert_done(bob, brush(EDIT_RAISE, 8000, 5000));
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 5000);
}

TEST(an_idle_room_holds_no_chunks_and_asks_for_no_time) {
    assert_done(ann, brush(EDIT_RAISE, 100000, 5000));
    size_t busy_bytes = world.job.memory_used_bytes;
    world.now_ms += room_next_step_ms(world.room, world.now_ms);
    test_room_step(&world);
    assert_int_equal(room_next_step_ms(world.room, world.now_ms), -1);
    assert_int_equal(room_counts_of(world.room).cached_chunks, 0);
    assert_int_equal(room_counts_of(world.room).sessions, 2);
    assert_true(world.job.memory_used_bytes < busy_bytes / 4);
    assert_int_equal(height(HERE_MM, HERE_MM), PLAIN_MM + 5000);
}

#define ON_A_PLAIN(test) cmocka_unit_test_setup_teardown(test, on_a_plain, finish)
#define IN_THE_HILLS(test) cmocka_unit_test_setup_teardown(test, in_the_hills, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_THE_HILLS(the_base_is_the_catmull_rom_surface_of_the_samples),
        ON_A_PLAIN(a_brush_of_any_size_has_its_whole_effect_at_its_centre_and_none_beyond_its_edge),
        ON_A_PLAIN(an_edit_shows_before_the_server_has_seen_it),
        ON_A_PLAIN(a_faint_brush_paints_all_the_way_and_back),
        ON_A_PLAIN(a_reshaped_road_leaves_no_trace_of_its_old_course),
        ON_A_PLAIN(edits_past_a_limit_are_refused),
        IN_THE_HILLS(raising_and_lowering_at_once_leave_everyone_the_same_bits),
        ON_A_PLAIN(digging_and_filling_at_once_follow_the_servers_order),
        ON_A_PLAIN(two_flatteners_dig_no_pit),
        ON_A_PLAIN(two_smoothers_wear_a_spike_down),
        ON_A_PLAIN(strokes_in_one_chunk_both_stay),
        ON_A_PLAIN(a_cave_and_the_ground_over_it_change_at_once),
        ON_A_PLAIN(undo_under_later_work_digs_no_hole_and_erases_nothing),
        ON_A_PLAIN(undo_and_redo_show_before_the_server_has_seen_them),
        ON_A_PLAIN(an_undo_that_is_only_predicted_leaves_later_work_in_place),
        ON_A_PLAIN(undo_takes_back_what_smoothing_carried_into_other_chunks),
        ON_A_PLAIN(undo_goes_a_hundred_deep_whatever_others_do_and_through_a_crash),
        ON_A_PLAIN(an_edit_whose_acknowledgement_is_lost_counts_once),
        ON_A_PLAIN(a_frame_that_arrives_twice_counts_once),
        ON_A_PLAIN(nothing_is_sent_for_an_edit_that_was_not_saved),
        ON_A_PLAIN(an_edit_written_but_not_synced_before_a_kill_survives_a_later_power_cut),
        ON_A_PLAIN(a_disk_that_does_not_sync_loses_edits_and_the_peer_is_told),
        ON_A_PLAIN(a_lock_belongs_to_the_person_and_outlives_the_tab),
        ON_A_PLAIN(knowing_a_persons_id_does_not_make_one_that_person),
        ON_A_PLAIN(far_ground_arrives_only_as_coarse_chunks),
        ON_A_PLAIN(visitors_come_move_and_go),
        ON_A_PLAIN(a_reader_that_stops_is_closed_and_holds_up_nobody),
        ON_A_PLAIN(an_idle_room_holds_no_chunks_and_asks_for_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
