// Fails the library's allocations in turn. Each call must then report it, and leak nothing.
// The first allocation from each place is failed; with KNOLL_EVERY_ALLOCATION set, all of them.
#include "knoll/knoll.h"
#include "support/test.h"

#include <errno.h>
#include <execinfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIDE = 33, MOST_PLACES = 1 << 14, PLACE_FRAMES = 4 };

static struct {
    int count, failing; // no allocation is number 0
    int place_count;
    struct {
        void *frames[PLACE_FRAMES];
        int first;
    } places[MOST_PLACES];
} heap;

static void note_place(void) {
    void *frames[PLACE_FRAMES + 1] = {};
    backtrace(frames, COUNT_OF(frames));
    for (int i = 0; i < heap.place_count && !getenv("KNOLL_EVERY_ALLOCATION"); i++) {
        if (memcmp((void *)heap.places[i].frames, (void *)(frames + 1), sizeof heap.places[i].frames) == 0) {
            return;
        }
    }
    assert_true(heap.place_count < MOST_PLACES);
    memcpy((void *)heap.places[heap.place_count].frames, (void *)(frames + 1), sizeof heap.places->frames);
    heap.places[heap.place_count++].first = heap.count;
}

// The linker sends the library's calls here.
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size);

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    if (++heap.count == heap.failing) {
        return ENOMEM;
    }
    if (!heap.failing) {
        note_place();
    }
    return __real_posix_memalign(block, alignment, size);
}

static const knoll_run_desc one_thread = {.threads = 1, .device = "cpu"};

static void fail_in_turn(bool (*call)(knoll_error *error)) {
    knoll_error error = {};
    heap.count = heap.failing = heap.place_count = 0;
    if (!call(&error)) {
        fail_msg("%s", error.message);
    }
    assert_true(heap.place_count > 0);
    for (int i = 0; i < heap.place_count; i++) {
        folder_remove("out");
        heap.count = 0;
        heap.failing = heap.places[i].first;
        if (call(&error) || error.kind != KNOLL_ERROR_MEMORY) {
            fail_msg("allocation %d failed, but the call said '%s'", heap.failing, error.message);
        }
        assert_false(path_exists("out"));
    }
    heap.failing = -1;
}

static bool write_masks(knoll_error *error) {
    knoll_masks_desc desc = knoll_masks_defaults();
    desc.heightmap = "ground.r32";
    desc.output = "out";
    desc.settings = (knoll_mask_settings){.flow = KNOLL_FLOW_MFD, .has_sea = true};
    desc.run = one_thread;
    return knoll_masks(&desc, error);
}

static bool write_recipe(knoll_error *error) {
    knoll_init_desc desc = knoll_init_defaults();
    desc.heightmap = "ground.r32";
    desc.output = "out/world.yaml";
    desc.run = one_thread;
    return knoll_init(&desc, error);
}

static bool bake_to(const char *folder, knoll_error *error) {
    knoll_bake_desc desc = knoll_bake_defaults();
    desc.heightmap = "ground.yaml";
    desc.output = folder;
    desc.run = one_thread;
    return knoll_bake(&desc, error);
}

static bool bake(knoll_error *error) {
    return bake_to("out", error);
}

static bool compress(knoll_error *error) {
    knoll_compress_desc desc = knoll_compress_defaults();
    desc.run = one_thread;
    return knoll_compress_file(&desc, "world/pictures/materials.png", "out/picture.ktx2", error);
}

static const char *target;

static bool export(knoll_error *error) {
    knoll_export_desc desc = knoll_export_defaults();
    desc.world = "world";
    desc.target = target;
    desc.output = "out";
    desc.run = one_thread;
    return knoll_export(&desc, error);
}

TEST(masks_and_init) {
    fail_in_turn(write_masks);
    fail_in_turn(write_recipe);
}

TEST(a_bake) {
    fail_in_turn(bake);
}

TEST(compression_and_every_export) {
    knoll_error error;
    assert_true(bake_to("world", &error));
    fail_in_turn(compress);
    for (int i = 0; (target = knoll_export_target(i)); i++) {
        fail_in_turn(export);
    }
}

int main(void) {
    static const char recipe[] =
        "heightmap: {file: ground.r32, cell_size_m: 2}\nresolution: 32\nplants: none\n"
        "surface: {texture_size: 16}\n"
        "layers: [{name: snow}, {name: rock, where: {slope_deg: {above: 20}}}]\n";
    static float heights_m[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            heights_m[y][x] = x == 9 && y == 9 ? NAN : 4 + 6 * sinf(0.3f * (float)x) * cosf(0.2f * (float)y);
        }
    }
    path folder = test_folder();
    job job;
    job_begin(&job, NULL);
    heap.failing = -1;
    assert_int_equal(chdir(folder.text), 0);
    assert_job(&job, file_write(&job, "ground.r32", heights_m, sizeof heights_m) &&
                         file_write(&job, "ground.yaml", recipe, strlen(recipe)));

    const struct CMUnitTest tests[] = {cmocka_unit_test(masks_and_init), cmocka_unit_test(a_bake),
                                       cmocka_unit_test(compression_and_every_export)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(folder.text);
    return failures;
}
