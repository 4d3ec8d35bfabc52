#include "terrain/mask_tiles.h"

#include "base/memory.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

#define RELIEF_MASKS (MASK_BIT(MASK_OCCLUSION + 1) - 1)
#define DEGREES (180.0 / M_PI)

typedef double surface(double x_m, double z_m);

// A terrain, and its masks on a grid.
typedef struct scene {
    job job;
    heightfield field;
    survey survey;
    mask_tiles_desc desc;
    int width, height;
    float *values;
} scene;

typedef struct scene_desc {
    surface *surface;
    int width, height;
    double cell_x_m, cell_z_m;
    uint32_t wanted;
    knoll_mask_settings settings;
} scene_desc;

static void scene_open(scene *scene, scene_desc desc) {
    *scene = (struct scene){.field = {.cell_x_m = desc.cell_x_m, .cell_z_m = desc.cell_z_m}};
    job_begin(&scene->job, &(knoll_run_desc){.device = "cpu"});
    assert_job(&scene->job,
               plane_create(&scene->job, &scene->field.metres, desc.width, desc.height, sizeof(float)));
    survey_desc surveyed = {&scene->field, .settings = desc.settings, .wanted = desc.wanted};
    for (int y = 0; y < desc.height; y++) {
        for (int x = 0; x < desc.width; x++) {
            float height = (float)desc.surface(x * desc.cell_x_m, y * desc.cell_z_m);
            surveyed.has_nodata |= isnan(height) != 0;
            plane_write(&scene->field.metres, (rect){x, y, 1, 1}, &height, 1);
        }
    }
    assert_job(&scene->job, survey_make(&scene->job, &surveyed, &scene->survey));
    scene->desc = (mask_tiles_desc){&scene->survey, .wanted = desc.wanted, .side = MASK_TILE_SIDE};
}

static void scene_close(scene *scene) {
    memory_free(scene->values);
    survey_free(&scene->survey);
    plane_free(&scene->field.metres);
}

static float *value_at(const scene *scene, mask_id mask, int x, int y) {
    return &scene->values[((size_t)mask * scene->height + y) * scene->width + x];
}

static bool fill_scene(compute_device *device, void *context) {
    scene *scene = context;
    mask_tiles *tiles = mask_tiles_create(&scene->job, device, &scene->desc);
    for (int index = 0; index < tile_count(scene->width, scene->height, scene->desc.side); index++) {
        rect area = tile_area(scene->width, scene->height, scene->desc.side, index);
        mask_tile tile;
        if (!tiles || !mask_tiles_fetch(tiles, 0, area, &tile)) {
            return false;
        }
        for (mask_id mask = 0; mask < MASK_COUNT; mask++) {
            for (int y = 0; y < area.height && (scene->desc.wanted & MASK_BIT(mask)); y++) {
                memcpy(value_at(scene, mask, area.x, area.y + y),
                       mask_tile_values(&tile, mask) + y * tile.stride, area.width * sizeof(float));
            }
        }
    }
    return true;
}

// A width of 0 means the terrain's own samples.
static void scene_fill(scene *scene, int width, int height) {
    scene->desc.grid =
        width ? mask_grid_of_texels(&scene->field, width, height) : mask_grid_of_samples(&scene->field);
    scene->width = width ? width : scene->field.metres.width;
    scene->height = width ? height : scene->field.metres.height;
    memory_free(scene->values);
    scene->values = ALLOC(&scene->job, float, (size_t)MASK_COUNT * scene->width * scene->height);
    assert_job(&scene->job, compute_run(&scene->job, 0.0, fill_scene, scene));
}

// The largest distance from `expected`, at least `margin` points inside the grid.
static double worst_error(const scene *scene, mask_id mask, int margin, surface *expected, double constant) {
    const mask_grid *grid = &scene->desc.grid;
    double worst = 0.0;
    for (int y = margin; y < scene->height - margin; y++) {
        for (int x = margin; x < scene->width - margin; x++) {
            double x_m = grid->origin_x_m + x * grid->spacing_x_m;
            double z_m = grid->origin_z_m + y * grid->spacing_z_m;
            double error = fabs(*value_at(scene, mask, x, y) - (expected ? expected(x_m, z_m) : constant));
            worst = isnan(error) ? INFINITY : MAX(worst, error);
        }
    }
    return worst;
}

