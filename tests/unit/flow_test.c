#include "support/test.h"
#include "terrain/flow.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 75, HEIGHT = 58, CELLS = WIDTH * HEIGHT };
static const double cell_x_m = 2.0;
static const double cell_z_m = 3.5;

typedef struct terrain {
    float heights[CELLS];
    float sea_level_m;
} terrain;

typedef struct result {
    float filled[CELLS], areas[CELLS];
} result;

typedef enum terrain_kind { PITS, STEPS, BOWL, LEVEL, HOLES, COAST, SLOPE, KIND_COUNT } terrain_kind;

static float height_of(terrain_kind kind, int x, int y, uint64_t *random) {
    float noise = test_random_between(random, -1.0f, 1.0f);
    float hills = 3.0f * sinf((float)x * 0.21f) * cosf((float)y * 0.17f);
    switch (kind) {
    case PITS:
        return noise;
    case STEPS:
        return roundf(hills + 0.3f * noise); // with zeros of both signs
    case BOWL:
        return hypotf((float)x - 37.0f, (float)y - 29.0f) + noise;
    case LEVEL:
        return 7.0f;
    case HOLES:
        return noise > 0.97f || hills > 2.5f ? NAN : roundf(2.0f * hills + noise);
    case COAST:
        return hills + noise;
    default:
        return 0.9f * (float)x + 1.3f * (float)y + 0.2f * hills + 0.4f * noise; // no pits
    }
}

static terrain terrain_of(terrain_kind kind, uint64_t seed) {
    terrain made = {.sea_level_m = kind == COAST ? -2.0f : -INFINITY};
    for (int i = 0; i < CELLS; i++) {
        made.heights[i] = height_of(kind, i % WIDTH, i / WIDTH, &seed);
    }
    return made;
}

static result drain(const terrain *land, flow_routing routing, int tile_side, knoll_run_desc run) {
    job job;
    job_begin(&job, &run);
    heightfield ground = {plane_over(land->heights, WIDTH, HEIGHT, sizeof(float)), cell_x_m, cell_z_m};
    ON_EXIT(plane_free) plane filled = {0};
    ON_EXIT(plane_free) plane areas = {0};
    assert_job(&job, flow_compute(&job, &ground, &(flow_desc){routing, land->sea_level_m, tile_side}, &filled,
                                  &areas));
    result got;
    plane_read(&filled, (rect){0, 0, WIDTH, HEIGHT}, got.filled, WIDTH);
    plane_read(&areas, (rect){0, 0, WIDTH, HEIGHT}, got.areas, WIDTH);
    return got;
}

static const knoll_run_desc one_thread = {.threads = 1};
static const int neighbours[] = {-WIDTH - 1, -WIDTH, -WIDTH + 1, -1, 1, WIDTH - 1, WIDTH, WIDTH + 1};

static bool is_outlet(const terrain *land, int cell) {
    bool outlet = cell < WIDTH || cell >= CELLS - WIDTH || cell % WIDTH == 0 || cell % WIDTH == WIDTH - 1 ||
                  !(land->heights[cell] > land->sea_level_m);
    for (int i = 0; !outlet && i < 8; i++) {
        outlet = isnan(land->heights[cell + neighbours[i]]);
    }
    return outlet;
}

// Planchon and Darboux (2002): flood everything, and let it drain until nothing changes.
static void reference_fill(const terrain *land, float *water) {
    for (int cell = 0; cell < CELLS; cell++) {
        water[cell] = is_outlet(land, cell) ? land->heights[cell] : INFINITY;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int cell = 0; cell < CELLS; cell++) {
            for (int i = 0; i < 8 && water[cell] > land->heights[cell]; i++) {
                float level = fmaxf(land->heights[cell], water[cell + neighbours[i]]);
                changed |= level < water[cell];
                water[cell] = fminf(water[cell], level);
            }
        }
    }
}

// For ground with no pits or flats: the share of a cell's water that goes to a neighbour.
static double reference_share(const terrain *land, flow_routing routing, int cell, int neighbour) {
    double slopes[8];
    double total = 0.0;
    int steepest = 0;
    for (int i = 0; i < 8; i++) {
        int other = cell + neighbours[i];
        int rows = other / WIDTH - cell / WIDTH;
        double run_m = hypot((other % WIDTH - cell % WIDTH) * cell_x_m, rows * cell_z_m);
        slopes[i] = pow(fmax(land->heights[cell] - land->heights[other], 0.0) / run_m, 1.1);
        steepest = slopes[i] > slopes[steepest] ? i : steepest;
        total += slopes[i];
    }
    return routing == FLOW_D8 ? neighbour == steepest : slopes[neighbour] / total;
}

static double reference_area(const terrain *land, flow_routing routing, int cell, double *known) {
    if (known[cell] == 0.0) {
        known[cell] = cell_x_m * cell_z_m;
        for (int i = 0; i < 8; i++) {
            int donor = cell - neighbours[i];
            if (donor >= 0 && donor < CELLS && !is_outlet(land, donor) &&
                land->heights[donor] > land->heights[cell]) {
                known[cell] +=
                    reference_share(land, routing, donor, i) * reference_area(land, routing, donor, known);
            }
        }
    }
    return known[cell];
}

TEST(the_fill_equals_a_slow_flood) {
    for (terrain_kind kind = 0; kind < KIND_COUNT; kind++) {
        terrain land = terrain_of(kind, 1);
        float expected[CELLS];
        reference_fill(&land, expected);
        result got = drain(&land, FLOW_D8, 16, one_thread);
        for (int cell = 0; cell < CELLS; cell++) {
            assert_true(isnan(expected[cell]) ? isnan(got.filled[cell]) : got.filled[cell] == expected[cell]);
        }
    }
}

