#include "base/cgroup.h"
#include "base/parallel.h"
#include "support/test.h"
#include "terrain/plane.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { WIDTH = 333, HEIGHT = 601, MOST = 400, TIGHT_BUDGET = 100 << 10 };

static plane begin(job *job, uint64_t memory_bytes) {
    job_begin(job, &(knoll_run_desc){.threads = 4, .memory_bytes = memory_bytes});
    plane made;
    assert_job(job, plane_create(job, &made, WIDTH, HEIGHT, sizeof(uint64_t)));
    return made;
}

// Some lie partly or wholly outside.
static rect any_area(uint64_t *random) {
    int x = (int)(test_random(random) % (WIDTH + 200)) - 150;
    int y = (int)(test_random(random) % (HEIGHT + 200)) - 150;
    return (rect){x, y, (int)(test_random(random) % 200), (int)(test_random(random) % MOST)};
}

static void check_against_an_array(uint64_t memory_bytes) {
    static uint64_t expected[HEIGHT][WIDTH];
    static uint64_t values[MOST][MOST];
    memset(expected, 0, sizeof expected);
    job job;
    ON_EXIT(plane_free) plane tested = begin(&job, memory_bytes);
    uint64_t random = 1;
    for (int turn = 0; turn < 200; turn++) {
        rect area = any_area(&random);
        bool writing = turn % 2;
        if (!writing) {
            plane_read(&tested, area, values, MOST);
        }
        for (int i = 0; i < area.width * area.height; i++) {
            int x = area.x + i % area.width;
            int y = area.y + i / area.width;
            uint64_t *value = &values[y - area.y][x - area.x];
            if (!writing) {
                assert_true(*value == expected[CLAMP(y, 0, HEIGHT - 1)][CLAMP(x, 0, WIDTH - 1)]);
            } else if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT) {
                *value = expected[y][x] = random + i;
            }
        }
        if (writing) {
            plane_write(&tested, area, values, MOST);
        }
    }
    assert_job(&job, job_ok(&job));
}

TEST(a_plane_in_memory_acts_as_an_array) {
    check_against_an_array(0);
}

TEST(a_plane_past_the_budget_acts_as_an_array) {
    check_against_an_array(TIGHT_BUDGET);
}

static bool write_column(void *context, int x, int) {
    uint64_t column[HEIGHT];
    for (int y = 0; y < HEIGHT; y++) {
        column[y] = y * WIDTH + x;
    }
    plane_write(context, (rect){x, 0, 1, HEIGHT}, column, 1);
    return true;
}

TEST(threads_that_write_side_by_side_lose_nothing) {
    static uint64_t values[WIDTH * HEIGHT];
    job job;
    ON_EXIT(plane_free) plane tested = begin(&job, TIGHT_BUDGET);
    assert_job(&job, parallel_for(&job, WIDTH, write_column, &tested));
    plane_read(&tested, (rect){0, 0, WIDTH, HEIGHT}, values, WIDTH);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        assert_true(values[i] == (uint64_t)i);
    }
}

TEST(the_file_has_no_name_and_a_missing_folder_is_named) {
    path folder = test_folder();
    setenv("TMPDIR", folder.text, 1);
    job job;
    ON_EXIT(plane_free) plane first = begin(&job, TIGHT_BUDGET);
    assert_int_equal(rmdir(folder.text), 0);
    ON_EXIT(plane_free) plane second;
    assert_false(plane_create(&job, &second, WIDTH, HEIGHT, 8));
    unsetenv("TMPDIR");
    assert_non_null(strstr(job.error.message, folder.text));
}

TEST(a_failed_write_fails_the_job) {
    job job;
    ON_EXIT(plane_free) plane tested = begin(&job, TIGHT_BUDGET);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    write_column(&tested, 5, 0);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(job.error.kind, KNOLL_ERROR_OUTPUT);
    assert_non_null(strstr(job.error.message, "could not write"));
}

static void put(const path *folder, const char *name, const char *text) {
    job job;
    job_begin(&job, NULL);
    path file = path_format("%s/%s", folder->text, name);
    assert_job(&job, folder_create(&job, path_folder(file.text).text) &&
                         file_write(&job, file.text, text, strlen(text)));
}

TEST(the_default_budget_follows_the_tightest_cgroup) {
    path mount = test_folder();
    path membership = path_format("%s/self", mount.text);
    assert_true(cgroup_memory_bytes(membership.text, mount.text) == UINT64_MAX);
    put(&mount, "self", "0::/jobs/bake\n");
    put(&mount, "jobs/bake/memory.max", "max\n");
    put(&mount, "jobs/memory.max", "5000000000\n");
    assert_int_equal(cgroup_memory_bytes(membership.text, mount.text), 5000000000);
    put(&mount, "self", "5:cpu:/jobs\n4:memory:/docker/abc\n0::/\n");
    put(&mount, "memory/memory.limit_in_bytes", "1048576\n");
    assert_int_equal(cgroup_memory_bytes(membership.text, mount.text), 1048576);
    folder_remove(mount.text);
}

TEST(room_is_refused_only_past_memory_and_disk) {
    job job;
    job_begin(&job, &(knoll_run_desc){.memory_bytes = 1 << 20});
    assert_job(&job, planes_check_room(&job, 2 << 20));
    assert_false(planes_check_room(&job, (uint64_t)1 << 62));
    assert_non_null(strstr(job.error.message, "set TMPDIR"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_in_memory_acts_as_an_array),
        cmocka_unit_test(a_plane_past_the_budget_acts_as_an_array),
        cmocka_unit_test(threads_that_write_side_by_side_lose_nothing),
        cmocka_unit_test(the_file_has_no_name_and_a_missing_folder_is_named),
        cmocka_unit_test(room_is_refused_only_past_memory_and_disk),
        cmocka_unit_test(a_failed_write_fails_the_job),
        cmocka_unit_test(the_default_budget_follows_the_tightest_cgroup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