#define assert_mask(scene, mask, margin, value, tolerance) \
    assert_float_equal(MIN(worst_error(scene, mask, margin, NULL, value), 1e30), 0.0, tolerance)
#define assert_mask_follows(scene, mask, margin, function, tolerance) \
    assert_float_equal(MIN(worst_error(scene, mask, margin, function, 0.0), 1e30), 0.0, tolerance)

// It rises to the east and to the south, so it faces north-west.
static double ramp(double x_m, double z_m) {
    return 0.3 * x_m + 0.4 * z_m;
}

TEST(a_plane_is_a_plane_up_to_every_border_on_any_grid) {
    static const int maps[][2] = {{90, 61}, {2, 2}, {3, 70}, {5, 4}};
    static const int grids[][2] = {{0, 0}, {301, 177}, {77, 50}, {23, 19}, {1, 1}};
    for (int map = 0; map < COUNT_OF(maps); map++) {
        scene scene;
        scene_open(&scene, (scene_desc){ramp, maps[map][0], maps[map][1], 2.0, 5.0, RELIEF_MASKS});
        for (int grid = 0; grid < COUNT_OF(grids); grid++) {
            scene_fill(&scene, grids[grid][0], grids[grid][1]);
            assert_mask(&scene, MASK_SLOPE, 0, atan(0.5) * DEGREES, 0.002);
            assert_mask(&scene, MASK_ASPECT, 0, 360.0 - atan(0.3 / 0.4) * DEGREES, 0.005);
            assert_mask(&scene, MASK_CURVATURE, 0, 0.0, 1e-4);
            assert_mask(&scene, MASK_CAVITY, 0, 0.0, 1e-3);
            assert_mask_follows(&scene, MASK_HEIGHT, 0, ramp, 1e-3);
            // A plane tilted by S hides (1 - cos S) / 2 of the light. The thin maps' coarse
            // levels have cells so long that their lines of sight bunch together.
            if (map == 0) {
                assert_mask(&scene, MASK_OCCLUSION, 0, (1 - cos(atan(0.5))) / 2, 0.002);
            }
        }
        scene_close(&scene);
    }
}

static double holed_ramp(double x_m, double z_m) {
    return hypot(x_m - 50, z_m - 60) < 25 || x_m + z_m < 30 ? NAN : ramp(x_m, z_m);
}

TEST(the_slope_beside_a_hole_is_the_grounds_own) {
    scene scene;
    scene_open(&scene, (scene_desc){
                           holed_ramp, 70, 50, 2.0, 3.0, MASK_BIT(MASK_SLOPE), {.voids = KNOLL_VOIDS_HOLES}});
    scene_fill(&scene, 0, 0);
    for (int y = 0; y < scene.height; y++) {
        for (int x = 0; x < scene.width; x++) {
            if (!isnan(holed_ramp(x * 2.0, y * 3.0))) {
                assert_float_equal(*value_at(&scene, MASK_SLOPE, x, y), atan(0.5) * DEGREES, 0.002);
            }
        }
    }
    scene_close(&scene);
}

static double dome(double x_m, double z_m) {
    return -0.002 * (x_m - 200) * (x_m - 200) - 0.0005 * (z_m - 200) * (z_m - 200);
}

static double bowl(double x_m, double z_m) {
    return -dome(x_m, z_m);
}

TEST(curvature_is_per_metre_and_positive_on_ridges_for_any_cells_and_radius) {
    static const double cases[][3] = {{4, 4, 0}, {2, 2, 25}, {2, 3, 0}, {5, 1, 2}, {1, 4, 12}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        int width = (int)(400 / cases[i][0]);
        int height = (int)(400 / cases[i][1]);
        scene scene;
        scene_open(&scene, (scene_desc){dome,
                                        width,
                                        height,
                                        cases[i][0],
                                        cases[i][1],
                                        MASK_BIT(MASK_CURVATURE) | MASK_BIT(MASK_CAVITY),
                                        {.curvature_radius_m = cases[i][2]}});
        scene_fill(&scene, 0, 0);
        assert_mask(&scene, MASK_CURVATURE, 35, 0.005, 2e-5);
        assert_mask(&scene, MASK_CAVITY, 35, 0.0, 0.0);
        scene_close(&scene);
    }
}

