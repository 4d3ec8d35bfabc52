// cmocka, and what most unit tests share.
#pragma once

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "base/files.h"

#define TEST(name) static void name(void **)

// Fails the test with the job's own message.
#define assert_job(job, call) \
    do { \
        if (!(call)) { \
            fail_msg("%s: %s", #call, (job)->error.message); \
        } \
    } while (0)

// Seeded: the same state gives the same numbers everywhere.
uint32_t test_random(uint64_t *state);
float test_random_between(uint64_t *state, float low, float high);

// A file under KNOLL_TEST_DATA. Skips the test, and says so, when that is not set.
path test_data(const char *name);

// A new empty folder. Remove it with folder_remove.
path test_folder(void);

// Every --device that this machine can run, NULL-terminated. OpenCL is always among them.
const char *const *test_devices(void);
