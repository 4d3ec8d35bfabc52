#include "store/edit_folder.h"

#include "base/staging.h"
#include "store/people.h"
#include "store/postgres.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOTE_FORMAT_VERSION = 1 };

path edit_folder_path(const char *world, const char *name) {
    return path_format("%s/" EDITS_FOLDER "/%s", world, name);
}

bool edit_folder_sync(job *job, const char *name) {
    int file = open(name, O_RDONLY | O_CLOEXEC);
    bool synced =
        (file >= 0 && (fsync(file) == 0 || errno == EINVAL)) || file_fail(job, KNOLL_ERROR_OUTPUT, name);
    if (file >= 0) {
        close(file);
    }
    return synced;
}

// One that we may not look at must not pass for one that is not there.
static bool is_there(job *job, const char *name) {
    return access(name, F_OK) == 0 || (errno != ENOENT && file_fail(job, KNOLL_ERROR_INPUT, name));
}

// ---- The note

#define NOTE_LAYOUT "{s:i, s:s, s:s}"

static bool read_note(job *job, const char *world, edit_folder *folder) {
    path name = edit_folder_path(world, EDITS_NOTE);
    if (!is_there(job, name.text)) {
        return job_ok(job);
    }
    json_error_t error; // its text may quote a password that someone has added
    json_auto_t *note = json_load_file(name.text, 0, &error);
    int format = 0;
    const char *id = "";
    const char *address = "";
    json_unpack(note, NOTE_LAYOUT, "format", &format, "world", &id, "address", &address);
    folder->world_id = strtoull(id, NULL, 16);
    folder->address = path_format("%s", address);
    return (format == NOTE_FORMAT_VERSION && folder->world_id) ||
           job_fail(job, KNOLL_ERROR_INPUT, "%s: %s", name.text,
                    format > NOTE_FORMAT_VERSION ? "is from a newer Knoll; upgrade"
                                                 : "cannot be read; copy it from another node, or a backup");
}

bool edit_folder_write_note(job *job, const char *world, const cluster *cluster) {
    path folder = edit_folder_path(world, "");
    ON_EXIT(staging_close) staging out = {0};
    if (!staging_open(job, &out, folder.text)) {
        return false;
    }
    path name = staging_path(&out, EDITS_NOTE);
    json_auto_t *note =
        json_pack(NOTE_LAYOUT, "format", NOTE_FORMAT_VERSION, "world",
                  path_format("%" PRIx64, cluster_world(cluster)).text, "address", cluster_address(cluster));
    return (json_dump_file(note, name.text, JSON_INDENT(2)) == 0 ||
            file_fail(job, KNOLL_ERROR_OUTPUT, name.text)) &&
           edit_folder_sync(job, name.text) && staging_commit(&out) && edit_folder_sync(job, folder.text) &&
           edit_folder_sync(job, world);
}

// ---- Opening

// The system drops the lock when its process ends, however that happens. Nodes share it, and may not be able
// to write to the folder.
static bool take_lock(job *job, const char *world, int kind, edit_folder *folder) {
    // The store holds the key to every link, so it is its owner's alone.
    path name = edit_folder_path(world, "");
    if (mkdir(name.text, 0700) != 0 && errno != EEXIST) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, name.text);
    }
    name = edit_folder_path(world, "lock");
    folder->lock = open(name.text, (kind == LOCK_SH ? O_RDONLY : O_RDWR) | O_CREAT | O_CLOEXEC, 0600);
    folder->is_locked = folder->lock >= 0;
    if (folder->is_locked && flock(folder->lock, kind | LOCK_NB) == 0) {
        return read_note(job, world, folder);
    }
    return errno == EWOULDBLOCK ? job_fail(job, KNOLL_ERROR_OUTPUT,
                                           "%s: is already being served; stop that server first", world)
                                : file_fail(job, KNOLL_ERROR_OUTPUT, name.text);
}

static cluster *connect_for(job *job, edit_folder *folder, cluster_use use) {
    cluster *cluster = cluster_open(job, folder->address.text, folder->world_id, use);
    folder->store = cluster ? cluster_as_store(cluster) : NULL;
    return cluster;
}

static bool open_cluster(job *job, edit_folder *folder, cluster_use use) {
    cluster *cluster = connect_for(job, folder, use);
    return cluster && cluster_begin(cluster, use);
}

bool edit_folder_open_to_write(job *job, const char *world, edit_folder *folder) {
    if (!take_lock(job, world, LOCK_EX, folder)) {
        return false;
    }
    if (folder->world_id) {
        return open_cluster(job, folder, CLUSTER_ALONE);
    }
    folder->store = sqlite_store_open(job, &(sqlite_desc){.file = edit_folder_path(world, EDITS_FILE).text});
    return folder->store && edit_folder_sync(job, edit_folder_path(world, "").text) &&
           edit_folder_sync(job, world);
}

