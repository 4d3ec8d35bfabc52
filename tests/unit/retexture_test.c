#include "base/memory.h"
#include "formats/world_maps.h"
#include "knoll/bake.h"
#include "retexture/retexture.h"
#include "support/plain_world.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GRASS, SAND, MOSS, ROCK, PAVING, LAYERS, SAMPLES = 129, VIEW = SAMPLES - 1 };

static const char rules[] =
    "plants: none\nsurface: {texture_size: 16}\nlayers:\n"
    "  - {name: grass}\n"
    "  - {name: sand, where: [{flow_m2: {above: [60000, 120000]}}]}\n"
    "  - {name: moss, where: [{curvature: {below: [-0.2, -0.1]}}]}\n"
    "  - {name: rock, where: [{slope_deg: {above: [35, 45]}, noise: 0.5, noise_size_m: 9}]}\n"
    "  - {name: paving}\n";

typedef struct site {
    job job;
    path folder;
    baked_world world;
    plain_world edits;
    layer_names names; // in another order than the recipe's, and with one that it has dropped
    ground_source source;
    key_table tiles;
    bool lacks_masks;
} site;

typedef struct view {
    uint8_t weights[LAYERS][VIEW][VIEW];
} view;

static const void *read_tile(void *user, tile_id id) {
    site *site = user;
    uint64_t key = 1 + id.set + 8 * (id.level + 32 * (id.x + 64 * id.y));
    void *tile = key_table_get(&site->tiles, key);
    if (!tile) {
        tile = key_table_obtain(&site->job, &site->tiles, key, sizeof(height_tile));
        assert_job(&site->job, id.set == TILES_HEIGHTS
                                   ? world_read_heights(&site->job, &site->world, id.level, id.x, id.y, tile)
                                   : world_read_tile(&site->job, &site->world, id, tile));
    }
    return site->lacks_masks && id.set == TILES_MASKS ? NULL : tile;
}

static bool read_samples(void *user, rect samples, int32_t *heights_mm) {
    return source_samples(&((site *)user)->source, 0, samples, heights_mm);
}

static site *site_bake(const float *heights_m, int cell_m) {
    site *site = calloc(1, sizeof *site);
    job *job = &site->job;
    job_begin(job, &(knoll_run_desc){.threads = 1, .device = "cpu"});
    site->folder = test_folder();
    path recipe = path_format("%s/world.yaml", site->folder.text);
    path output = path_format("%s/world", site->folder.text);
    path text = path_format("heightmap: {file: ground.r32, cell_size_m: %d}\n%s", cell_m, rules);
    file_write(job, path_format("%s/ground.r32", site->folder.text).text, heights_m,
               sizeof(float[SAMPLES][SAMPLES]));
    file_write(job, recipe.text, text.text, strlen(text.text));
    knoll_bake_desc desc = {
        .heightmap = recipe.text, .output = output.text, .resolution = VIEW, .run = job->run};
    assert_job(job, knoll_bake(&desc, &job->error) && world_open(job, output.text, &site->world));

    int64_t spacing_um = cell_m * INT64_C(1000000);
    plain_world_begin(&site->edits, job,
                      &(land){land_grid_of(SAMPLES, SAMPLES, spacing_um, spacing_um), read_samples, site});
    site->names = (layer_names){3, {"lava", "paving", "grass"}};
    site->source = (ground_source){&site->world.manifest, read_tile, site, &site->edits.land, &site->names};
    return site;
}

// A plane that falls to the south by one in ten.
static site *site_on_a_slope(int cell_m) {
    static float heights_m[SAMPLES][SAMPLES];
    for (int z = 0; z < SAMPLES; z++) {
        for (int x = 0; x < SAMPLES; x++) {
            heights_m[z][x] = 500 - 0.1f * (float)(z * cell_m);
        }
    }
    return site_bake(heights_m[0], cell_m);
}

static void site_free(site *site) {
    plain_world_free(&site->edits);
    key_table_free_all(&site->tiles);
    folder_remove(site->folder.text);
    free(site);
}

static rect dab_on(site *site, edit_kind kind, double x_m, double z_m, double radius_m, int32_t value) {
    edit edit = {
        kind, .dab = {millimetres_of(x_m), millimetres_of(z_m), millimetres_of(radius_m), 300, FULL, value}};
    assert_true(edit_apply_to_ground(&site->edits.land, &edit));
    return edit_area(&site->edits.land.grid, &edit);
}

static view *all_grass(void) {
    view *view = calloc(1, sizeof *view);
    memset(view->weights[GRASS], 255, sizeof view->weights[GRASS]);
    return view;
}