TEST(cavity_does_not_depend_on_the_cell_size) {
    for (int cell_m = 2; cell_m <= 8; cell_m *= 2) {
        scene scene;
        scene_open(&scene, (scene_desc){bowl,
                                        400 / cell_m,
                                        400 / cell_m,
                                        cell_m,
                                        cell_m,
                                        MASK_BIT(MASK_CAVITY),
                                        {.cavity_radius_m = 40}});
        scene_fill(&scene, 0, 0);
        assert_mask(&scene, MASK_CAVITY, 120 / cell_m, sin(atan(0.005 * 40)), 1e-3);
        scene_close(&scene);
    }
}

static double bump_in_bowl(double x_m, double z_m) {
    double distance_m = hypot(x_m - 200, z_m - 200);
    return bowl(x_m, z_m) + 0.5 * exp(-distance_m * distance_m / 18);
}

TEST(cavity_is_a_second_signal) {
    scene scene;
    scene_open(&scene, (scene_desc){bump_in_bowl, 201, 201, 2, 2, RELIEF_MASKS, {.cavity_radius_m = 60}});
    scene_fill(&scene, 0, 0);
    assert_true(*value_at(&scene, MASK_CURVATURE, 100, 100) > 0.03f);
    assert_true(*value_at(&scene, MASK_CAVITY, 100, 100) > 0.25f);
    scene_close(&scene);
}

static double crater(double x_m, double z_m) {
    return MAX(0.0, hypot(x_m - 60, z_m - 60) - 20) * 0.75;
}

TEST(the_horizon_is_looked_for_within_its_radius) {
    static const double radii_m[] = {15, 48};
    for (int i = 0; i < COUNT_OF(radii_m); i++) {
        scene scene;
        scene_open(&scene,
                   (scene_desc){crater, 121, 121, 1, 1, RELIEF_MASKS, {.occlusion_radius_m = radii_m[i]}});
        scene_fill(&scene, 0, 0);
        double expected = pow(sin(atan(crater(60 + radii_m[i], 60) / radii_m[i])), 2);
        assert_float_equal(*value_at(&scene, MASK_OCCLUSION, 60, 60), expected, expected * 0.25);
        scene_close(&scene);
    }
}

static double hills(double x_m, double z_m) {
    return 40 * sin(x_m / 90) * cos(z_m / 110) + 0.5 * x_m;
}

static double hills_slope(double x_m, double z_m) {
    double east = 40.0 / 90 * cos(x_m / 90) * cos(z_m / 110) + 0.5;
    return atan(hypot(east, 40.0 / 110 * sin(x_m / 90) * sin(z_m / 110))) * DEGREES;
}

TEST(a_coarse_heightmap_gives_no_steps_or_facets) {
    scene scene;
    scene_open(&scene, (scene_desc){hills, 21, 21, 30, 30, RELIEF_MASKS});
    scene_fill(&scene, 300, 300);
    assert_mask_follows(&scene, MASK_HEIGHT, 30, hills, 0.1);
    assert_mask_follows(&scene, MASK_SLOPE, 30, hills_slope, 0.6);
    scene_close(&scene);
}

static double furrows(double x_m, double z_m) {
    return ramp(x_m, z_m) + 3 * sin(x_m * 1.5) + 3 * sin(z_m * 0.8);
}

TEST(detail_finer_than_the_grid_does_not_alias) {
    scene scene;
    scene_open(&scene, (scene_desc){furrows, 401, 401, 1, 1, RELIEF_MASKS});
    scene_fill(&scene, 47, 47);
    assert_mask_follows(&scene, MASK_HEIGHT, 2, ramp, 0.05);
    assert_mask(&scene, MASK_SLOPE, 3, atan(0.5) * DEGREES, 0.2);
    scene_close(&scene);
}

static double wall(double x_m, double) {
    return x_m < 10 ? 0 : 50;
}