TEST(areas_equal_a_recursive_sum) {
    terrain land = terrain_of(SLOPE, 2);
    for (flow_routing routing = FLOW_D8; routing <= FLOW_MFD; routing++) {
        result got = drain(&land, routing, 16, one_thread);
        double known[CELLS] = {0};
        for (int cell = 0; cell < CELLS; cell++) {
            double ratio = got.areas[cell] / reference_area(&land, routing, cell, known);
            assert_float_equal(ratio, 1.0, routing == FLOW_D8 ? 1e-6 : 0.04);
        }
    }
}

TEST(all_water_reaches_an_outlet) {
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        terrain land = terrain_of(i / 2, 3);
        result got = drain(&land, i % 2, 24, one_thread);
        double fallen = 0.0;
        double drained = 0.0;
        for (int cell = 0; cell < CELLS; cell++) {
            assert_int_equal(!isnan(got.areas[cell]), !isnan(land.heights[cell]));
            if (!isnan(land.heights[cell])) {
                assert_true(got.areas[cell] >= cell_x_m * cell_z_m);
                fallen += cell_x_m * cell_z_m;
                drained += is_outlet(&land, cell) ? got.areas[cell] : 0.0;
            }
        }
        assert_float_equal(drained / fallen, 1.0, 1e-6);
    }
}

TEST(tiles_and_threads_do_not_show) {
    static const int sides[] = {8, 16, 24, 56, 72};
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        terrain land = terrain_of(i / 2, 4 + i);
        result whole = drain(&land, i % 2, 80, one_thread);
        for (int side = 0; side < COUNT_OF(sides); side++) {
            result tiled = drain(&land, i % 2, sides[side], (knoll_run_desc){.threads = 1 + side % 3});
            assert_memory_equal(&tiled, &whole, sizeof whole);
        }
    }
}

// 1 MiB of heights, and a budget that holds only the stages' buffers.
TEST(a_tight_budget_does_not_show) {
    enum { SIDE = 512 };
    static float heights[SIDE * SIDE];
    static float areas[2][SIDE * SIDE];
    uint64_t random = 5;
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        heights[cell] = height_of(HOLES, cell % SIDE, cell / SIDE, &random);
    }
    flow_window window = {0, 0, SIDE, SIDE, cell_x_m, cell_z_m, heights};
    for (flow_desc desc = {FLOW_D8, -1.0f, 64}; desc.routing <= FLOW_MFD; desc.routing++) {
        for (int tight = 0; tight < 2; tight++) {
            job job;
            job_begin(&job, &(knoll_run_desc){.memory_bytes = tight ? sizeof heights : 0});
            assert_job(&job, flow_compute_window(&job, &window, &desc, areas[tight]));
        }
        assert_memory_equal(areas[0], areas[1], sizeof areas[0]);
    }
}

TEST(a_window_carries_its_inflow_downhill) {
    terrain land;
    for (int cell = 0; cell < CELLS; cell++) {
        land.heights[cell] = (float)(abs(cell / WIDTH - 20) * 3 - cell % WIDTH); // a valley running east
    }
    float inflow[CELLS] = {[20 * WIDTH] = 5e6f, [30 * WIDTH + 9] = 1e6f};
    flow_window window = {0, 0, WIDTH, HEIGHT, cell_x_m, cell_z_m, land.heights};
    flow_desc desc = flow_defaults();
    job job;
    job_begin(&job, NULL);
    for (desc.routing = FLOW_D8; desc.routing <= FLOW_MFD; desc.routing++) {
        float dry[CELLS];
        float wet[CELLS];
        window.inflow_m2 = NULL;
        assert_job(&job, flow_compute_window(&job, &window, &desc, dry));
        window.inflow_m2 = inflow;
        assert_job(&job, flow_compute_window(&job, &window, &desc, wet));
        double extra_m2 = 0.0;
        for (int cell = WIDTH - 1; cell < CELLS; cell += WIDTH) {
            extra_m2 += wet[cell] - dry[cell];
        }
        assert_float_equal(extra_m2, 6e6, 10.0);
        assert_true(wet[5 * WIDTH + 5] == dry[5 * WIDTH + 5]);
    }
}

TEST(maps_of_any_small_size_keep_their_area) {
    static const float level[17 * 17];
    flow_desc desc = {FLOW_D8, -INFINITY, 8};
    job job;
    job_begin(&job, NULL);
    for (int i = 0; i < 2 * COUNT_OF(level); i++) {
        flow_window window = {0, 0, 1 + i / 2 % 17, 1 + i / 2 / 17, 1.0, 1.0, level};
        float areas[COUNT_OF(level)];
        desc.routing = i % 2;
        assert_job(&job, flow_compute_window(&job, &window, &desc, areas));
        double drained = 0.0;
        for (int cell = 0; cell < window.width * window.height; cell++) {
            bool inside = cell % window.width % MAX(window.width - 1, 1) &&
                          cell / window.width % MAX(window.height - 1, 1);
            drained += inside ? 0.0 : areas[cell];
        }
        assert_float_equal(drained, window.width * window.height, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fill_equals_a_slow_flood),
        cmocka_unit_test(areas_equal_a_recursive_sum),
        cmocka_unit_test(all_water_reaches_an_outlet),
        cmocka_unit_test(tiles_and_threads_do_not_show),
        cmocka_unit_test(a_tight_budget_does_not_show),
        cmocka_unit_test(a_window_carries_its_inflow_downhill),
        cmocka_unit_test(maps_of_any_small_size_keep_their_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
