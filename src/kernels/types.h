// What a kernel's header may use. These headers are compiled as C and as OpenCL C.
#pragma once

#ifdef KNOLL_OPENCL

#pragma OPENCL FP_CONTRACT OFF
typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define GLOBAL __global
#define TABLE __constant
#define KERNEL_DECLARE(name) typedef name##_params name##_declared

#else

#include <stddef.h>
#include <stdint.h>

#define GLOBAL
#define TABLE static const

// Declares `kernel_NAME`. Its parameters are `NAME_params`: 32-bit fields only, at most 768 bytes.
// Larger tables go in a buffer.
#define KERNEL_DECLARE(name) extern const struct kernel kernel_##name

#endif

enum {
    KERNEL_BUFFERS = 8,
    // A launch's width is rounded up to this on every device, so pad rows to it.
    KERNEL_ROW_MULTIPLE = 16,
};

typedef struct kernel_buffers {
    GLOBAL uint8_t *at[KERNEL_BUFFERS];
} kernel_buffers;

#ifndef KNOLL_OPENCL

typedef enum instruction_set { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } instruction_set;

typedef void kernel_function(const void *params, const kernel_buffers *buffers, int width, int height);

typedef struct kernel {
    const char *name;
    size_t params_size;
    kernel_function *on_cpu[ISA_COUNT];
    const char *opencl_source; // of the whole file that defines it
} kernel;

#endif
