#include "base/memory.h"
#include "base/parallel.h"
#include "base/staging.h"
#include "support/test.h"

TEST(the_memory_budget_refuses_and_is_given_back) {
    job job;
    job_begin(&job, &(knoll_run_desc){.memory_bytes = 1 << 20});
    for (int i = 0; i < 3; i++) {
        SCOPED uint8_t *most = ALLOC(&job, uint8_t, 900000);
        assert_non_null(most);
    }
    assert_null(memory_alloc(&job, SIZE_MAX / 2, 4));
    assert_int_equal(job.error.kind, KNOLL_ERROR_MEMORY);
    assert_int_equal(job.memory_used_bytes, 0);
}

static bool count_visit(void *context, int index, int) {
    ((int *)context)[index]++;
    return true;
}

static bool stop_half_way(void *, const char *, double fraction) {
    return fraction < 0.5;
}

TEST(parallel_work_runs_once_each_and_stops_when_cancelled) {
    enum { COUNT = 1000 };
    for (int cancels = 0; cancels < 2; cancels++) {
        job job;
        job_begin(&job,
                  &(knoll_run_desc){.threads = cancels ? 1 : 5, .progress = cancels ? stop_half_way : NULL});
        int visits[COUNT] = {0};
        job_stage(&job, "visit", COUNT);
        assert_int_equal(parallel_for(&job, COUNT, count_visit, visits), !cancels);
        for (int i = 0; i < COUNT; i++) {
            assert_int_equal(visits[i], !cancels || i < COUNT / 2);
        }
        assert_int_equal(job.error.kind, cancels ? KNOLL_ERROR_CANCELLED : KNOLL_ERROR_NONE);
    }
}

static void assert_holds(const char *folder, const char *name, const char *text) {
    job job;
    job_begin(&job, NULL);
    bytes contents;
    assert_job(&job, file_read(&job, path_format("%s/%s", folder, name).text, 100, &contents));
    assert_string_equal((char *)contents.data, text);
    memory_free(contents.data);
}

TEST(staged_files_appear_only_on_commit_and_leave_others_alone) {
    path folder = test_folder();
    job job;
    job_begin(&job, NULL);
    assert_job(&job, file_write(&job, path_format("%s/a", folder.text).text, "old", 3));
    assert_job(&job, file_write(&job, path_format("%s/theirs", folder.text).text, "kept", 4));
    for (int commits = 0; commits < 2; commits++) {
        staging out = {0};
        assert_job(&job, staging_open(&job, &out, folder.text));
        assert_job(&job, staging_write(&out, "a", "new", 3) && staging_write(&out, "deep/b", "b", 1));
        assert_job(&job, !commits || staging_commit(&out));
        staging_close(&out);
        assert_holds(folder.text, "a", commits ? "new" : "old");
        assert_holds(folder.text, "theirs", "kept");
        assert_int_equal(path_exists(path_format("%s/deep/b", folder.text).text), commits);
        assert_false(path_exists(out.hidden.text));
    }
    folder_remove(folder.text);
}

TEST(a_relative_path_leads_back_to_its_file) {
    path root = test_folder();
    job job;
    job_begin(&job, NULL);
    path recipes = path_format("%s/map/recipes", root.text);
    path maps = path_format("%s/maps", root.text);
    assert_job(&job, folder_create(&job, recipes.text) && folder_create(&job, maps.text));
    path file = path_format("%s/a.tif", maps.text);
    assert_string_equal(path_relative(recipes.text, file.text).text, "../../maps/a.tif");
    assert_string_equal(path_relative(maps.text, file.text).text, "a.tif");
    assert_string_equal(path_relative(maps.text, maps.text).text, ".");
    assert_string_equal(path_relative(maps.text, "/usr/a.tif").text, "/usr/a.tif");
    folder_remove(root.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_memory_budget_refuses_and_is_given_back),
        cmocka_unit_test(parallel_work_runs_once_each_and_stops_when_cancelled),
        cmocka_unit_test(staged_files_appear_only_on_commit_and_leave_others_alone),
        cmocka_unit_test(a_relative_path_leads_back_to_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