bool edit_folder_open_to_read(job *job, const char *world, edit_folder *folder) {
    path file = edit_folder_path(world, EDITS_FILE);
    bool exists = is_there(job, file.text);
    if (!job_ok(job) || !read_note(job, world, folder)) {
        return false;
    }
    if (folder->world_id) {
        return open_cluster(job, folder, CLUSTER_READ);
    }
    folder->store =
        sqlite_store_open(job, &(sqlite_desc){.file = exists ? file.text : ":memory:", .read_only = exists});
    return folder->store;
}

static void close_store(edit_folder *folder) {
    if (folder->store) {
        folder->store->close(folder->store);
        folder->store = NULL;
    }
}

void edit_folder_close(edit_folder *folder) {
    close_store(folder);
    if (folder->is_locked) {
        close(folder->lock);
    }
    *folder = (edit_folder){0};
}

// ---- Serving

bool edit_folder_check_url(job *job, const char *url) {
    return strcmp(url, SQLITE_URL) == 0 || postgres_is_url(url) ||
           job_fail(job, KNOLL_ERROR_ARGUMENT,
                    "a store is '" SQLITE_URL "', for WORLD/" EDITS_FOLDER
                    ", or postgresql://USER@HOST/DATABASE");
}

static bool has_nothing_to_lose(job *job, const char *world) {
    ON_EXIT(edit_folder_close) edit_folder local = {0};
    // Another node that is starting may just have left a note.
    if (edit_folder_open_to_read(job, world, &local) && !local.world_id &&
        (ledger_is_edited(job, local.store, &(digest){0}) || store_has_links(job, local.store))) {
        job_fail(job, KNOLL_ERROR_INPUT,
                 "%s: has edits or links in its own folder; move them first, with knoll move WORLD --to URL",
                 world);
    }
    return job_ok(job);
}

static bool attach(job *job, const char *world, const char *url, edit_folder *folder) {
    if (!take_lock(job, world, LOCK_SH, folder) || (!folder->world_id && !has_nothing_to_lose(job, world))) {
        return false;
    }
    folder->is_node = true;
    folder->noted_address = folder->address;
    if (url) {
        folder->address = path_format("%s", url);
    }
    return true;
}

bool edit_folder_open_to_serve(job *job, const char *world, const char *url, edit_folder *folder) {
    if ((url && !edit_folder_check_url(job, url)) || !read_note(job, world, folder)) {
        return false;
    }
    if (url ? postgres_is_url(url) : folder->world_id) {
        return attach(job, world, url, folder);
    }
    return (!folder->world_id && edit_folder_open_to_write(job, world, folder) && !folder->world_id) ||
           job_fail(
               job, KNOLL_ERROR_INPUT,
               "%s: keeps its edits in PostgreSQL; bring them back with knoll move WORLD --to " SQLITE_URL,
               world);
}

// A ledger that follows others cannot change its header, so that is done first, with the world to ourselves.
static bool fit_header(job *job, cluster *cluster, const ledger_base *base) {
    store *store = cluster_as_store(cluster);
    ledger_fit fit = cluster_begin(cluster, CLUSTER_READ) ? ledger_fit_of(job, store, base) : LEDGER_FITS;
    if (fit != LEDGER_FITS &&
        cluster_begin(cluster, fit == LEDGER_HAS_OTHER_BASE ? CLUSTER_ALONE : CLUSTER_EVICT)) {
        ledger_close(ledger_open(job, store, base, LEDGER_WRITE));
    }
    return job_ok(job);
}

// Only once the database has proved to suit the folder. A node that cannot write there keeps an older
// address.
static bool note_cluster(job *job, const char *world, edit_folder *folder, const cluster *cluster) {
    bool is_noted = folder->world_id && (strcmp(folder->noted_address.text, cluster_address(cluster)) == 0 ||
                                         access(edit_folder_path(world, "").text, W_OK) != 0);
    folder->world_id = cluster_world(cluster);
    folder->noted_address = path_format("%s", cluster_address(cluster));
    return is_noted || edit_folder_write_note(job, world, cluster);
}

ledger *edit_folder_serve_ledger(job *job, const char *world, edit_folder *folder, const ledger_base *base) {
    if (!folder->is_node) {
        return ledger_open(job, folder->store, base, LEDGER_WRITE);
    }
    close_store(folder);
    cluster *cluster = connect_for(job, folder, CLUSTER_NODE);
    return cluster && fit_header(job, cluster, base) && note_cluster(job, world, folder, cluster) &&
                   cluster_begin(cluster, CLUSTER_NODE)
               ? ledger_open(job, folder->store, base, LEDGER_FOLLOW)
               : NULL;
}
