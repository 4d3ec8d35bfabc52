// How scatter follows edits. tests/cli/test_scatter.py has the rules.
#include "base/memory.h"
#include "knoll/bake.h"
#include "plants/world_plants.h"
#include "support/plain_world.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 33, CELL_M = 4, MOST_PLANTS = 20000, GRASS = 1, DIRT = 2, GONE_LAYER = 3 };

static const char recipe_text[] =
    "heightmap: {file: level.r32, cell_size_m: 4}\n"
    "resolution: 32\n"
    "surface: {texture_size: 16}\n"
    "layers: [{name: grass}, {name: dirt}, {name: snow, where: {height_m: {above: 20}}}]\n"
    "plants:\n"
    "  species:\n"
    "    - {name: meadow, kind: grass, clumping: 0, where: {slope_deg: {below: 30}}}\n"
    "    - {name: wood, kind: tree, spacing_m: 2, where: {height_m: {above: 500}}}\n";

static struct {
    job job;
    path folder;
    baked_world baked;
    world_plants plants;
    plain_world edits;
    layer_names layers;
} world = {.layers = {3, {"grass", "dirt", "gone"}}};

static bool read_level(void *, rect samples, int32_t *heights_mm) {
    memset(heights_mm, 0, sizeof *heights_mm * (size_t)(samples.width * samples.height));
    return true;
}

static int bake_world(void **) {
    static const float heights_m[SAMPLES * SAMPLES];
    job_begin(&world.job, &(knoll_run_desc){.threads = 1});
    world.folder = test_folder();
    path recipe = path_format("%s/world.yaml", world.folder.text);
    path output = path_format("%s/world", world.folder.text);
    file_write(&world.job, recipe.text, recipe_text, strlen(recipe_text));
    file_write(&world.job, path_format("%s/level.r32", world.folder.text).text, heights_m, sizeof heights_m);
    knoll_bake_desc desc = {.heightmap = recipe.text, .output = output.text};
    return !(knoll_bake(&desc, NULL) && world_open(&world.job, output.text, &world.baked) &&
             world_read_plants(&world.job, &world.baked, &world.plants));
}

static int remove_world(void **) {
    world_plants_free(&world.plants);
    folder_remove(world.folder.text);
    return 0;
}

static int begin_edits(void **) {
    land base = {land_grid_of(SAMPLES, SAMPLES, CELL_M * 1000000, CELL_M * 1000000), read_level};
    plain_world_begin(&world.edits, &world.job, &base);
    return 0;
}

static int end_edits(void **) {
    plain_world_free(&world.edits);
    return 0;
}

static void apply(edit edit) {
    plain_world_live_through(&world.edits, &(deed){.edit = edit}, 1);
}

// A hard brush of 8 m around (64, 64), where four cells and four chunks meet.
static void dab_middle(edit_kind kind, int32_t value) {
    apply((edit){.kind = kind,
                 .dab = {.x_mm = 64000,
                         .z_mm = 64000,
                         .radius_mm = 8000,
                         .value = value,
                         .strength = FULL,
                         .hardness = 900}});
}

typedef struct found {
    plant_instance at[MOST_PLANTS];
    int count;
} found;

static bool collect(void *user, const plant_instance *plants, int count) {
    found *all = user;
    assert_true(all->count + count <= MOST_PLANTS);
    memcpy(all->at + all->count, plants, (size_t)count * sizeof *plants);
    all->count += count;
    return true;
}

static float from_middle_m(const plant_instance *plant) {
    return hypotf(plant->position_m[0] - 64.0f, plant->position_m[2] - 64.0f);
}

// Those between two distances from the middle. Free them with memory_free.
static found *plants_between(scatter_tier tier, float near_m, float far_m) {
    found *all = ALLOC(&world.job, found, 1);
    scatter_region region = {44, 44, 84, 84, tier, &world.edits.land, &world.layers, collect, all};
    assert_job(&world.job, world_scatter(&world.job, &world.baked, &world.plants.library, &region));
    int kept = 0;
    for (int i = 0; i < all->count; i++) {
        if (from_middle_m(&all->at[i]) >= near_m && from_middle_m(&all->at[i]) < far_m) {
            all->at[kept++] = all->at[i];
        }
    }
    all->count = kept;
    return all;
}

static int count_within(scatter_tier tier, float radius_m) {
    SCOPED found *plants = plants_between(tier, 0.0f, radius_m);
    return plants->count;
}

TEST(a_painted_path_is_bare_and_changes_nothing_beside_it) {
    int before = count_within(TIER_COVER, 5.0f);
    SCOPED found *beside = plants_between(TIER_COVER, 10.0f, 99.0f);
    dab_middle(EDIT_PAINT, DIRT);
    SCOPED found *after = plants_between(TIER_COVER, 10.0f, 99.0f);
    assert_in_range(before, 360, 415); // 79 square metres at 0.45 m
    assert_int_equal(count_within(TIER_COVER, 5.0f), 0);
    assert_memory_equal(beside, after, (size_t)beside->count * sizeof(plant_instance));

    dab_middle(EDIT_PAINT, GRASS);
    assert_int_equal(count_within(TIER_COVER, 5.0f), before);
}

TEST(paint_of_a_layer_that_is_gone_counts_for_nothing) {
    int before = count_within(TIER_COVER, 5.0f);
    dab_middle(EDIT_PAINT, GONE_LAYER);
    assert_int_equal(count_within(TIER_COVER, 5.0f), before);
}

