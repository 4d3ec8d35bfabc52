// From a recipe's text to weights, over masks that the tests make up.
#include "formats/recipe.h"
#include "kernels/run/compute.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

enum { SIDE = 128, TEXELS = SIDE * SIDE };

typedef struct trial {
    recipe recipe;
    float masks[MASK_COUNT][TEXELS];
    float images[2][TEXELS];
    uint8_t weights[MAX_LAYERS][TEXELS];
} trial;

static trial the;

static bool launch(compute_device *device, void *) {
    compute_buffer weights = compute_alloc(device, sizeof the.weights);
    rules_params params = {SIDE, TEXELS, SIDE, TEXELS, .spacing_x_m = 7.0f, .spacing_z_m = 7.0f};
    compute_queue *queue = compute_queue_of(device, 0);
    compute_launch(queue, &(kernel_launch){&kernel_rules,
                                           &params,
                                           SIDE,
                                           SIDE,
                                           {compute_share(device, &the.recipe.rules, sizeof(rule_set)),
                                            compute_share(device, the.masks, sizeof the.masks),
                                            compute_share(device, the.images, sizeof the.images), weights}});
    bool done = compute_download(queue, weights, weights.size);
    memcpy(the.weights, weights.host, sizeof the.weights);
    return done;
}

static void weigh_on(const char *device, const char *text) {
    job job;
    job_begin(&job, &(knoll_run_desc){.device = device});
    recipe_set_defaults(&the.recipe);
    assert_job(&job, recipe_parse(&job, "test.yaml", (bytes){(uint8_t *)text, strlen(text)}, &the.recipe));
    assert_job(&job, compute_run(&job, 0.0, launch, NULL));
}

// The second layer's weight under one `where`, at one value of one mask.
static int weight_at(const char *where, mask_id mask, float value) {
    the.masks[mask][0] = value;
    weigh_on("cpu", path_format("layers: [{name: a}, {name: b, where: %s}]", where).text);
    return the.weights[1][0];
}

TEST(a_range_fades_between_its_numbers) {
    const char *band = "{slope_deg: {above: [20, 30], below: [50, 70]}}";
    const float slopes_deg[] = {0, 20, 25, 30, 50, 60, 70, 90};
    const int expected[] = {0, 0, 127, 255, 255, 127, 0, 0};
    for (int i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(weight_at(band, MASK_SLOPE, slopes_deg[i]), expected[i]);
    }
    assert_int_equal(weight_at("{slope_deg: {above: 60}}", MASK_SLOPE, 60.0f), 255);
    assert_int_equal(weight_at("{slope_deg: {above: 60}}", MASK_SLOPE, 54.0f), 0);
}

TEST(flow_is_given_in_square_metres) {
    const char *stream = "{flow_m2: {above: [1000, 100000]}}";
    assert_int_equal(weight_at(stream, MASK_FLOW, log2f(900.0f)), 0);
    assert_in_range(weight_at(stream, MASK_FLOW, log2f(10000.0f)), 127, 128);
    assert_int_equal(weight_at(stream, MASK_FLOW, log2f(110000.0f)), 255);
}

TEST(aspect_crosses_north) {
    const char *north = "{aspect_deg: {above: [300, 330], below: [30, 60]}}";
    const float aspects_deg[] = {0, 29, 61, 180, 299, 331, 360};
    const int expected[] = {255, 255, 0, 0, 0, 255, 255};
    for (int i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(weight_at(north, MASK_ASPECT, aspects_deg[i]), expected[i]);
    }
}

TEST(later_layers_paint_over_earlier_ones) {
    weigh_on("cpu", "layers: [{name: a}, {name: b, where: {strength: 0.8}}, {name: c, where: {strength: "
                    "0.5}}, {name: d}]");
    const int expected[] = {26, 102, 127, 0};
    for (int layer = 0; layer < 4; layer++) {
        assert_in_range(the.weights[layer][0], MAX(expected[layer] - 1, 0), expected[layer] + (layer < 3));
    }
}

TEST(shares_follow_their_images) {
    the.images[0][0] = 0.1f;
    the.images[1][0] = 0.3f;
    the.images[0][1] = the.images[1][1] = 0.0f;
    weigh_on("cpu",
             "weights: shares\nlayers: [{name: a, where: {image: a.png}}, {name: b, where: {image: b.png}}]");
    assert_int_equal(the.weights[0][0], 64);
    assert_int_equal(the.weights[1][0], 191);
    assert_int_equal(the.weights[0][1], 255);
}

TEST(patches_cover_about_their_share) {
    for (int percent = 20; percent <= 80; percent += 30) {
        weigh_on(
            "cpu",
            path_format("layers: [{name: a}, {name: b, where: {patches: 0.%d, noise_size_m: 20}}]", percent)
                .text);
        int total = 0;
        for (int i = 0; i < TEXELS; i++) {
            total += the.weights[1][i];
        }
        assert_in_range(total * 100 / (255 * TEXELS), percent - 6, percent + 6);
    }
}

TEST(sixteen_noisy_layers_total_255_and_agree_on_every_device) {
    uint64_t state = 5;
    for (int i = 0; i < TEXELS; i++) {
        the.masks[MASK_SLOPE][i] = test_random_between(&state, 0.0f, 90.0f);
        the.masks[MASK_CAVITY][i] = test_random_between(&state, 0.0f, 1.0f);
    }
    path text = path_format("layers:\n- name: base\n");
    for (int layer = 1; layer < MAX_LAYERS; layer++) {
        text = path_format("%s- {name: l%d, where: {slope_deg: {above: [%d, %d]}, cavity: {below: 0.7}, "
                           "noise: 0.7, patches: 0.6}}\n",
                           text.text, layer, 4 * layer, 4 * layer + 20);
    }
    static uint8_t first[MAX_LAYERS][TEXELS];
    for (const char *const *device = test_devices(); *device; device++) {
        weigh_on(*device, text.text);
        if (device == test_devices()) {
            memcpy(first, the.weights, sizeof first);
        }
        assert_memory_equal(first, the.weights, sizeof first);
    }
    for (int i = 0; i < TEXELS; i++) {
        int total = 0;
        for (int layer = 0; layer < MAX_LAYERS; layer++) {
            total += first[layer][i];
        }
        assert_int_equal(total, 255);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_fades_between_its_numbers),
        cmocka_unit_test(flow_is_given_in_square_metres),
        cmocka_unit_test(aspect_crosses_north),
        cmocka_unit_test(later_layers_paint_over_earlier_ones),
        cmocka_unit_test(shares_follow_their_images),
        cmocka_unit_test(patches_cover_about_their_share),
        cmocka_unit_test(sixteen_noisy_layers_total_255_and_agree_on_every_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
