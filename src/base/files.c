#include "base/files.h"

#include "base/memory.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

path path_format(const char *format, ...) {
    path result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

path path_folder(const char *name) {
    path copy = path_format("%s", name);
    return path_format("%s", dirname(copy.text));
}

const char *path_base_name(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

bool path_has_extension(const char *name, const char *extension) {
    size_t length = strlen(name);
    size_t tail = strlen(extension);
    return length >= tail && strcasecmp(name + length - tail, extension) == 0;
}

bool path_exists(const char *name) {
    struct stat status;
    return stat(name, &status) == 0;
}

bool path_is_folder(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Gives the last part of `name` the letter case that it has on disk, if only one entry there fits.
static void take_stored_case(char *name) {
    char *base = name + (path_base_name(name) - name);
    ON_EXIT(folder_entries_free)
    folder_entries entries =
        path_exists(name) ? (folder_entries){0} : folder_entries_of(path_folder(name).text);
    const char *stored = NULL;
    for (int i = 0; i < entries.count; i++) {
        if (strcasecmp(entries.at[i]->d_name, base) == 0) {
            if (stored) {
                return;
            }
            stored = entries.at[i]->d_name;
        }
    }
    if (stored) {
        memcpy(base, stored, strlen(stored) + 1);
    }
}

path path_join_written(const char *folder, const char *written) {
    path own = path_format("%s", written);
    for (char *slash = strchr(own.text, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    if (own.text[0] != '/' && strcmp(folder, ".") != 0) {
        own = path_format("%s/%s", folder, own.text);
    }
    for (char *slash = strchr(own.text, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        take_stored_case(own.text);
        *slash = '/';
    }
    take_stored_case(own.text);
    return own;
}

path path_of_user(user_folder kind) {
    const char *chosen = getenv(kind == USER_CACHE ? "XDG_CACHE_HOME" : "XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (chosen && chosen[0] == '/') {
        return path_format("%s/knoll", chosen);
    }
    return home && home[0] ? path_format("%s/%s/knoll", home, kind == USER_CACHE ? ".cache" : ".local/share")
                           : (path){0};
}

path path_relative(const char *folder, const char *name) {
    // A file keeps its own name even if it is a link, since names can carry meaning.
    bool is_folder = path_is_folder(name);
    path from;
    path to;
    if (!realpath(folder, from.text) || !realpath(is_folder ? name : path_folder(name).text, to.text)) {
        return (path){0};
    }
    from = path_format("%s/", strcmp(from.text, "/") == 0 ? "" : from.text);
    to =
        path_format("%s/%s", strcmp(to.text, "/") == 0 ? "" : to.text, is_folder ? "" : path_base_name(name));

    size_t shared = 0;
    for (size_t i = 0; from.text[i] && from.text[i] == to.text[i]; i++) {
        shared = from.text[i] == '/' ? i + 1 : shared;
    }
    // With only the root in common, the two are unlikely to move together.
    if (shared == 1) {
        return to;
    }
    path relative = path_format("%s", to.text + shared);
    for (const char *slash = strchr(from.text + shared, '/'); slash; slash = strchr(slash + 1, '/')) {
        relative = path_format("../%s", relative.text);
    }
    return relative.text[0] ? relative : path_format(".");
}

bool file_fail(job *job, knoll_error_kind kind, const char *name) {
    const char *way_out = errno == ENOSPC ? "; free some space and run again" : "";
    return job_fail(job, kind, "%s: %s%s", name, strerror(errno), way_out);
}

bool file_read(job *job, const char *name, size_t limit_bytes, bytes *contents) {
    *contents = (bytes){0};
    struct stat status;
    if (stat(name, &status) != 0) {
        return file_fail(job, KNOLL_ERROR_INPUT, name);
    }
    if (!S_ISREG(status.st_mode)) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: not a file", name);
    }
    size_t size = (size_t)status.st_size;
    if (size > limit_bytes) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: %zu bytes is over the limit of %zu", name, size,
                        limit_bytes);
    }
    FILE *file = fopen(name, "rbe");
    if (!file) {
        return file_fail(job, KNOLL_ERROR_INPUT, name);
    }
    uint8_t *data = ALLOC(job, uint8_t, size + 1);
    bool whole = data && fread(data, 1, size, file) == size;
    fclose(file);
    if (!whole) {
        memory_free(data);
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: could not be read to its end", name);
    }
    *contents = (bytes){data, size};
    return true;
}

bool file_write(job *job, const char *name, const void *data, size_t size) {
    FILE *file = fopen(name, "wbe");
    if (!file) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, name);
    }
    bool written = fwrite(data, 1, size, file) == size || file_fail(job, KNOLL_ERROR_OUTPUT, name);
    return (fclose(file) == 0 || file_fail(job, KNOLL_ERROR_OUTPUT, name)) && written;
}

bool folder_create(job *job, const char *name) {
    if (path_is_folder(name)) {
        return true;
    }
    path partial = path_format("%s/", name);
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial.text, 0777) != 0 && errno != EEXIST) {
            return file_fail(job, KNOLL_ERROR_OUTPUT, name);
        }
        *slash = '/';
    }
    return path_is_folder(name) ||
           job_fail(job, KNOLL_ERROR_OUTPUT, "%s: is not a folder; choose another name", name);
}

static int is_own_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

folder_entries folder_entries_of(const char *name) {
    folder_entries entries = {0};
    entries.count = scandir(name, &entries.at, is_own_entry, versionsort);
    return entries;
}

void folder_entries_free(folder_entries *entries) {
    for (int i = 0; i < entries->count; i++) {
        free(entries->at[i]);
    }
    free((void *)entries->at);
}

static int remove_entry(const char *name, const struct stat *, int, struct FTW *) {
    remove(name);
    return 0;
}

void folder_remove(const char *name) {
    nftw(name, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
