// The kernels' own maths against libm.
#include "kernels/maths.h"
#include "kernels/noise.h"
#include "support/test.h"

#include <math.h>

enum { TRIALS = 20000 };

static void assert_near(double ours, double truth, double tolerance) {
    if (!(fabs(ours - truth) <= tolerance)) {
        fail_msg("%.9g is not within %g of %.9g", ours, tolerance, truth);
    }
}

TEST(angles_agree_with_libm) {
    uint64_t state = 1;
    for (int i = 0; i < TRIALS; i++) {
        float x = test_random_between(&state, -50.0f, 50.0f);
        float y = test_random_between(&state, -50.0f, 50.0f);
        assert_near(LANE(atan2_f(y, x), 0), atan2((double)y, (double)x), 2e-6);
        assert_near(LANE(sin_turns_f(x), 0), sin(2.0 * M_PI * x), 2e-6);
        assert_near(LANE(cos_turns_f(x), 0), cos(2.0 * M_PI * x), 3e-5);
    }
    assert_true(LANE(atan2_f(0.0f, 0.0f), 0) == 0.0f);
}

TEST(powers_agree_with_libm) {
    uint64_t state = 2;
    for (int i = 0; i < TRIALS; i++) {
        float power = test_random_between(&state, -40.0f, 40.0f);
        float value = exp2f(power);
        assert_near(LANE(exp2_f(power), 0) / value, 1.0, 2e-6);
        assert_near(LANE(log2_f(value), 0), log2((double)value), 1e-5);
    }
    assert_true(LANE(log2_f(1024.0f), 0) == 10.0f);
    assert_near(LANE(pow_f(0.0f, 2.4f), 0), 0.0, 1e-30);
}

TEST(noise_is_centred_bounded_and_tiles) {
    uint64_t state = 3;
    double sum = 0.0;
    double squares = 0.0;
    for (int i = 0; i < TRIALS; i++) {
        // Sixty-fourths stay exact when a period is added.
        float x = floorf(test_random_between(&state, -64000.0f, 64000.0f)) / 64.0f;
        float y = floorf(test_random_between(&state, -64000.0f, 64000.0f)) / 64.0f;
        double noise = LANE(noise_at(x, y, 7), 0);
        assert_near(noise, 0.0, 1.0);
        sum += noise;
        squares += noise * noise;
        assert_true(LANE(noise_tiling(x, y, 5, 3, 7), 0) ==
                    LANE(noise_tiling(x + 5.0f, y - 3.0f, 5, 3, 7), 0));
    }
    assert_near(sum / TRIALS, 0.0, 0.01);
    assert_near(sqrt(squares / TRIALS), 0.18, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(angles_agree_with_libm),
                                       cmocka_unit_test(powers_agree_with_libm),
                                       cmocka_unit_test(noise_is_centred_bounded_and_tiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
