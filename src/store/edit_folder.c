#include "store/edit_folder.h"

#include "base/staging.h"
#include "formats/world_folder.h"
#include "knoll/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static path store_file(const char *world) {
    return path_format("%s/" EDITS_FOLDER "/" EDITS_FILE, world);
}

bool edit_folder_exists(const char *world) {
    return path_exists(store_file(world).text);
}

// A new name in a folder survives a power cut only once the folder is synced.
static bool sync_folder(job *job, const char *name) {
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced =
        (folder >= 0 && (fsync(folder) == 0 || errno == EINVAL)) || file_fail(job, KNOLL_ERROR_OUTPUT, name);
    if (folder >= 0) {
        close(folder);
    }
    return synced;
}

// The system drops the lock when its process ends, however that happens.
static bool take_lock(job *job, const char *world, edit_folder *folder) {
    path name = path_format("%s/" EDITS_FOLDER "/lock", world);
    folder->lock = open(name.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    folder->is_locked = folder->lock >= 0;
    if (folder->is_locked && flock(folder->lock, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    return errno == EWOULDBLOCK ? job_fail(job, KNOLL_ERROR_OUTPUT,
                                           "%s: is already being served; stop that server first", world)
                                : file_fail(job, KNOLL_ERROR_OUTPUT, name.text);
}

bool edit_folder_open_to_write(job *job, const char *world, edit_folder *folder) {
    // The store holds the key to every link, so it is its owner's alone.
    path name = path_format("%s/" EDITS_FOLDER, world);
    if (mkdir(name.text, 0700) != 0 && errno != EEXIST) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, name.text);
    }
    return take_lock(job, world, folder) &&
           (folder->store = sqlite_store_open(job, &(sqlite_desc){.file = store_file(world).text})) &&
           sync_folder(job, name.text) && sync_folder(job, world);
}

bool edit_folder_open_to_read(job *job, const char *world, edit_folder *folder) {
    // A store that we may not look at must not pass for one that is not there.
    path file = store_file(world);
    bool exists = access(file.text, F_OK) == 0;
    if (!exists && errno != ENOENT) {
        return file_fail(job, KNOLL_ERROR_INPUT, file.text);
    }
    folder->store =
        sqlite_store_open(job, &(sqlite_desc){.file = exists ? file.text : ":memory:", .read_only = exists});
    return folder->store;
}

void edit_folder_close(edit_folder *folder) {
    if (folder->store) {
        folder->store->close(folder->store);
    }
    if (folder->is_locked) {
        close(folder->lock);
    }
    *folder = (edit_folder){0};
}

static bool back_up(job *job, const char *world, const char *output) {
    if (!edit_folder_exists(world)) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: %s", world,
                        world_folder_exists(world) ? "has never been served, so it has no edits"
                                                   : "is not a world");
    }
    // A write-ahead log beside the copy would be taken for the copy's own.
    if (path_exists(path_format("%s/" EDITS_FILE "-wal", output).text)) {
        return job_fail(job, KNOLL_ERROR_OUTPUT, "%s: holds a store that is in use; choose another folder",
                        output);
    }
    ON_EXIT(staging_close) staging out = {0};
    if (!staging_open(job, &out, output)) {
        return false;
    }
    path copy = staging_path(&out, EDITS_FILE);
    if (!file_write(job, copy.text, "", 0) ||
        (chmod(copy.text, 0600) != 0 && !file_fail(job, KNOLL_ERROR_OUTPUT, copy.text))) {
        return false;
    }
    return sqlite_store_copy(job, store_file(world).text, copy.text) && staging_commit(&out) &&
           sync_folder(job, output);
}

bool knoll_backup(const char *world, const char *output, knoll_error *error) {
    job job;
    job_begin(&job, NULL);
    back_up(&job, world, output);
    return job_end(&job, error);
}