// Part of a view whose texels are a metre wide, from this corner.
static bool retexture_part(retexturer *retexturer, double west_m, double north_m, rect part, view *view) {
    weight_layout layout = {.column_step = 1, .row_step = VIEW};
    for (int layer = 0; layer < LAYERS; layer++) {
        layout.layers[layer] = &view->weights[layer][part.y][part.x];
    }
    sample_grid grid = {west_m + part.x + 0.5, north_m + part.y + 0.5, 1, 1, part.width, part.height};
    return retexture(retexturer, &grid, &layout);
}

static view *view_of(site *site, double west_m, double north_m) {
    retexturer *retexturer = retexturer_create(&site->job, &site->source, DRAIN_AT_ONCE);
    view *view = all_grass();
    assert_job(&site->job, retexture_part(retexturer, west_m, north_m, (rect){0, 0, VIEW, VIEW}, view));
    retexturer_destroy(retexturer);
    return view;
}

TEST(a_sculpted_hill_gets_the_layers_that_a_bake_of_it_would) {
    site *site = site_on_a_slope(1);
    dab_on(site, EDIT_RAISE, 60, 70, 30, 16000);
    view *sculpted = view_of(site, 0, 0);

    static int32_t heights_mm[SAMPLES * SAMPLES];
    static float heights_m[SAMPLES * SAMPLES];
    assert_true(land_heights(&site->edits.land, (rect){0, 0, SAMPLES, SAMPLES}, heights_mm));
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        heights_m[i] = (float)heights_mm[i] / 1000;
    }
    struct site *again = site_bake(heights_m, 1);
    level_maps maps;
    view *baked = all_grass();
    assert_job(&again->job, world_read_level(&again->job, &again->world, TILES_WEIGHTS, 0, &maps));
    weights_read(&maps, (rect){0, 0, VIEW, VIEW},
                 (weight_planes){baked->weights[0][0], LAYERS, VIEW, VIEW * VIEW});

    int rock = 0;
    int misplaced = 0;
    for (int z = 0; z < VIEW; z++) {
        for (int x = 0; x < VIEW; x++) {
            rock += baked->weights[ROCK][z][x];
            misplaced += abs(baked->weights[ROCK][z][x] - sculpted->weights[ROCK][z][x]);
        }
    }
    assert_true(rock > 500 * 255);
    assert_in_range(misplaced, 0, rock / 12);
    level_maps_free(&maps);
    free(baked);
    free(sculpted);
    site_free(again);
    site_free(site);
}

TEST(the_change_is_as_round_as_the_brush_and_any_tiling_gives_it) {
    site *site = site_on_a_slope(30);
    dab_on(site, EDIT_RAISE, 1024, 1024, 25, 20000);
    view *whole = view_of(site, 960, 960);
    for (int z = 0; z < VIEW; z++) {
        for (int x = 0; x < VIEW; x++) {
            int total = 0;
            for (int layer = 0; layer < LAYERS; layer++) {
                total += whole->weights[layer][z][x];
            }
            assert_int_equal(total, 255);
            double from_centre_m = hypot(x - 63.5, z - 63.5);
            assert_true(from_centre_m < 28 || whole->weights[GRASS][z][x] == 255);
            assert_true(fabs(from_centre_m - 17) > 1 || whole->weights[ROCK][z][x] == 255);
        }
    }
    view *tiled = all_grass();
    for (rect part = {0}; area_next_piece((rect){0, 0, VIEW, VIEW}, 45, &part);) {
        retexturer *retexturer = retexturer_create(&site->job, &site->source, DRAIN_AT_ONCE);
        assert_true(retexture_part(retexturer, 960, 960, part, tiled));
        retexturer_destroy(retexturer);
    }
    assert_memory_equal(tiled, whole, sizeof *whole);
    free(tiled);
    free(whole);
    site_free(site);
}

TEST(paint_goes_by_name_and_lies_over_the_rules) {
    site *site = site_on_a_slope(30);
    dab_on(site, EDIT_RAISE, 64, 64, 25, 20000);
    dab_on(site, EDIT_PAINT, 47, 64, 6, layer_number(&site->names, "paving"));
    dab_on(site, EDIT_PAINT, 81, 64, 6, layer_number(&site->names, "lava"));
    dab_on(site, EDIT_PAINT, 64, 81, 6, layer_number(&site->names, "paving"));
    dab_on(site, EDIT_PAINT, 64, 81, 20, 0);
    view *view = view_of(site, 0, 0);
    assert_int_equal(view->weights[PAVING][64][47], 255);
    assert_int_equal(view->weights[ROCK][64][81], 255);
    assert_int_equal(view->weights[ROCK][81][64], 255);
    free(view);
    site_free(site);
}

