#include "materials/container.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/image.h"

#include <stdlib.h>
#include <string.h>
#include <zip.h>

#define MAX_FILE_BYTES ((size_t)1 << 30)

// clang-format off
#define ZIP_FUNCTIONS(X) \
    X(zip_open) X(zip_discard) X(zip_get_num_entries) X(zip_get_name) X(zip_stat) X(zip_strerror) \
    X(zip_fopen) X(zip_fread) X(zip_fclose) X(zip_file_strerror) \
    X(zip_error_init_with_code) X(zip_error_strerror) X(zip_error_fini)
// clang-format on

typedef struct archive {
    struct {
        ZIP_FUNCTIONS(LIBRARY_POINTER)
    } api;
    zip_t *zip;
} archive;

static bool archive_open(job *job, const char *name, archive *archive) {
    if (!library_load(job, ZIP_SONAME, "reading zip files", ZIP_FUNCTIONS(LIBRARY_NAME), &archive->api)) {
        return false;
    }
    int code = 0;
    archive->zip = archive->api.zip_open(name, ZIP_RDONLY, &code);
    if (!archive->zip) {
        zip_error_t error;
        archive->api.zip_error_init_with_code(&error, code);
        job_fail(job, KNOLL_ERROR_INPUT, "%s: %s; download or copy it again", name,
                 archive->api.zip_error_strerror(&error));
        archive->api.zip_error_fini(&error);
    }
    return archive->zip != NULL;
}

static void archive_close(archive *archive) {
    if (archive->zip) {
        archive->api.zip_discard(archive->zip);
    }
}

bool container_is_zip(const char *name) {
    return path_has_extension(name, ".zip") && !path_is_folder(name);
}

// Whether any part of a relative name is hidden, or a folder that holds no maps.
static bool is_clutter(const char *name) {
    static const char *const folders[] = {"__macosx", "previews", "preview", "thumbs", "thumbnails", NULL};
    path parts = path_format("%s", name);
    char *rest = parts.text;
    for (char *part = strsep(&rest, "/"); part; part = strsep(&rest, "/")) {
        if (part[0] == '.' || text_find(part, folders) >= 0) {
            return true;
        }
    }
    return false;
}

static bool add_entry(job *job, const char *container, const char *name, container_listing *listing) {
    size_t size = strlen(name) + 1;
    if (size > sizeof listing->at->name) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: a name in it is over %zu bytes long; shorten %s",
                        container, sizeof listing->at->name - 1, name);
    }
    if (listing->count == CONTAINER_MAX_FILES) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: holds over %d pictures; name a folder inside it",
                        container, CONTAINER_MAX_FILES);
    }
    if (!RESERVE(job, listing->at, (size_t)listing->count + 1)) {
        return false;
    }
    memcpy(listing->at[listing->count++].name, name, size);
    return true;
}

static bool list_zip(job *job, const char *container, container_listing *listing) {
    ON_EXIT(archive_close) archive archive = {0};
    if (!archive_open(job, container, &archive)) {
        return false;
    }
    zip_int64_t count = archive.api.zip_get_num_entries(archive.zip, 0);
    for (zip_int64_t i = 0; i < count && job_ok(job); i++) {
        const char *name = archive.api.zip_get_name(archive.zip, (zip_uint64_t)i, 0);
        if (name && image_has_extension(name) && !is_clutter(name)) {
            add_entry(job, container, name, listing);
        }
    }
    return job_ok(job);
}

// `prefix` is empty or ends in a slash.
static bool list_folder(job *job, const char *container, const char *prefix, int depth,
                        container_listing *listing) {
    path folder = path_format("%s/%s", container, prefix);
    ON_EXIT(folder_entries_free) folder_entries entries = folder_entries_of(folder.text);
    if (entries.count < 0) {
        return file_fail(job, KNOLL_ERROR_INPUT, folder.text);
    }
    for (int i = 0; i < entries.count && job_ok(job); i++) {
        path name = path_format("%s%s", prefix, entries.at[i]->d_name);
        if (is_clutter(entries.at[i]->d_name)) {
            continue;
        }
        if (path_is_folder(path_format("%s/%s", container, name.text).text)) {
            if (depth > 0) {
                list_folder(job, container, path_format("%s/", name.text).text, depth - 1, listing);
            }
        } else if (image_has_extension(name.text) || path_has_extension(name.text, ".zip")) {
            add_entry(job, container, name.text, listing);
        }
    }
    return job_ok(job);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const container_entry *)a)->name, ((const container_entry *)b)->name);
}

bool container_list(job *job, const char *container, int depth, container_listing *listing) {
    bool listed = container_is_zip(container) ? list_zip(job, container, listing)
                                              : list_folder(job, container, "", depth, listing);
    if (listed && listing->count > 0) {
        qsort(listing->at, (size_t)listing->count, sizeof *listing->at, by_name);
    }
    return listed;
}

void container_listing_free(container_listing *listing) {
    memory_free(listing->at);
    *listing = (container_listing){0};
}

static bool read_zipped(job *job, const char *container, const char *name, bytes *contents) {
    ON_EXIT(archive_close) archive archive = {0};
    if (!archive_open(job, container, &archive)) {
        return false;
    }
    zip_stat_t stat;
    zip_file_t *file = NULL;
    if (archive.api.zip_stat(archive.zip, name, 0, &stat) != 0 ||
        !(file = archive.api.zip_fopen(archive.zip, name, 0))) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s/%s: %s; unpack the zip file and give the folder",
                        container, name, archive.api.zip_strerror(archive.zip));
    }
    if (stat.size > MAX_FILE_BYTES) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s/%s: is over 1 GiB; use a smaller set", container, name);
    } else if ((contents->data = ALLOC(job, uint8_t, stat.size + 1))) {
        contents->size = stat.size;
        // The checksum is compared only by a read that meets the end.
        uint8_t past_end = 0;
        if (archive.api.zip_fread(file, contents->data, stat.size) != (zip_int64_t)stat.size ||
            archive.api.zip_fread(file, &past_end, 1) != 0) {
            job_fail(job, KNOLL_ERROR_INPUT, "%s/%s: is damaged (%s); download or copy it again", container,
                     name, archive.api.zip_file_strerror(file));
            memory_free(contents->data);
            *contents = (bytes){0};
        }
    }
    archive.api.zip_fclose(file);
    return job_ok(job);
}

bool container_has(job *job, const char *container, const char *name) {
    if (!container_is_zip(container)) {
        return path_exists(path_format("%s/%s", container, name).text);
    }
    ON_EXIT(archive_close) archive archive = {0};
    return archive_open(job, container, &archive) &&
           archive.api.zip_stat(archive.zip, name, 0, &(zip_stat_t){0}) == 0;
}

bool container_read(job *job, const char *container, const char *name, bytes *contents) {
    if (container_is_zip(container)) {
        return read_zipped(job, container, name, contents);
    }
    return file_read(job, path_format("%s/%s", container, name).text, MAX_FILE_BYTES, contents);
}
