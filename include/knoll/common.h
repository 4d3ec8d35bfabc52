// What every Knoll call shares: errors, and control over how the work runs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define KNOLL_API extern "C" __attribute__((visibility("default")))
#else
#define KNOLL_API __attribute__((visibility("default")))
#endif

typedef enum knoll_error_kind {
    KNOLL_ERROR_NONE,
    KNOLL_ERROR_ARGUMENT, // the call itself is wrong
    KNOLL_ERROR_INPUT,    // a file is missing, damaged, ambiguous or past a limit
    KNOLL_ERROR_OUTPUT,   // a result could not be written
    KNOLL_ERROR_MEMORY,
    KNOLL_ERROR_DEVICE,  // an OpenCL device is absent or failed
    KNOLL_ERROR_LIBRARY, // a library that is loaded on demand is not installed
    KNOLL_ERROR_CANCELLED,
} knoll_error_kind;

typedef struct knoll_error {
    knoll_error_kind kind;
    char message[1024]; // one line: the file, the cause and the way out
} knoll_error;

typedef enum knoll_note_kind {
    KNOLL_NOTE_INFO,    // something Knoll found or guessed
    KNOLL_NOTE_WARNING, // something that the user probably wants to change
} knoll_note_kind;

// All zeros is the default. Callbacks may come from any thread, but never two at once.
typedef struct knoll_run_desc {
    int threads;           // 0: every core
    uint64_t memory_bytes; // 0: follow the machine
    // "auto" (also NULL), "cpu", "cpu:avx512", "cpu:avx2", "cpu:baseline", "opencl" or "opencl:N".
    // Results are the same bytes on all of them.
    const char *device;

    // Return false to cancel. Earlier output then stays as it was.
    bool (*progress)(void *user, const char *stage, double fraction);
    void (*stage_done)(void *user, const char *stage, double seconds);
    void (*note)(void *user, knoll_note_kind kind, const char *text);
    void *user;
} knoll_run_desc;

// "MAJOR.MINOR.PATCH"
KNOLL_API const char *knoll_version(void);
