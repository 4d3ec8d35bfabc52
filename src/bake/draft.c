#include "bake/draft.h"

#include "bake/bake_files.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "store/rebase.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DRAFT_FOLDER BAKES_FOLDER "/.draft"

// Below this much work, starting again is quick, and a failed bake leaves nothing behind.
#define RESUME_FROM_BYTES ((uint64_t)1 << 30)

// Real terrain deflates to more than this share. Only an almost flat world would have fitted.
#define LEAST_DEFLATED_SHARE 0.1
#define USUAL_DEFLATED_SHARE 0.6

static bool exists_in(const draft *draft, const char *name) {
    path whole = path_format("%s/%s", draft->folder.text, name);
    return path_exists(whole.text);
}

static bool check_nothing_is_replaced(const draft *draft) {
    if (world_folder_exists(draft->folder.text)) {
        digest_text bake;
        return world_read_pointer(draft->job, draft->folder.text, &bake);
    }
    static const char *const names[] = {PREVIEW_FILE, PICTURES_FOLDER};
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (exists_in(draft, names[i]) && !exists_in(draft, BAKES_FOLDER)) {
            return job_fail(draft->job, KNOLL_ERROR_OUTPUT,
                            "%s: is not a world, and a bake would replace its %s; choose another folder",
                            draft->folder.text, names[i]);
        }
    }
    return true;
}

static bool take_lock(draft *draft) {
    path bakes = path_format("%s/" BAKES_FOLDER, draft->folder.text);
    if (!folder_create(draft->job, draft->folder.text) || !folder_create(draft->job, bakes.text)) {
        return false;
    }
    int lock = open(bakes.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        return file_fail(draft->job, KNOLL_ERROR_OUTPUT, bakes.text);
    }
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        return job_fail(draft->job, KNOLL_ERROR_OUTPUT, "%s: another bake is writing it; wait for that one",
                        draft->folder.text);
    }
    draft->lock = lock;
    return true;
}

// A meeting, at which each rank looks for something that the leader has made.
static bool check_all_see(const draft *draft, const char *name) {
    if (job_ok(draft->job) && !path_exists(name)) {
        job_fail(draft->job, KNOLL_ERROR_OUTPUT,
                 "%s: is not the bake that rank 0 began; put the world and its inputs on a file system "
                 "that all hosts share",
                 draft->folder.text);
    }
    return ranks_meet(draft->job);
}

draft *draft_open(job *job, const char *folder) {
    draft *draft = ALLOC(job, struct draft, 1);
    if (!draft) {
        return NULL;
    }
    draft->job = job;
    draft->lock = -1;
    draft->folder = path_format("%s", folder);
    draft->world.folder = path_format("%s/" DRAFT_FOLDER "/bake", folder);
    ON_LEADER(job) {
        draft->created_folder = !path_exists(folder);
        if (check_nothing_is_replaced(draft)) {
            take_lock(draft);
        }
    }
    if (!ranks_meet(job) || !check_all_see(draft, path_format("%s/" BAKES_FOLDER, folder).text)) {
        draft_close(&draft);
        return NULL;
    }
    // A mistake in a recipe must not cost the work that an interrupted bake left.
    draft->worth_resuming = path_exists(draft->world.folder.text);

    // A damaged bake is replaced like a missing one.
    draft->has_current = world_open(job, folder, &draft->current);
    job_recover(job);
    return draft;
}

// An empty file in the draft, whose name says what the part's shards were made from.
static path key_file(const draft *draft, bake_part part) {
    digest_text key = digest_format(draft->world.manifest.part_keys[part]);
    return path_format("%s/" DRAFT_FOLDER "/keys/%s/%s", draft->folder.text, part_names[part], key.text);
}

static bool begin_part(draft *draft, bake_part part) {
    path key = key_file(draft, part);
    path keys = path_folder(key.text);
    if (draft->is_fresh || !path_exists(key.text)) {
        folder_remove(keys.text);
        part_clear(&draft->world, part);
    }
    if (!folder_create(draft->job, keys.text) || !file_write(draft->job, key.text, "", 0)) {
        return false;
    }
    draft->kept[part] =
        !draft->is_fresh && draft->has_current &&
        digest_equal(draft->current.manifest.part_keys[part], draft->world.manifest.part_keys[part]) &&
        part_link(draft->job, &draft->current, &draft->world, part);
    return job_ok(draft->job);
}

static bool check_space(draft *draft, uint64_t inflated_bytes) {
    struct statvfs disk;
    if (fstatvfs(draft->lock, &disk) != 0) {
        return file_fail(draft->job, KNOLL_ERROR_OUTPUT, draft->folder.text);
    }
    double free_mib = (double)disk.f_bavail * (double)disk.f_frsize / (1 << 20);
    double most_mib = (double)inflated_bytes / (1 << 20);
    path advice = path_format("%s: this bake needs %.1f to %.1f MiB of disk space, and %.1f MiB is free; "
                              "free some space or lower --resolution",
                              draft->folder.text, most_mib * LEAST_DEFLATED_SHARE, most_mib, free_mib);
    if (free_mib < most_mib * LEAST_DEFLATED_SHARE) {
        return job_fail(draft->job, KNOLL_ERROR_OUTPUT, "%s", advice.text);
    }
    if (free_mib < most_mib * USUAL_DEFLATED_SHARE && !draft->warned_of_space) {
        draft->warned_of_space = true;
        job_note(draft->job, KNOLL_NOTE_WARNING, "%s", advice.text);
    }
    return true;
}