TEST(level_ground_beside_a_sheer_wall_stays_level) {
    scene scene;
    scene_open(&scene, (scene_desc){wall, 21, 4, 1, 1, RELIEF_MASKS});
    scene_fill(&scene, 200, 30);
    for (int x = 0; x < 80; x++) {
        assert_true(*value_at(&scene, MASK_SLOPE, x, 15) == 0.0f &&
                    *value_at(&scene, MASK_HEIGHT, x, 15) == 0.0f);
    }
    assert_true(*value_at(&scene, MASK_SLOPE, 95, 15) > 85.0f);
    scene_close(&scene);
}

// A valley that runs west along z = 40, into the sea.
static double valley(double x_m, double z_m) {
    return 0.25 * (x_m - 20) + 0.6 * fabs(z_m - 40);
}

TEST(water_masks_follow_a_valley_to_the_sea) {
    scene scene;
    scene_open(&scene,
               (scene_desc){valley, 101, 81, 1, 1, ALL_MASKS, {.flow = KNOLL_FLOW_D8, .has_sea = true}});
    for (int scale = 0; scale <= 4; scale += 4) {
        scene_fill(&scene, 100 * scale, 80 * scale);
        int by = MAX(scale, 1);
        assert_true(*value_at(&scene, MASK_FLOW, 30 * by, 40 * by) > log2(1500));
        assert_true(*value_at(&scene, MASK_GULLY, 30 * by, 40 * by) > 0.99f);
        assert_true(*value_at(&scene, MASK_GULLY, 60 * by, 20 * by) == 0.0f);
        assert_float_equal(*value_at(&scene, MASK_DEPTH, 4 * by, 40 * by), 4.0, 0.1);
        assert_true(*value_at(&scene, MASK_SHORE, 4 * by, 40 * by) == 0.0f);
        assert_true(*value_at(&scene, MASK_DEPTH, 50 * by, 40 * by) == 0.0f);
        assert_float_equal(*value_at(&scene, MASK_SHORE, 50 * by, 40 * by), 30.0, 0.2);
    }
    scene_close(&scene);
}

static double rough_coast(double x_m, double z_m) {
    uint64_t state = (uint64_t)(x_m * 1000 + z_m);
    return hills(x_m * 3, z_m * 3) - 100 + test_random_between(&state, 0, 4);
}

TEST(devices_and_tilings_give_the_same_bytes) {
    static const int grids[][2] = {{0, 0}, {250, 190}, {110, 85}, {40, 31}};
    scene scene;
    scene_open(
        &scene,
        (scene_desc){rough_coast, 140, 90, 2, 2.5, ALL_MASKS, {.has_sea = true, .occlusion_radius_m = 150}});
    for (int grid = 0; grid < COUNT_OF(grids); grid++) {
        scene.job.run.device = "cpu";
        scene.desc.side = 256;
        scene_fill(&scene, grids[grid][0], grids[grid][1]);
        SCOPED float *whole = scene.values;
        scene.values = NULL;
        for (const char *const *device = test_devices(); *device; device++) {
            scene.job.run.device = *device;
            scene.desc.side = 37 + 11 * (int)(device - test_devices());
            scene_fill(&scene, grids[grid][0], grids[grid][1]);
            assert_memory_equal(scene.values, whole, sizeof(float) * MASK_COUNT * scene.width * scene.height);
        }
    }
    scene_close(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_is_a_plane_up_to_every_border_on_any_grid),
        cmocka_unit_test(the_slope_beside_a_hole_is_the_grounds_own),
        cmocka_unit_test(curvature_is_per_metre_and_positive_on_ridges_for_any_cells_and_radius),
        cmocka_unit_test(cavity_does_not_depend_on_the_cell_size),
        cmocka_unit_test(cavity_is_a_second_signal),
        cmocka_unit_test(the_horizon_is_looked_for_within_its_radius),
        cmocka_unit_test(a_coarse_heightmap_gives_no_steps_or_facets),
        cmocka_unit_test(detail_finer_than_the_grid_does_not_alias),
        cmocka_unit_test(level_ground_beside_a_sheer_wall_stays_level),
        cmocka_unit_test(water_masks_follow_a_valley_to_the_sea),
        cmocka_unit_test(devices_and_tilings_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
