#include "support/dug_hill.h"
#include "support/test.h"

#include <math.h>

// From west to east under the summit, with its floor near 1.5 m.
static dug_hill *tunnelled_hill(void) {
    dug_hill *hill = dug_hill_create(1000, 0);
    dug_hill_bore(hill, EDIT_DIG, (point_m){10, 3.5, 48}, (point_m){86, 4.5, 48}, 2.5);
    return hill;
}

static double ground_m(const dug_hill *hill, double x_m, double z_m) {
    int32_t height_mm = 0;
    assert_true(land_height_at(&hill->world.land, millimetres_of(x_m), millimetres_of(z_m), &height_mm));
    return height_mm / 1000.0;
}

// Walks in frames of 5 cm, with the head always in the air and no leaps.
static point_m walk(const dug_hill *hill, point_m feet, double east_m, double south_m, double *highest_m) {
    int frames = (int)(hypot(east_m, south_m) / 0.05);
    feet = cave_walk(&hill->ground, feet, 0, 0);
    for (int frame = 0; frame < frames; frame++) {
        point_m next = cave_walk(&hill->ground, feet, east_m / frames, south_m / frames);
        assert_true(fabs(next.y - feet.y) < 0.55);
        assert_true(cave_clearance_m(&hill->ground, (point_m){next.x, next.y + 1.7, next.z}) > 0.1);
        *highest_m = MAX(*highest_m, next.y);
        feet = next;
    }
    return feet;
}

TEST(a_walk_goes_through_the_tunnel_and_not_over_the_hill) {
    dug_hill *hill = tunnelled_hill();
    double highest_m = 0;
    point_m feet = walk(hill, (point_m){2, 0, 48}, 90, 0, &highest_m);
    assert_float_equal(feet.x, 92, 0.5);
    assert_float_equal(feet.y, ground_m(hill, feet.x, feet.z), 0.01);
    assert_true(highest_m < 3);

    // Over its roof, the hill is as it was.
    feet = walk(hill, (point_m){48, 0, 2}, 0, 90, &highest_m);
    assert_float_equal(feet.z, 92, 0.01);
    assert_float_equal(highest_m, ground_m(hill, 48, 48), 0.01);
    dug_hill_destroy(hill);
}

TEST(walls_turn_a_walker_aside_and_stop_one) {
    dug_hill *hill = tunnelled_hill();
    double highest_m = 0;
    point_m feet = walk(hill, (point_m){40, 3, 48}, 0, 10, &highest_m);
    assert_in_range(millimetres_of(feet.z), 49000, 50800);
    feet = walk(hill, feet, 20, 6, &highest_m);
    assert_true(feet.x > 52 && feet.z < 50.8 && highest_m < 4);

    // One long step cannot jump a plug, and a crawlway is too low.
    dug_hill_bore(hill, EDIT_FILL, (point_m){48, 4, 48}, (point_m){48, 4, 48}, 4);
    dug_hill_bore(hill, EDIT_DIG, (point_m){40, 2.2, 48}, (point_m){56, 2.2, 48}, 0.7);
    feet = cave_walk(&hill->ground, (point_m){36, 3, 48}, 30, 0);
    assert_true(feet.x > 42 && feet.x < 47);
    dug_hill_destroy(hill);
}

TEST(someone_buried_comes_up_to_the_next_floor) {
    dug_hill *hill = tunnelled_hill();
    assert_float_equal(cave_walk(&hill->ground, (point_m){48, -20, 48}, 0, 0).y, 1.5, 0.65);
    assert_float_equal(cave_walk(&hill->ground, (point_m){48, 10, 48}, 0, 0).y, ground_m(hill, 48, 48), 0.01);
    dug_hill_destroy(hill);
}