static bool is_same_size(grid_size a, grid_size b) {
    return a.width == b.width && a.height == b.height;
}

bool draft_check_space_early(draft *draft) {
    const manifest *next = &draft->world.manifest;
    const manifest *last = &draft->current.manifest;
    bool may_keep_heights =
        !draft->is_fresh && draft->has_current && is_same_size(next->samples, last->samples);
    bool may_keep_texels = may_keep_heights && is_same_size(next->texels, last->texels);
    uint64_t size =
        (may_keep_heights ? 0 : part_inflated_bytes(next, PART_HEIGHTS)) +
        (may_keep_texels ? 0
                         : part_inflated_bytes(next, PART_MASKS) + part_inflated_bytes(next, PART_WEIGHTS));
    ON_LEADER(draft->job) {
        // What an interrupted bake has written is known only once the keys are.
        check_space(draft, draft->worth_resuming ? 0 : size);
    }
    return ranks_meet(draft->job);
}

static bool begin_parts(draft *draft) {
    folder_remove(draft->beside.hidden.text);
    if (!folder_create(draft->job, draft->world.folder.text)) {
        return false;
    }

    uint64_t to_write_bytes = 0;
    uint64_t unstarted_bytes = 0;
    for (bake_part part = 0; part < PART_COUNT; part++) {
        path key = key_file(draft, part);
        bool resumed = !draft->is_fresh && path_exists(key.text);
        if (!begin_part(draft, part)) {
            return false;
        }
        uint64_t size = draft->kept[part] ? 0 : part_inflated_bytes(&draft->world.manifest, part);
        to_write_bytes += size;
        unstarted_bytes += resumed ? 0 : size;
    }
    if (unstarted_bytes < to_write_bytes) {
        job_note(draft->job, KNOLL_NOTE_INFO, "resuming an interrupted bake");
    }
    draft->worth_resuming = to_write_bytes >= RESUME_FROM_BYTES;
    return check_space(draft, unstarted_bytes);
}

bool draft_begin(draft *draft) {
    job *job = draft->job;
    // Inside the draft, so that not even a killed bake leaves anything elsewhere.
    draft->beside =
        (staging){job, draft->folder, path_format("%s/" DRAFT_FOLDER "/beside", draft->folder.text)};
    ON_LEADER(job) {
        begin_parts(draft);
    }
    ranks_follow_leader(job, draft->kept, sizeof draft->kept);
    // Keys are hashes of the inputs, so a rank that finds the leader's has read the same ones too.
    for (bake_part part = 0; part < PART_COUNT; part++) {
        check_all_see(draft, key_file(draft, part).text);
    }
    return job_ok(job);
}

static bool seal(draft *draft) {
    SCOPED uint8_t *file = ALLOC(draft->job, uint8_t, MANIFEST_MAX_BYTES);
    size_t size = file ? manifest_encode(&draft->world.manifest, file) : 0;
    if (size == 0) {
        return job_fail(draft->job, KNOLL_ERROR_INPUT, "%s: a number in the recipe is too large to store",
                        draft->folder.text);
    }
    digest hash = {0};
    digest_add(&hash, file, size);
    draft->world.name = digest_format(hash);
    path name = path_format("%s/" MANIFEST_FILE, draft->world.folder.text);
    return file_write(draft->job, name.text, file, size);
}

// Staged files move in the order of their names, so the pointer is the last to change.
bool draft_publish(draft *draft) {
    job *job = draft->job;
    staging *beside = &draft->beside;
    if (!seal(draft)) {
        return false;
    }
    pointer_text pointer = pointer_encode(&draft->world.name);
    if (!staging_write(beside, POINTER_FILE, pointer.text, strlen(pointer.text)) ||
        !edits_adopt_base(job, draft->folder.text, &draft->world, draft->may_rebase)) {
        return false;
    }

    draft->worth_resuming = false;
    path name = path_format(BAKES_FOLDER "/%s", draft->world.name.text);
    path staged = staging_path(beside, name.text);
    if (rename(draft->world.folder.text, staged.text) != 0) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, draft->folder.text);
    }
    if (!staging_commit(beside)) {
        return false;
    }
    bakes_prune(draft->folder.text, &draft->world.name, &draft->current.name);
    return true;
}

// A file in the draft means nothing to the user, so an error that names one names the world instead.
static void reword_error(const draft *draft) {
    char *message = draft->job->error.message;
    size_t length = strlen(draft->world.folder.text);
    const char *cause =
        strncmp(message, draft->world.folder.text, length) == 0 ? strchr(message + length, ':') : NULL;
    if (cause) {
        memmove(message + strlen(draft->folder.text), cause, strlen(cause) + 1);
    }
}

void draft_close(draft **address) {
    draft *draft = *address;
    if (!draft) {
        return;
    }
    ranks_meet(draft->job); // so that none is still writing
    if (draft->lock >= 0) {
        staging_close(&draft->beside);
        reword_error(draft);
        path hidden = path_folder(draft->world.folder.text);
        // After a failure to write, the space is worth more than the work.
        if (!draft->worth_resuming || draft->job->error.kind == KNOLL_ERROR_OUTPUT) {
            folder_remove(hidden.text);
        }
        path bakes = path_folder(hidden.text);
        rmdir(bakes.text);
        close(draft->lock);
    }
    if (draft->created_folder) {
        rmdir(draft->folder.text);
    }
    memory_free(draft);
    *address = NULL;
}
