// A world's edits, whole, from one store to another: backups, and moves between SQLite and PostgreSQL.
#include "base/memory.h"
#include "base/staging.h"
#include "knoll/serve.h"
#include "store/baked_base.h"
#include "store/edit_folder.h"
#include "store/postgres.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_FILE "before-move.db"

// Only the records are copied, so they must first take in the journal.
static bool settle(job *job, const char *world, store *store) {
    baked_world baked;
    SCOPED baked_base *base = world_open(job, world, &baked) ? ALLOC(job, baked_base, 1) : NULL;
    if (!base) {
        return false;
    }
    baked_base_begin(job, base, world, &baked);
    ledger *ledger = ledger_open(job, store, &base->base, LEDGER_READ);
    if (ledger && ledger_save_header(ledger)) {
        ledger_settle(ledger);
    }
    ledger_close(ledger);
    baked_base_free(base);
    return job_ok(job);
}

typedef struct copying {
    store *from, *to;
    wire contents;
} copying;

static bool copy_versions(void *user, record_id id) {
    copying *copying = user;
    uint64_t latest = id.version;
    for (id.version = 0; id.version <= latest; id.version++) {
        copying->contents.at = 0;
        if (!copying->from->find(copying->from, &id, AT_OR_AFTER, &copying->contents) ||
            !copying->to->put(copying->to, id, &copying->contents)) {
            return false;
        }
    }
    return true;
}

static bool copy_records(job *job, store *from, store *to) {
    copying copying = {from, to, wire_writer(job)};
    bool is_copied = from->list(from, INT32_MIN, INT32_MAX, copy_versions, &copying) && to->commit(to);
    wire_free(&copying.contents);
    return is_copied;
}

static bool copy_from_cluster(job *job, const char *world, store *from, const char *file) {
    store *to = settle(job, world, from) ? sqlite_store_open(job, &(sqlite_desc){.file = file}) : NULL;
    if (to) {
        if (cluster_copy_records(from->cluster, to)) {
            to->commit(to);
        }
        to->close(to);
    }
    return job_ok(job) && edit_folder_sync(job, file);
}

// Writes `output`/edits.db from the cluster, or without one from the world's own file.
static bool write_file(job *job, const char *world, store *cluster, const char *output) {
    ON_EXIT(staging_close) staging out = {0};
    if (!staging_open(job, &out, output)) {
        return false;
    }
    path copy = staging_path(&out, EDITS_FILE);
    if (!file_write(job, copy.text, "", 0) ||
        (chmod(copy.text, 0600) != 0 && !file_fail(job, KNOLL_ERROR_OUTPUT, copy.text))) {
        return false;
    }
    return (cluster ? copy_from_cluster(job, world, cluster, copy.text)
                    : sqlite_store_copy(job, edit_folder_path(world, EDITS_FILE).text, copy.text)) &&
           staging_commit(&out) && edit_folder_sync(job, output);
}

static bool back_up(job *job, const char *world, const char *output) {
    bool is_in_cluster = path_exists(edit_folder_path(world, EDITS_NOTE).text);
    if (!is_in_cluster && !path_exists(edit_folder_path(world, EDITS_FILE).text)) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: %s", world,
                        world_folder_exists(world) ? "has never been served, so it has no edits"
                                                   : "is not a world");
    }
    // A write-ahead log beside the copy would be taken for the copy's own, and a note would hide it.
    if (path_exists(path_format("%s/" EDITS_FILE "-wal", output).text) ||
        path_exists(path_format("%s/" EDITS_NOTE, output).text)) {
        return job_fail(job, KNOLL_ERROR_OUTPUT, "%s: holds a store that is in use; choose another folder",
                        output);
    }
    ON_EXIT(edit_folder_close) edit_folder folder = {0};
    return (!is_in_cluster || edit_folder_open_to_read(job, world, &folder)) &&
           write_file(job, world, folder.store, output);
}

bool knoll_backup(const char *world, const char *output, knoll_error *error) {
    job job;
    job_begin(&job, NULL);
    back_up(&job, world, output);
    return job_end(&job, error);
}

// ---- Moving. The note says which copy counts, so it changes only once the other is durable.

static bool remove_file(job *job, const char *world, const char *name) {
    path file = edit_folder_path(world, name);
    return unlink(file.text) == 0 || errno == ENOENT || file_fail(job, KNOLL_ERROR_OUTPUT, file.text);
}

static bool move_out(job *job, const char *world, store *from) {
    path folder = edit_folder_path(world, "");
    return remove_file(job, world, EDITS_FILE "-wal") && remove_file(job, world, EDITS_FILE "-shm") &&
           write_file(job, world, from, folder.text) && cluster_give_up_world(from->cluster) &&
           remove_file(job, world, EDITS_NOTE) && edit_folder_sync(job, folder.text);
}

static bool move_in(job *job, const char *world, edit_folder *folder, const char *url) {
    cluster *cluster = settle(job, world, folder->store) ? cluster_open(job, url, 0, CLUSTER_IMPORT) : NULL;
    // Until it is next opened, the copy is one that another move may replace.
    if (cluster && cluster_begin(cluster, CLUSTER_IMPORT) &&
        copy_records(job, folder->store, cluster_as_store(cluster)) &&
        edit_folder_write_note(job, world, cluster) && cluster_begin(cluster, CLUSTER_ALONE)) {
        cluster_keep_world(cluster);
    }
    cluster_close(cluster);
    folder->store->close(folder->store);
    folder->store = NULL;
    path file = edit_folder_path(world, EDITS_FILE);
    return job_ok(job) && (rename(file.text, edit_folder_path(world, KEPT_FILE).text) == 0 ||
                           file_fail(job, KNOLL_ERROR_OUTPUT, file.text));
}

static bool move(job *job, const char *world, const char *url) {
    baked_world baked;
    ON_EXIT(edit_folder_close) edit_folder folder = {0};
    if (!edit_folder_check_url(job, url) || !world_open(job, world, &baked) ||
        !edit_folder_open_to_write(job, world, &folder)) {
        return false;
    }
    if (postgres_is_url(url) == (folder.world_id != 0)) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: keeps its edits in %s already%s", world,
                        folder.world_id ? "PostgreSQL" : "SQLite",
                        folder.world_id ? "; to change databases, move it to " SQLITE_URL " first" : "");
    }
    return folder.world_id ? move_out(job, world, folder.store) : move_in(job, world, &folder, url);
}

bool knoll_move(const char *world, const char *store, knoll_error *error) {
    job job;
    job_begin(&job, NULL);
    move(&job, world, store);
    return job_end(&job, error);
}
