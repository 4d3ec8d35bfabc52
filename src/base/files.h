// Paths, and whole files in and out.
#pragma once

#include "base/job.h"

#include <dirent.h>

// A path by value. One that was cut to fit is longer than the system allows, so using it fails.
typedef struct path {
    char text[4100];
} path;

path path_format(const char *format, ...) PRINTF_LIKE(1);
path path_folder(const char *name);                               // "." for a bare name
const char *path_base_name(const char *name);                     // after the last slash
bool path_has_extension(const char *name, const char *extension); // ".png", in any letter case
bool path_exists(const char *name);
bool path_is_folder(const char *name);
bool path_is_same_file(const char *one, const char *other);

// A path as someone wrote it in a file that lies in `folder`, perhaps on Windows: with either slash,
// and in any letter case.
path path_join_written(const char *folder, const char *written);

// Knoll's own folder among the user's, by the XDG Base Directory rules. Empty if there is no home.
typedef enum user_folder { USER_CACHE, USER_DATA } user_folder;
path path_of_user(user_folder kind);

// How to write `name` in a file that lies in `folder`. Both must exist; empty if they do not.
path path_relative(const char *folder, const char *name);

// The data is followed by a zero byte that `size` does not count. Free it with memory_free.
bool file_read(job *job, const char *name, size_t limit_bytes, bytes *contents);

// Writes in place. Results that replace a user's files go through base/staging.h.
bool file_write(job *job, const char *name, const void *data, size_t size);

// Fails the job with "NAME: " and errno's text.
bool file_fail(job *job, knoll_error_kind kind, const char *name);

// Creates the folder and any missing parents.
bool folder_create(job *job, const char *name);

// A folder's entries but "." and "..", with numbers in their order: "x9" before "x10".
// The count is negative, and errno set, if it cannot be read.
//     ON_EXIT(folder_entries_free) folder_entries entries = folder_entries_of(name);
typedef struct folder_entries {
    int count;
    struct dirent **at;
} folder_entries;

folder_entries folder_entries_of(const char *name);
void folder_entries_free(folder_entries *entries);

// Removes a folder that Knoll wrote, with all in it. Links are not followed.
void folder_remove(const char *name);