TEST(a_flight_enters_by_the_mouth_and_keeps_off_the_rock) {
    dug_hill *hill = tunnelled_hill();
    point_m eye = {2, 4, 48};
    for (int frame = 0; frame < 460; frame++) {
        // From the 300th frame it also presses up against the roof.
        eye = cave_fly(&hill->ground, eye, (point_m){eye.x + 0.1, eye.y + (frame >= 300) * 0.1, eye.z}, 0.3);
        assert_true(cave_clearance_m(&hill->ground, eye) >= 0.3);
    }
    assert_true(eye.x > 40 && eye.y > 5.5 && eye.y < 7);

    eye = cave_fly(&hill->ground, (point_m){48, 4, 10}, (point_m){48, 4, 35}, 0.3);
    assert_float_equal(eye.y, ground_m(hill, 48, 35) + 0.3, 0.001);
    dug_hill_destroy(hill);
}

TEST(rooms_have_floors_and_ceilings) {
    dug_hill *hill = tunnelled_hill();
    dug_hill_bore(hill, EDIT_FILL, (point_m){10, 40, 10}, (point_m){10, 40, 10}, 3);
    cave_room tunnel = cave_room_at(&hill->ground, (point_m){48, 4, 48});
    assert_float_equal(tunnel.floor_m, 1.5, 0.65);
    assert_float_equal(tunnel.ceiling_m, 6.5, 0.65);
    cave_room summit = cave_room_at(&hill->ground, (point_m){48, 12, 48});
    assert_float_equal(summit.floor_m, ground_m(hill, 48, 48), 0.001);
    assert_true(isinf(summit.ceiling_m));
    assert_float_equal(cave_room_at(&hill->ground, (point_m){10, 2, 10}).ceiling_m, 37, 0.65);
    assert_float_equal(cave_room_at(&hill->ground, (point_m){10, 90, 10}).floor_m, 43, 0.65);
    dug_hill_destroy(hill);
}

TEST(rays_pass_through_mouths_and_meet_walls) {
    dug_hill *hill = tunnelled_hill();
    point_m east = {3, 0, 0};
    point_m hit;
    assert_false(cave_ray(&hill->ground, (point_m){0, 4, 48}, east, 96, &hit));
    assert_true(cave_ray(&hill->ground, (point_m){0, 12, 48}, east, 96, &hit));
    assert_float_equal(ground_m(hill, hit.x, 48), 12, 0.005);
    assert_false(cave_ray(&hill->ground, (point_m){0, 12, 48}, east, hit.x - 0.1, &hit));

    // From the tunnel, and from the rock beside it.
    for (int z_m = 40; z_m <= 48; z_m += 8) {
        assert_true(cave_ray(&hill->ground, (point_m){48, 4, z_m}, (point_m){0, 0, 1}, 50, &hit));
        assert_float_equal(hit.z, 50.5, 0.65);
    }
    dug_hill_destroy(hill);
}

TEST(mouths_are_where_the_ground_is_gone_or_buried) {
    dug_hill *hill = tunnelled_hill();
    const land *land = &hill->world.land;
    dug_hill_bore(hill, EDIT_FILL, (point_m){10, 0, 10}, (point_m){10, 0, 10}, 3);
    assert_true(cave_is_mouth(land, (point_m){10, ground_m(hill, 10, 10), 10}, 0));
    assert_false(cave_is_mouth(land, (point_m){48, ground_m(hill, 48, 48), 48}, 2));
    int gone = 0;
    for (int i = 0; i < 80 * 40; i++) {
        point_m point = {8 + 0.3 * (i % 80), 0, 42 + 0.3 * (i - i % 80) / 80};
        point.y = ground_m(hill, point.x, point.z);
        if (fabs(cave_clearance_m(&hill->ground, point)) > 0.1) {
            assert_true(cave_is_mouth(land, point, 0));
            gone++;
        }
    }
    assert_true(gone > 300);
    dug_hill_destroy(hill);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_goes_through_the_tunnel_and_not_over_the_hill),
        cmocka_unit_test(walls_turn_a_walker_aside_and_stop_one),
        cmocka_unit_test(someone_buried_comes_up_to_the_next_floor),
        cmocka_unit_test(a_flight_enters_by_the_mouth_and_keeps_off_the_rock),
        cmocka_unit_test(rooms_have_floors_and_ceilings),
        cmocka_unit_test(rays_pass_through_mouths_and_meet_walls),
        cmocka_unit_test(mouths_are_where_the_ground_is_gone_or_buried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
