#include "formats/model_files.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_plain_file(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 && S_ISREG(status.st_mode);
}

// glTF writes names as URIs, with "%20" for a space.
static path unescaped(const char *written) {
    path plain = {0};
    for (int length = 0; *written && length < COUNT_OF(plain.text) - 1; length++) {
        bool is_escape = written[0] == '%' && isxdigit((uint8_t)written[1]) && isxdigit((uint8_t)written[2]);
        plain.text[length] =
            is_escape ? (char)strtol((char[]){written[1], written[2], 0}, NULL, 16) : *written;
        written += is_escape ? 3 : 1;
    }
    return plain;
}

// Empty if there is no such file.
static path find_written(const char *folder, const char *written) {
    path whole = path_join_written(folder, written);
    return is_plain_file(whole.text) ? whole : (path){0};
}

// A buffer's bytes end up in a world that is shared, so it may not be just any file on the machine.
static path find_buffer(const char *folder, const char *written) {
    path found = find_written(folder, written);
    path relative = path_relative(folder, path_folder(found.text).text);
    bool is_outside = strcmp(relative.text, "..") == 0 || strncmp(relative.text, "../", 3) == 0;
    return is_outside ? (path){0} : found;
}

typedef struct open_file {
    struct aiFile file;
    bytes contents;
    size_t at;
    struct open_file *next;
} open_file;

static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count) {
    open_file *open = (open_file *)file;
    count = size > 0 ? MIN(count, (open->contents.size - open->at) / size) : 0;
    if (count > 0) {
        memcpy(to, open->contents.data + open->at, size * count);
    }
    open->at += size * count;
    return count;
}

static size_t tell(struct aiFile *file) {
    return ((open_file *)file)->at;
}

static size_t size_of(struct aiFile *file) {
    return ((open_file *)file)->contents.size;
}

static aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    open_file *open = (open_file *)file;
    size_t at = offset + (origin == aiOrigin_CUR   ? open->at
                          : origin == aiOrigin_END ? open->contents.size
                                                   : 0);
    if (at > open->contents.size) {
        return aiReturn_FAILURE;
    }
    open->at = at;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_named(struct aiFileIO *io, const char *name, const char *) {
    model_files *files = (model_files *)io;
    path folder = path_folder(files->model);
    bool is_model = strcmp(name, path_base_name(files->model)) == 0;
    path found = is_model ? path_format("%s", files->model) : find_buffer(folder.text, name);
    if (!found.text[0]) {
        found = find_buffer(folder.text, unescaped(name).text);
    }
    if (!is_plain_file(found.text)) {
        files->missing = files->missing.text[0] ? files->missing : path_format("%s", name);
        return NULL;
    }
    open_file *open = ALLOC(files->job, open_file, 1);
    if (!open || !file_read(files->job, found.text, MODEL_FILE_MAX_BYTES, &open->contents)) {
        memory_free(open);
        return NULL;
    }
    digest_add(files->key, open->contents.data, open->contents.size);
    open->file =
        (struct aiFile){.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek};
    open->next = files->opened;
    files->opened = open;
    return &open->file;
}

static void close_file(struct aiFileIO *, struct aiFile *file) {
    open_file *open = (open_file *)file;
    memory_free(open->contents.data);
    open->contents = (bytes){0};
}

void model_files_begin(model_files *files, job *job, const char *model, digest *key) {
    *files = (model_files){.io = {open_named, close_file}, .job = job, .model = model, .key = key};
}

void model_files_end(model_files *files) {
    while (files->opened) {
        open_file *open = files->opened;
        files->opened = open->next;
        close_file(&files->io, &open->file);
        memory_free(open);
    }
}

static path find_picture(const char *folder, const char *written) {
    static const char *const usual_folders[] = {".", "textures", "../textures", ".."};
    bool is_relative = written[0] != '/' && written[0] != '\\' && !strchr(written, ':');
    path found = is_relative ? find_written(folder, written) : (path){0};
    path whole = path_join_written(folder, written);
    for (int i = 0; !found.text[0] && i < COUNT_OF(usual_folders); i++) {
        found = find_written(path_format("%s/%s", folder, usual_folders[i]).text, path_base_name(whole.text));
    }
    return found;
}

bool model_files_picture(const model_files *files, const char *written, model_picture *picture) {
    path folder = path_folder(files->model);
    picture->name = find_picture(folder.text, written);
    if (!picture->name.text[0]) {
        picture->name = find_picture(folder.text, unescaped(written).text);
    }
    if (!picture->name.text[0]) {
        path whole = path_join_written(folder.text, written);
        return job_fail(files->job, KNOLL_ERROR_INPUT,
                        "%s: its texture %s is missing; put it beside the model", files->model,
                        path_base_name(whole.text));
    }
    return file_read(files->job, picture->name.text, MODEL_FILE_MAX_BYTES, &picture->file);
}