TEST(the_brush_clears_and_adds_against_the_rules) {
    assert_int_equal(count_within(TIER_TREES, 99.0f), 0);
    dab_middle(EDIT_PLANTS, FULL);
    assert_in_range(count_within(TIER_TREES, 6.0f), 24, 33); // 113 square metres at 2 m
    assert_int_equal(count_within(TIER_TREES, 99.0f), count_within(TIER_TREES, 9.5f));
    dab_middle(EDIT_PLANTS, -FULL);
    assert_int_equal(count_within(TIER_TREES, 6.0f) + count_within(TIER_COVER, 6.0f), 0);
}

TEST(far_ground_stays_cleared) {
    dab_middle(EDIT_PLANTS, -FULL);
    for (int i = 0; i < 4; i++) {
        chunk_place column = {.x = i % 2, .z = i / 2};
        SCOPED int32_t *plants = key_table_remove(&world.edits.items, chunk_key(ITEM_PLANTS, column));
        *(coarse_chunk *)world.edits.land.write(&world.edits, chunk_key(ITEM_COARSE, column)) =
            coarse_chunk_of(NULL, NULL, plants);
    }
    SCOPED found *grass = plants_between(TIER_COVER, 0.0f, 99.0f);
    assert_true(grass->count > 0);
    for (const plant_instance *plant = grass->at; plant < grass->at + grass->count; plant++) {
        assert_false(fabsf(plant->position_m[0] - 67.5f) < 3 && fabsf(plant->position_m[2] - 67.5f) < 3);
    }
}

TEST(plants_ride_on_raised_ground_and_keep_off_its_walls) {
    dab_middle(EDIT_RAISE, 6000);
    SCOPED found *plants = plants_between(TIER_COVER, 0.0f, 99.0f);
    int on_top = 0;
    for (const plant_instance *plant = plants->at; plant < plants->at + plants->count; plant++) {
        int32_t ground_mm = 0;
        assert_true(land_height_at(&world.edits.land, (int32_t)(plant->position_m[0] * 1000),
                                   (int32_t)(plant->position_m[2] * 1000), &ground_mm));
        assert_float_equal(plant->position_m[1], (float)ground_mm / 1000, 0.05f);
        assert_true(ground_mm < 1000 || ground_mm > 5000);
        on_top += ground_mm > 5000;
    }
    assert_true(on_top > 400);
}

TEST(grass_leaves_ground_that_sculpting_has_turned_to_snow) {
    dab_middle(EDIT_RAISE, 10000);
    assert_true(count_within(TIER_COVER, 5.0f) > 300);
    dab_middle(EDIT_RAISE, 20000);
    assert_int_equal(count_within(TIER_COVER, 5.0f), 0);
}

TEST(nothing_floats_over_a_cave_mouth_but_a_deep_cave_keeps_its_turf) {
    int before = count_within(TIER_COVER, 4.0f);
    apply((edit){.kind = EDIT_DIG, .bore = {{64000, -12000, 64000}, {64000, -12000, 64000}, 5000}});
    assert_int_equal(count_within(TIER_COVER, 4.0f), before);
    apply((edit){.kind = EDIT_DIG, .bore = {{64000, 0, 64000}, {64000, 0, 64000}, 5000}});
    assert_int_equal(count_within(TIER_COVER, 5.0f), 0);
    assert_true(count_within(TIER_COVER, 8.0f) > 200);
}

TEST(no_tree_grows_through_an_overhang) {
    dab_middle(EDIT_PLANTS, FULL);
    assert_true(count_within(TIER_TREES, 2.5f) > 0);
    int grass = count_within(TIER_COVER, 2.5f);
    apply((edit){.kind = EDIT_FILL, .bore = {{64000, 7000, 64000}, {64000, 7000, 64000}, 3000}});
    assert_int_equal(count_within(TIER_TREES, 2.5f), 0);
    assert_int_equal(count_within(TIER_COVER, 2.5f), grass);
}

static const void *count_request(void *user, tile_id) {
    ++*(int *)user;
    return NULL;
}

TEST(a_cell_asks_for_all_its_tiles_before_it_gives_up) {
    int requests = 0;
    scatter_source source = {
        &world.job, &world.plants.library, {&world.baked.manifest, count_request, &requests}};
    assert_int_equal(scatter_fill(&source, (scatter_cell){TIER_COVER}, NULL), -1);
    assert_int_equal(requests, 3);
    assert_int_equal(scatter_fill(&source, (scatter_cell){TIER_COVER, -1, 0}, NULL), 0);
    assert_int_equal(scatter_fill(&source, (scatter_cell){TIER_COVER, 0, 4}, NULL), 0);
}

#define WITH_EDITS(test) cmocka_unit_test_setup_teardown(test, begin_edits, end_edits)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EDITS(a_painted_path_is_bare_and_changes_nothing_beside_it),
        WITH_EDITS(paint_of_a_layer_that_is_gone_counts_for_nothing),
        WITH_EDITS(the_brush_clears_and_adds_against_the_rules),
        WITH_EDITS(far_ground_stays_cleared),
        WITH_EDITS(plants_ride_on_raised_ground_and_keep_off_its_walls),
        WITH_EDITS(grass_leaves_ground_that_sculpting_has_turned_to_snow),
        WITH_EDITS(nothing_floats_over_a_cave_mouth_but_a_deep_cave_keeps_its_turf),
        WITH_EDITS(no_tree_grows_through_an_overhang),
        cmocka_unit_test(a_cell_asks_for_all_its_tiles_before_it_gives_up),
    };
    return cmocka_run_group_tests(tests, bake_world, remove_world);
}
