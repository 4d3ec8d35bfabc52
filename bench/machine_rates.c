// For bench/floors.py: what one core does in a second. Prints the bytes that it reads and writes when
// copying, the bytes of new memory that it touches, and its float operations.
#include "base/machine.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 256 << 20, CHAINS = 12, STEPS = 1 << 24 };

// Apart, as in the kernels, which may not fuse a multiplication with an addition.
#define MULTIPLY_AND_ADD(lanes) \
    VECTOR(float, lanes) values[CHAINS] = {0}; \
    for (int step = 0; step < STEPS; step++) { \
        _Pragma("GCC unroll 12") for (int chain = 0; chain < CHAINS; chain++) { \
            values[chain] = values[chain] * 0.5f + 1.0f; \
            __asm__ volatile("" : REGISTER(values[chain])); \
        } \
    } \
    return 2.0 * (lanes) * CHAINS * STEPS

#ifdef __x86_64__
#define REGISTER "+v"

[[gnu::target("avx512f")]] static double operate_avx512(void) {
    MULTIPLY_AND_ADD(16);
}

[[gnu::target("avx2")]] static double operate_avx2(void) {
    MULTIPLY_AND_ADD(8);
}
#else
#define REGISTER "+w"
#endif

static double operate(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return __builtin_cpu_supports("avx512f") ? operate_avx512() : operate_avx2();
    }
#endif
    MULTIPLY_AND_ADD(4);
}

int main(void) {
    job job;
    job_begin(&job, NULL);
    SCOPED uint8_t *block = ALLOC(&job, uint8_t, 2 * (size_t)BLOCK_BYTES);
    if (!block) {
        fprintf(stderr, "%s\n", job.error.message);
        return EXIT_FAILURE;
    }
    double start_s = machine_seconds();
    memset(block, 1, 2 * (size_t)BLOCK_BYTES);
    double touched_s = machine_seconds();
    memcpy(block, block + BLOCK_BYTES, BLOCK_BYTES);
    double copied_s = machine_seconds();
    double operations = operate();
    printf("%g %g %g\n", 2.0 * BLOCK_BYTES / (copied_s - touched_s),
           2.0 * BLOCK_BYTES / (touched_s - start_s), operations / (machine_seconds() - copied_s));
    return EXIT_SUCCESS;
}
