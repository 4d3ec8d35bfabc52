#include "base/staging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool staging_open(job *job, staging *staging, const char *folder) {
    *staging = (struct staging){
        .job = job, .destination = path_format("%s", folder), .created = !path_exists(folder)};
    if (!folder_create(job, folder)) {
        return false;
    }
    path hidden = path_format("%s/.knoll-XXXXXX", folder);
    if (!mkdtemp(hidden.text)) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, folder);
    }
    staging->hidden = hidden;
    return true;
}

path staging_path(staging *staging, const char *name) {
    path staged = path_format("%s/%s", staging->hidden.text, name);
    path folder = path_folder(staged.text);
    folder_create(staging->job, folder.text);
    return staged;
}

bool staging_write(staging *staging, const char *name, const void *data, size_t size) {
    path staged = staging_path(staging, name);
    return file_write(staging->job, staged.text, data, size);
}

// A folder that the destination lacks moves whole; one that it has is merged.
static bool move_entries(job *job, const char *from, const char *to) {
    ON_EXIT(folder_entries_free) folder_entries entries = folder_entries_of(from);
    if (entries.count < 0) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, from);
    }
    for (int i = 0; i < entries.count && job_ok(job); i++) {
        path source = path_format("%s/%s", from, entries.at[i]->d_name);
        path target = path_format("%s/%s", to, entries.at[i]->d_name);
        if (path_is_folder(source.text) && path_is_folder(target.text)) {
            move_entries(job, source.text, target.text);
        } else if (rename(source.text, target.text) != 0) {
            file_fail(job, KNOLL_ERROR_OUTPUT, target.text);
        }
    }
    return job_ok(job);
}

bool staging_commit(staging *staging) {
    return job_advance(staging->job, 0) &&
           move_entries(staging->job, staging->hidden.text, staging->destination.text);
}

void staging_close(staging *staging) {
    if (staging->hidden.text[0] == '\0') {
        return;
    }
    folder_remove(staging->hidden.text);
    if (staging->created && !job_ok(staging->job)) {
        rmdir(staging->destination.text);
    }

    char *message = staging->job->error.message;
    const char *hidden_part = staging->hidden.text + strlen(staging->destination.text);
    for (char *found = strstr(message, hidden_part); found; found = strstr(found, hidden_part)) {
        const char *rest = found + strlen(hidden_part);
        memmove(found, rest, strlen(rest) + 1);
    }
    staging->hidden.text[0] = '\0';
}
