// WORLD/edits: the store's file, or a note of the database that has the edits instead, and the lock that
// keeps a second writer out. Whatever opens the folder follows the note.
#pragma once

#include "base/files.h"
#include "store/ledger.h"

#define EDITS_FOLDER "edits"
#define EDITS_FILE "edits.db"
#define EDITS_NOTE "postgresql.json"
#define SQLITE_URL "sqlite:"

typedef struct edit_folder {
    store *store; // NULL until it is open
    bool is_locked;
    int lock;

    // For edits in PostgreSQL; otherwise `world_id` is 0.
    uint64_t world_id;
    path address; // it may hold a password
    path noted_address;
    bool is_node;
} edit_folder;

// A file of the folder.
path edit_folder_path(const char *world, const char *name);

// Creates the store if need be, and fails at once if another process is writing to it.
bool edit_folder_open_to_write(job *job, const char *world, edit_folder *folder);

// One moment of the store, also while it is served. A world that has none reads as an empty one.
bool edit_folder_open_to_read(job *job, const char *world, edit_folder *folder);

// For a server. `url` may be NULL for wherever the edits are, and may name a database for a world that has
// none.
bool edit_folder_open_to_serve(job *job, const char *world, const char *url, edit_folder *folder);

// The server's ledger, once any before it is closed. In PostgreSQL it joins as a new node each time.
ledger *edit_folder_serve_ledger(job *job, const char *world, edit_folder *folder, const ledger_base *base);

// Also takes a zeroed or failed one.
void edit_folder_close(edit_folder *folder);

// ---- For moving the edits

bool edit_folder_check_url(job *job, const char *url);
bool edit_folder_write_note(job *job, const char *world, const cluster *cluster);

// A new name in a folder survives a power cut only once the folder is synced. It takes a file too.
bool edit_folder_sync(job *job, const char *name);
