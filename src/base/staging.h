// Output that appears only when all of it is written, so that a failure leaves the old output whole.
// Files are written into a hidden folder inside the destination and renamed into place at the end.
#pragma once

#include "base/files.h"

typedef struct staging {
    job *job;
    path destination;
    path hidden;  // empty until opened
    bool created; // the destination did not exist before
} staging;

// Creates `folder` if need be. For a single file, stage in path_folder(name).
//     ON_EXIT(staging_close) staging out = {0};
bool staging_open(job *job, staging *staging, const char *folder);

// Where to write what will become FOLDER/`name`. Its sub-folders are created. Safe on any thread.
path staging_path(staging *staging, const char *name);

bool staging_write(staging *staging, const char *name, const void *data, size_t size);

// Moves every staged file into place. Other files in the destination are left alone.
bool staging_commit(staging *staging);

// Removes what was not committed. An error that names a staged file now names its destination.
void staging_close(staging *staging);
