#include "knoll/masks.h"

#include "support/test.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 300, HEIGHT = 7, COUNT = WIDTH * HEIGHT };

typedef struct arrays {
    float heights[COUNT], slope[COUNT], filled[COUNT], flow[COUNT];
} arrays;

// Ground that rises one in one to the east.
static knoll_mask_arrays_desc ramp(arrays *arrays) {
    for (int i = 0; i < COUNT; i++) {
        arrays->heights[i] = 2.0f * (float)(i % WIDTH);
    }
    knoll_mask_arrays_desc desc = knoll_mask_arrays_defaults();
    desc.heights_m = arrays->heights;
    desc.width = WIDTH;
    desc.height = HEIGHT;
    desc.cell_size_m[0] = 2.0;
    desc.masks[KNOLL_MASK_SLOPE] = arrays->slope;
    desc.masks[KNOLL_MASK_FILLED] = arrays->filled;
    desc.masks[KNOLL_MASK_FLOW] = arrays->flow;
    return desc;
}

TEST(arrays_get_their_masks_and_keep_their_holes) {
    arrays arrays;
    knoll_mask_arrays_desc desc = ramp(&arrays);
    const int hole = 5 * WIDTH + 270;
    arrays.heights[hole] = NAN;
    assert_true(knoll_mask_arrays(&desc, NULL));
    for (int i = 0; i < COUNT; i++) {
        assert_true(i == hole ? isnan(arrays.slope[i]) : fabsf(arrays.slope[i] - 45.0f) < 1e-3f);
        assert_true(i == hole ? isnan(arrays.filled[i]) : arrays.filled[i] == arrays.heights[i]);
    }
    assert_true(isnan(arrays.flow[hole]));
    assert_float_equal(arrays.flow[2 * WIDTH + 99], 200 * 4.0, 1e-3);

    desc.settings.voids = KNOLL_VOIDS_FILL;
    assert_true(knoll_mask_arrays(&desc, NULL));
    assert_float_equal(arrays.slope[hole], 45.0, 1e-3);
}

static void assert_refused(const knoll_mask_arrays_desc *desc, const char *words) {
    knoll_error error;
    assert_false(knoll_mask_arrays(desc, &error));
    if (!strstr(error.message, words)) {
        fail_msg("'%s' lacks '%s'", error.message, words);
    }
}

#define assert_refused_with(change, words) \
    do { \
        arrays arrays; \
        knoll_mask_arrays_desc desc = ramp(&arrays); \
        (change); \
        assert_refused(&desc, words); \
    } while (0)

TEST(mistakes_are_named) {
    assert_refused_with(desc.heights_m = NULL, "needs heights");
    assert_refused_with(desc.height = 1, "a side");
    assert_refused_with(desc.cell_size_m[1] = NAN, "cells of");
    assert_refused_with(desc.settings.cavity_radius_m = -1.0, "cavity_radius_m");
    assert_refused_with(desc.settings.flow = (knoll_flow_method)3, "flow");
    assert_refused_with(desc.masks[KNOLL_MASK_DEPTH] = arrays.flow, "need a sea");
    assert_refused_with(memset((void *)desc.masks, 0, sizeof desc.masks), "at least one mask");
    assert_refused_with(arrays.heights[9] = -3.4e38f, "mark nodata with NaN");
    assert_refused_with(memset(arrays.heights, 0xff, sizeof arrays.heights), "every height is NaN");
    assert_refused_with(desc.run.memory_bytes = 20000, "memory limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_get_their_masks_and_keep_their_holes),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
