// Defines a kernel once for every target. Each src/kernels/*.c is compiled for each instruction
// set, for WASM and as OpenCL C, so it holds only kernels and static functions.
//
//     KERNEL(double_it) {  // sees p (its params), x and y; lanes cover x to x + LANES - 1
//         GLOBAL float *values = BUFFER(float, 0) + y * p->stride + x;
//         store_f32(values, load_f32(values) * 2.0f);
//     }
//
// Every target must give the same bits. So: no libm and no doubles, no NaN in a result, clamp
// before to_int, and no lane's result may depend on its neighbours (any_lane only skips work).
#pragma once

#include "kernels/lanes.h"

#define BUFFER(type, index) ((GLOBAL type *)buffers->at[index])

#define KERNEL_BODY(name) \
    LANE_FUNCTION void name##_lanes(const name##_params *p __attribute__((unused)), \
                                    const kernel_buffers *buffers, int x, int y __attribute__((unused)))

#ifdef KNOLL_OPENCL

#define KERNEL(name) \
    KERNEL_BODY(name); \
    __kernel void kernel_##name(name##_params params, GLOBAL uint8_t *b0, GLOBAL uint8_t *b1, \
                                GLOBAL uint8_t *b2, GLOBAL uint8_t *b3, GLOBAL uint8_t *b4, \
                                GLOBAL uint8_t *b5, GLOBAL uint8_t *b6, GLOBAL uint8_t *b7, int height) { \
        kernel_buffers buffers = {{b0, b1, b2, b3, b4, b5, b6, b7}}; \
        if ((int)get_global_id(1) < height) { \
            name##_lanes(&params, &buffers, (int)get_global_id(0), (int)get_global_id(1)); \
        } \
    } \
    KERNEL_BODY(name)

#else

// The baseline build of a file also holds its kernels' descriptions.
#if defined(KERNEL_AVX512)
#define KERNEL_ENTRY(name) name##_avx512
#define KERNEL_DESCRIBE(kernel_name)
#elif defined(KERNEL_AVX2)
#define KERNEL_ENTRY(name) name##_avx2
#define KERNEL_DESCRIBE(kernel_name)
#else
#define KERNEL_ENTRY(name) name##_baseline
#ifdef __x86_64__
#define KERNEL_ENTRIES(name) name##_baseline, name##_avx2, name##_avx512
#else
#define KERNEL_ENTRIES(name) name##_baseline
#endif
static const char kernel_file_source[] __attribute__((unused)) = {
#ifdef KERNEL_SOURCE_FILE
#embed KERNEL_SOURCE_FILE suffix(, )
#endif
    0};
#define KERNEL_DESCRIBE(kernel_name) \
    const kernel kernel_##kernel_name = {.name = "kernel_" #kernel_name, \
                                         .params_size = sizeof(kernel_name##_params), \
                                         .on_cpu = {KERNEL_ENTRIES(kernel_name)}, \
                                         .opencl_source = kernel_file_source};
#endif

// The copies tell the compiler that a kernel's stores cannot change its parameters.
#define KERNEL(name) \
    static_assert(sizeof(name##_params) <= 768, "OpenCL promises only 1024 bytes of arguments"); \
    KERNEL_BODY(name); \
    kernel_function name##_baseline, name##_avx2, name##_avx512; \
    void KERNEL_ENTRY(name)(const void *params, const kernel_buffers *buffers, int width, int height) { \
        const name##_params own_params = *(const name##_params *)params; \
        const kernel_buffers own_buffers = *buffers; \
        for (int y = 0; y < height; y++) { \
            for (int x = 0; x < width; x += LANES) { \
                name##_lanes(&own_params, &own_buffers, x, y); \
            } \
        } \
    } \
    KERNEL_DESCRIBE(name) \
    KERNEL_BODY(name)

#endif
