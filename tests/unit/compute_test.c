#include "kernels/relief.h"
#include "kernels/run/compute.h"
#include "support/test.h"

#include <string.h>

static bool ramp(compute_device *device, void *context) {
    compute_buffer heights = compute_alloc(device, sizeof(float) * 18 * 3);
    compute_buffer slopes = compute_alloc(device, sizeof(float) * 16);
    for (int i = 0; i < 18 * 3; i++) {
        ((float *)heights.host)[i] = (float)(i % 18) * 3.0f;
    }
    compute_queue *queue = compute_queue_of(device, 0);
    compute_upload(queue, heights, heights.size);
    compute_launch(
        queue,
        &(kernel_launch){&kernel_gradient, &(gradient_params){{18, 19}, 1, 0.25f}, 16, 1, {heights, slopes}});
    bool done = compute_download(queue, slopes, slopes.size);
    memcpy(context, slopes.host, slopes.size);
    return done;
}

TEST(a_kernel_runs_on_every_device) {
    for (const char *const *device = test_devices(); *device; device++) {
        job job;
        job_begin(&job, &(knoll_run_desc){.device = *device});
        float slopes[16] = {0};
        assert_job(&job, compute_run(&job, 0.0, ramp, slopes));
        assert_true(slopes[0] == 1.5f && slopes[15] == 1.5f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_runs_on_every_device)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
