#include "test.h"

#include "kernels/run/cpu.h"

#include <stdlib.h>

uint32_t test_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state ^ *state >> 29) >> 32);
}

float test_random_between(uint64_t *state, float low, float high) {
    return low + (high - low) * (float)(test_random(state) >> 8) * 0x1p-24f;
}

path test_data(const char *name) {
    const char *folder = getenv("KNOLL_TEST_DATA");
    if (!folder) {
        print_message("skipped: KNOLL_TEST_DATA does not name the folder of real data\n");
        skip();
    }
    return path_format("%s/%s", folder, name);
}

path test_folder(void) {
    path folder = path_format("/tmp/knoll-test-XXXXXX");
    assert_non_null(mkdtemp(folder.text));
    return folder;
}

const char *const *test_devices(void) {
    static const char *const devices[] = {"cpu:avx512", "cpu:avx2", "cpu:baseline", "opencl", NULL};
    return devices + (ISA_AVX512 - cpu_best_instruction_set());
}
