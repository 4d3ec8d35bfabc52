#include "formats/height_tile.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

static manifest sample_manifest(void) {
    return (manifest){
        .samples = {1100, 514},
        .cell_x_m = 30,
        .cell_z_m = 20,
        .highest_m = 3374,
        .texels = {4096, 1275},
        .material_side = 1024,
        .layers = {{.name = "prés d'été", .size_m = 2}, {.name = "rock", .role = ROLE_PAVING, .size_m = 8}},
        .rules = {.layer_count = 2, .rule_count = 1, .rules = {{.layer = 1, .image = -1, .range_count = 1}}},
        .packing = {0.01f, 9, 30},
    };
}

static bool decodes(bytes file, manifest *manifest, knoll_error *error) {
    job job;
    job_begin(&job, NULL);
    manifest_decode(&job, MANIFEST_FILE, file, manifest);
    return job_end(&job, error);
}

TEST(a_manifest_comes_back_whole_and_no_part_of_it_passes) {
    manifest written = sample_manifest(), read;
    uint8_t file[MANIFEST_MAX_BYTES];
    size_t size = manifest_encode(&written, file);
    assert_true(decodes((bytes){file, size}, &read, NULL));
    assert_memory_equal(&read.rules, &written.rules, sizeof read.rules);
    assert_memory_equal(read.layers, written.layers, sizeof read.layers);
    assert_true(read.samples.height == 514 && read.cell_z_m == 20 && read.packing.flow_high == 30);
    for (size_t cut = 0; cut < size; cut++) {
        assert_false(decodes((bytes){file, cut}, &read, NULL));
    }

    knoll_error error;
    file[8] = WORLD_FORMAT_VERSION + 1;
    assert_false(decodes((bytes){file, size}, &read, &error));
    assert_non_null(strstr(error.message, "update Knoll"));
}

TEST(the_largest_manifest_fits) {
    manifest largest = sample_manifest();
    largest.rules = (rule_set){.layer_count = MAX_LAYERS, .rule_count = MAX_RULES};
    for (int i = 0; i < MAX_RULES; i++) {
        largest.rules.rules[i] = (rule){.image = -1, .range_count = MAX_RULE_RANGES};
        largest.layers[i % MAX_LAYERS].size_m = 1;
        memset(largest.layers[i % MAX_LAYERS].name, 'x', LAYER_NAME_SIZE - 1);
    }
    geo_keys *keys = &largest.place.keys;
    *keys = (geo_keys){.directory_count = COUNT_OF(keys->directory), .number_count = COUNT_OF(keys->numbers)};
    memset(keys->text, 'x', sizeof keys->text - 1);
    uint8_t file[MANIFEST_MAX_BYTES];
    assert_int_not_equal(manifest_encode(&largest, file), 0);
}

TEST(a_name_that_leaves_its_folder_and_a_rule_past_the_layers_are_refused) {
    uint8_t file[MANIFEST_MAX_BYTES];
    manifest named = sample_manifest(), ruled = sample_manifest();
    strcpy(named.layers[1].name, "../rock");
    ruled.rules.rules[0].layer = 2;
    assert_int_equal(manifest_encode(&named, file), 0);
    assert_int_equal(manifest_encode(&ruled, file), 0);
}

TEST(heights_of_any_sign_and_precision_are_lossless) {
    static height_tile tile, back;
    static uint8_t packed[2 * sizeof tile];
    uint64_t random = 1;
    const float steps_m[] = {0, 1, 0.25f, 512};
    for (int kind = 0; kind < COUNT_OF(steps_m); kind++) {
        for (int y = 0; y < HEIGHT_TILE_SAMPLES; y++) {
            for (int x = 0; x < HEIGHT_TILE_SAMPLES; x++) {
                float height_m = test_random_between(&random, -900, 900);
                tile.heights_m[y][x] =
                    kind == 0 ? height_m : roundf(height_m / steps_m[kind]) * steps_m[kind];
                tile.holes[y][x] = test_random(&random) % 7 == 0;
            }
        }
        height_tile_pack(&tile, true, packed);
        assert_true(height_tile_unpack((bytes){packed, height_tile_size(true)}, true, &back));
        assert_memory_equal(back.heights_m, tile.heights_m, sizeof tile.heights_m);
        assert_memory_equal(back.holes, tile.holes, sizeof tile.holes);
    }
    tile.heights_m[9][9] = INFINITY;
    height_tile_pack(&tile, false, packed);
    assert_false(height_tile_unpack((bytes){packed, height_tile_size(false)}, false, &back));
}

TEST(a_first_view_of_sixteen_layers_is_small_even_if_nothing_deflates) {
    manifest world = sample_manifest();
    world.rules.layer_count = MAX_LAYERS;
    world.material_side = 4096;
    size_t size = MANIFEST_MAX_BYTES + MAX_LAYERS * material_step_of(&world, 0).layer_size;
    for (tile_set set = 0; set < TILE_SET_COUNT; set++) {
        size += set == TILES_EXACT ? 0 : tile_size(&world, set); // no view reads that one
    }
    assert_in_range(size, 1, 1000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_comes_back_whole_and_no_part_of_it_passes),
        cmocka_unit_test(the_largest_manifest_fits),
        cmocka_unit_test(a_name_that_leaves_its_folder_and_a_rule_past_the_layers_are_refused),
        cmocka_unit_test(heights_of_any_sign_and_precision_are_lossless),
        cmocka_unit_test(a_first_view_of_sixteen_layers_is_small_even_if_nothing_deflates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
