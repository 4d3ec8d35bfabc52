// Tells whether the files that a bake read have changed since. It asks the file system rather than
// waiting for events, so it also sees saves by rename, files that are yet to appear, and shared drives.
#pragma once

#include "base/files.h"
#include "base/hash.h"

typedef struct bake_input {
    path name;
    digest stamp;
} bake_input;

typedef struct input_list {
    bake_input *at; // free it with memory_free
    int count;
} input_list;

// Call it before reading a file, a folder or a pattern of tiles. Returns a stamp that changes with it, and
// with whatever is read along with it.
digest inputs_add(job *job, input_list *inputs, const char *name);

// Takes every stamp anew, and says whether any differs.
bool inputs_restamp(input_list *inputs);