// It runs slantwise down the slope, and over the borders between catchments at 384 and 512 m.
static int channel_z(int x) {
    return 30 + x / 2;
}

static rect dig_channel(site *site) {
    rect nodes = {0};
    for (int x = 0; x < VIEW; x++) {
        nodes = area_around_both(nodes, dab_on(site, EDIT_RAISE, 450 + x, 320 + channel_z(x), 5, -150));
    }
    return nodes;
}

TEST(a_dug_channel_gathers_sediment_all_along_its_bed) {
    site *site = site_on_a_slope(30);
    dig_channel(site);
    view *view = view_of(site, 450, 320);
    for (int x = 50; x < VIEW - 10; x++) {
        int most = 0;
        for (int z = channel_z(x) - 3; z <= channel_z(x) + 3; z++) {
            most = MAX(most, view->weights[SAND][z][x]);
        }
        assert_in_range(most, x < 100 ? 100 : 240, 255);
        assert_int_equal(view->weights[SAND][channel_z(x) - 5][x], 0);
    }
    free(view);
    site_free(site);
}

TEST(a_viewer_shows_a_dab_at_once_and_ends_with_what_an_export_has) {
    site *site = site_on_a_slope(30);
    retexturer *retexturer = retexturer_create(&site->job, &site->source, DRAIN_LATER);
    rect all = {0, 0, VIEW, VIEW};
    view *shown = all_grass();
    retexturer_outdate(retexturer, dab_on(site, EDIT_RAISE, 480, 420, 12, 12000), true);
    site->lacks_masks = true;
    assert_false(retexture_part(retexturer, 450, 320, all, shown));
    site->lacks_masks = false;
    assert_true(retexture_part(retexturer, 450, 320, all, shown));
    assert_int_equal(shown->weights[ROCK][100][38], 255);
    while (retexturer_drain(retexturer).is_due) {
    }

    retexturer_outdate(retexturer, dig_channel(site), true);
    assert_true(retexture_part(retexturer, 450, 320, all, shown));
    assert_true(retexturer_owes_drainage(retexturer));
    while (retexturer_drain(retexturer).is_due) {
    }
    view *drained = all_grass();
    assert_true(retexture_part(retexturer, 450, 320, all, drained));
    view *exported = view_of(site, 450, 320);
    assert_memory_equal(drained, exported, sizeof *drained);
    retexturer_destroy(retexturer);
    free(shown);
    free(drained);
    free(exported);
    site_free(site);
}

TEST(coarse_chunks_stand_in_for_far_ground) {
    site *site = site_on_a_slope(30);
    dab_on(site, EDIT_RAISE, 64, 64, 60, 50000);
    dab_on(site, EDIT_PAINT, 64, 64, 20, layer_number(&site->names, "paving"));
    sample_grid line = {0, 61.5, 1, 1, VIEW, 1};
    float near_m[VIEW] = {0};
    source_add_deltas(&site->source, &line, near_m);
    for (int i = 0; i < 4; i++) {
        chunk_place column = {.x = i % 2, .z = i / 2};
        SCOPED int32_t *heights = key_table_remove(&site->edits.items, chunk_key(ITEM_HEIGHTS, column));
        SCOPED paint_node *paint = key_table_remove(&site->edits.items, chunk_key(ITEM_PAINT, column));
        *(coarse_chunk *)site->edits.land.write(&site->edits, chunk_key(ITEM_COARSE, column)) =
            coarse_chunk_of(heights, paint, NULL);
    }
    float far_m[VIEW] = {0};
    assert_true(source_add_deltas(&site->source, &line, far_m));
    for (int x = 0; x < VIEW; x++) {
        assert_float_equal(far_m[x], near_m[x], 2);
    }
    view *view = view_of(site, 0, 0);
    assert_int_equal(view->weights[PAVING][64][64], 255);
    assert_int_equal(view->weights[ROCK][64][22], 255);
    free(view);
    site_free(site);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sculpted_hill_gets_the_layers_that_a_bake_of_it_would),
        cmocka_unit_test(the_change_is_as_round_as_the_brush_and_any_tiling_gives_it),
        cmocka_unit_test(paint_goes_by_name_and_lies_over_the_rules),
        cmocka_unit_test(a_dug_channel_gathers_sediment_all_along_its_bed),
        cmocka_unit_test(a_viewer_shows_a_dab_at_once_and_ends_with_what_an_export_has),
        cmocka_unit_test(coarse_chunks_stand_in_for_far_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
