#include "support/test.h"
#include "terrain/sea.h"

#include <math.h>

// Wider than a tile.
enum { WIDTH = 301, HEIGHT = 131, CELLS = WIDTH * HEIGHT };
static const rect whole = {0, 0, WIDTH, HEIGHT};

typedef struct fixture {
    job job;
    heightfield ground;
    float heights[CELLS], got[CELLS];
} fixture;

static fixture *begin(float (*height_at)(int x, int y)) {
    static fixture made;
    plane_free(&made.ground.metres);
    job_begin(&made.job, NULL);
    for (int cell = 0; cell < CELLS; cell++) {
        made.heights[cell] = height_at(cell % WIDTH, cell / WIDTH);
    }
    made.ground = (heightfield){.cell_x_m = 2.0, .cell_z_m = 3.5};
    assert_job(&made.job, plane_create(&made.job, &made.ground.metres, WIDTH, HEIGHT, sizeof(float)));
    plane_write(&made.ground.metres, whole, made.heights, WIDTH);
    return &made;
}

static float ponds(int x, int y) {
    uint64_t random = (uint64_t)(y * WIDTH + x) * 0x9e3779b97f4a7c15u;
    uint32_t draw = test_random(&random) % 1000;
    return draw == 0 ? 0.0f : draw < 50 ? NAN : 5.0f;
}

static float ramp(int x, int y) {
    return 100.0f + 0.5f * (float)x + 0.25f * (float)y;
}

// The hole lies across a border between tiles.
static float ramp_with_hole(int x, int y) {
    return hypot(x - 245, y - 60) < 40.0 ? NAN : ramp(x, y);
}

static float one_cell(int x, int y) {
    return x == 7 && y == 100 ? 12.5f : NAN;
}

TEST(shore_distance_equals_a_search_of_every_sea_cell) {
    fixture *map = begin(ponds);
    ON_EXIT(plane_free) plane distances = {0};
    assert_job(&map->job, sea_distance(&map->job, &map->ground, 0.0f, &distances));
    plane_read(&distances, whole, map->got, WIDTH);
    int sea[100];
    int sea_count = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        sea[sea_count] = cell;
        sea_count += sea_covers(map->heights[cell], 0.0f);
    }
    assert_true(sea_count > 10);
    for (int cell = 0; cell < CELLS; cell++) {
        double nearest_m = INFINITY;
        for (int i = 0; i < sea_count; i++) {
            int rows = cell / WIDTH - sea[i] / WIDTH;
            nearest_m = fmin(nearest_m, hypot((cell % WIDTH - sea[i] % WIDTH) * 2.0, rows * 3.5));
        }
        assert_float_equal(map->got[cell], nearest_m, 1e-4);
    }
}

TEST(with_no_sea_the_shore_is_far) {
    fixture *map = begin(ramp);
    ON_EXIT(plane_free) plane distances = {0};
    assert_job(&map->job, sea_distance(&map->job, &map->ground, 0.0f, &distances));
    plane_read(&distances, whole, map->got, WIDTH);
    assert_true(map->got[0] == SEA_FAR_M && map->got[CELLS - 1] == SEA_FAR_M);
}

TEST(a_filled_hole_continues_the_slope_around_it) {
    fixture *map = begin(ramp_with_hole);
    assert_job(&map->job, nodata_fill(&map->job, &map->ground));
    plane_read(&map->ground.metres, whole, map->got, WIDTH);
    for (int cell = 1; cell < CELLS; cell++) {
        float error_m = fabsf(map->got[cell] - ramp(cell % WIDTH, cell / WIDTH));
        assert_true(error_m <= (isnan(map->heights[cell]) ? 2.0f : 0.0f));
        assert_true(cell % WIDTH == 0 || fabsf(map->got[cell] - map->got[cell - 1] - 0.5f) < 0.2f);
    }
}

TEST(one_cell_of_data_fills_a_map) {
    fixture *map = begin(one_cell);
    assert_job(&map->job, nodata_fill(&map->job, &map->ground));
    plane_read(&map->ground.metres, whole, map->got, WIDTH);
    for (int cell = 0; cell < CELLS; cell++) {
        assert_true(map->got[cell] == 12.5f);
    }
}

TEST(flooded_nodata_is_sea_that_deepens_from_the_shore) {
    fixture *map = begin(ramp_with_hole);
    assert_job(&map->job, nodata_flood(&map->job, &map->ground, 90.0f));
    plane_read(&map->ground.metres, whole, map->got, WIDTH);
    for (int cell = 0; cell < CELLS; cell++) {
        assert_true(isnan(map->heights[cell]) ? map->got[cell] < 90.0f
                                              : map->got[cell] == map->heights[cell]);
    }
    for (int x = 207; x <= 245; x++) {
        assert_true(map->got[60 * WIDTH + x] < map->got[60 * WIDTH + x - 1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shore_distance_equals_a_search_of_every_sea_cell),
        cmocka_unit_test(with_no_sea_the_shore_is_far),
        cmocka_unit_test(a_filled_hole_continues_the_slope_around_it),
        cmocka_unit_test(one_cell_of_data_fills_a_map),
        cmocka_unit_test(flooded_nodata_is_sea_that_deepens_from_the_shore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
