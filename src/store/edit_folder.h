// WORLD/edits: the store's file, and the lock that keeps a second writer out.
#pragma once

#include "base/files.h"
#include "store/store.h"

#define EDITS_FOLDER "edits"
#define EDITS_FILE "edits.db"

typedef struct edit_folder {
    store *store; // NULL until it is open
    bool is_locked;
    int lock;
} edit_folder;

bool edit_folder_exists(const char *world);

// Creates the store if need be, and fails at once if another process is writing to it.
bool edit_folder_open_to_write(job *job, const char *world, edit_folder *folder);

// One moment of the store, also while it is served. A world that has none reads as an empty one.
bool edit_folder_open_to_read(job *job, const char *world, edit_folder *folder);

// Also takes a zeroed or failed one.
void edit_folder_close(edit_folder *folder);
