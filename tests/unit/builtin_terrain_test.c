#include "builtin/terrain.h"

#include "base/memory.h"
#include "support/test.h"
#include "terrain/flow.h"

#include <math.h>

enum { SIDE = 513, COUNT = SIDE * SIDE };

static float *values_of(job *job, plane *plane) {
    float *values = ALLOC(job, float, COUNT);
    plane_read(plane, (rect){0, 0, SIDE, SIDE}, values, SIDE);
    plane_free(plane);
    return values;
}

TEST(the_island_is_the_same_on_any_threads) {
    job jobs[2];
    float *heights[2];
    for (int i = 0; i < 2; i++) {
        heightfield field;
        job_begin(&jobs[i], &(knoll_run_desc){.threads = 1 + 2 * i});
        assert_job(&jobs[i], builtin_terrain(&jobs[i], SIDE, &field));
        heights[i] = values_of(&jobs[i], &field.metres);
    }
    assert_memory_equal(heights[0], heights[1], sizeof(float) * COUNT);
    memory_free(heights[0]);
    memory_free(heights[1]);
}

TEST(the_island_has_mountains_and_drains_to_a_sea_all_round) {
    job job;
    heightfield field;
    plane filled_plane;
    job_begin(&job, NULL);
    flow_desc flow = flow_defaults();
    flow.sea_level_m = 0.0f;
    assert_job(&job,
               builtin_terrain(&job, SIDE, &field) && flow_compute(&job, &field, &flow, &filled_plane, NULL));
    SCOPED float *heights = values_of(&job, &field.metres);
    SCOPED float *filled = values_of(&job, &filled_plane);

    int land = 0;
    int ponded = 0;
    float top_m = 0.0f;
    for (int i = 0; i < COUNT; i++) {
        bool on_edge = i < SIDE || i >= COUNT - SIDE || i % SIDE == 0 || i % SIDE == SIDE - 1;
        assert_true(isfinite(heights[i]) && (!on_edge || heights[i] < -30.0f));
        land += heights[i] > 0.0f;
        ponded += filled[i] > heights[i] + 1.0f;
        top_m = MAX(top_m, heights[i]);
    }
    assert_in_range(land, COUNT * 0.35, COUNT * 0.7);
    assert_in_range(top_m, 950, 1600);
    assert_in_range(ponded, 0, land / 100);
}

TEST(an_odd_side_is_refused) {
    job job;
    heightfield field;
    job_begin(&job, NULL);
    assert_false(builtin_terrain(&job, 500, &field));
    assert_int_equal(job.error.kind, KNOLL_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_island_is_the_same_on_any_threads),
        cmocka_unit_test(the_island_has_mountains_and_drains_to_a_sea_all_round),
        cmocka_unit_test(an_odd_side_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
