#include "formats/recipe.h"
#include "support/test.h"

#include <string.h>

static recipe parsed;

static bool parse(job *job, const char *text) {
    job_begin(job, NULL);
    recipe_set_defaults(&parsed);
    return recipe_parse(job, "maps/r.yaml", (bytes){(uint8_t *)text, strlen(text)}, &parsed);
}

static void assert_refused(const char *text, const char *message) {
    job job;
    assert_false(parse(&job, text));
    if (!strstr(job.error.message, message)) {
        fail_msg("'%s' does not hold '%s'", job.error.message, message);
    }
}

TEST(each_mistake_names_its_line_and_the_way_out) {
    const char *const cases[][2] = {
        {"heightmap: a.tif\nresolutoin: 64",
         "maps/r.yaml:2: a recipe has no key 'resolutoin'; did you mean 'resolution'?"},
        {"layers:\n- name: a\n- name: b\n  where:\n    slope: {above: 3}",
         ":5: a rule has no key 'slope'; did you mean 'slope_deg'?"},
        {"resolution: 64\nresolution: 32", ":2: resolution is given twice"},
        {"sea_level_m: 1,5", ":1: sea_level_m takes a plain number"},
        {"sea_level_m: nan", ":1: sea_level_m runs from"},
        {"nodata: water", ":1: nodata takes auto, fill, sea or holes"},
        {"masks:\n\tflow: d8", ":2: not valid YAML"},
        {"layers: []", ":1: give 1 to 16 layers"},
        {"layers:\n- material: x", ":2: a layer needs a name"},
        {"layers:\n- name: a\n- name: A", ":3: the layer on line 2 is also named"},
        {"layers:\n- name: ../a", ":2: files are named after layers"},
        {"layers:\n- name: a\n  tint: #aabbcc", "put the colour in quotes"},
        {"layers:\n- {name: a, where: {strength: 1}}", ":2: the first layer lies under all others"},
        {"layers:\n- name: a\n- {name: b, where: {slope_deg: {above: [40, 30]}}}",
         ":3: above fades from a smaller"},
        {"layers:\n- name: a\n- {name: b, where: {slope_deg: {above: 50, below: 20}}}",
         ":3: nothing is both"},
        {"window: {centre_m: [1, 2]}", ":1: window needs size_m"},
        {"surface: {texture_size: 1000}", "a power of two"},
        {"", "maps/r.yaml: is empty"},
        {"a: [[[[[[[[[[[[[[[[[[[[", "nested deeper than the limit of 16"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(cases[i][0], cases[i][1]);
    }
}

TEST(sixteen_layers_are_the_limit) {
    path text = path_format("layers:\n");
    for (int layer = 0; layer < 16; layer++) {
        text = path_format("%s- name: layer %d\n", text.text, layer);
    }
    job job;
    assert_job(&job, parse(&job, text.text));
    assert_int_equal(parsed.rules.layer_count, 16);
    assert_refused(path_format("%s- name: last\n", text.text).text, ":18: a recipe has at most 16 layers");
}

TEST(a_recipe_saved_on_windows_reads_like_a_clean_one) {
    job job;
    assert_job(&job, parse(&job, "heightmap: dem/山 1.tif\nnodata: sea\nlayers:\n- name: 草\n- name: b\n"
                                 "  where: {slope_deg: {above: 30}}\n"));
    static recipe clean;
    clean = parsed;
    assert_string_equal(clean.heightmap.text, "maps/dem/山 1.tif");

    assert_job(&job,
               parse(&job, "\xef\xbb\xbfHeightmap: dem\\山 1.tif \r\nNODATA: Sea\r\nLayers:\r\n- Name: 草\r\n"
                           "- name: b\r\n  where: {Slope_Deg: {Above: 30}}"));
    assert_string_equal(parsed.heightmap.text, clean.heightmap.text);
    assert_int_equal(parsed.masks.voids, KNOLL_VOIDS_SEA);
    assert_string_equal(parsed.layers[0].name, "草");
    assert_memory_equal(&parsed.rules, &clean.rules, sizeof clean.rules);
}

TEST(a_layers_noise_does_not_depend_on_other_layers) {
    job job;
    assert_job(&job, parse(&job, "layers: [{name: a}, {name: b, where: {noise: 1}}]"));
    uint32_t seed = parsed.rules.rules[0].seed;
    assert_job(
        &job, parse(&job, "layers: [{name: a}, {name: c, where: {noise: 1}}, {name: b, where: {noise: 1}}]"));
    assert_int_equal(parsed.rules.rules[1].seed, seed);
    assert_int_not_equal(parsed.rules.rules[0].seed, seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_names_its_line_and_the_way_out),
        cmocka_unit_test(sixteen_layers_are_the_limit),
        cmocka_unit_test(a_recipe_saved_on_windows_reads_like_a_clean_one),
        cmocka_unit_test(a_layers_noise_does_not_depend_on_other_layers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
