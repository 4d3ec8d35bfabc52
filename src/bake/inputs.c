#include "bake/inputs.h"

#include "base/memory.h"
#include "formats/manifest.h"
#include "formats/raster/raster.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { FOLDER_LEVELS = 4 };

static void add_file(digest *stamp, const char *name) {
    struct stat status = {0};
    if (stat(name, &status) == 0 && S_ISDIR(status.st_mode)) {
        return;
    }
    int64_t version[] = {status.st_ino,          status.st_size,        status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    digest_add_text(stamp, name);
    DIGEST_ADD(stamp, version);
}

// Logs, notes and editors' backups lie among the inputs, and must not start a bake.
static bool may_be_read(const char *name) {
    static const char *const others[] = {".gltf", ".glb", ".bin",  ".fbx", ".prj", ".hdr", ".xml", ".tfw",
                                         ".tifw", ".pgw", ".pngw", ".jgw", ".wld", ".vrt", NULL};
    return name_is_raster(name) || name_has_any_extension(name, others);
}

static bool is_a_world(const char *folder) {
    return path_exists(path_format("%s/" BAKES_FOLDER, folder).text) &&
           (path_exists(path_format("%s/" POINTER_FILE, folder).text) ||
            path_exists(path_format("%s/" BAKES_FOLDER "/.draft", folder).text));
}

static void add_folder(digest *stamp, const char *folder, const char *prefix, int levels_left) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        if (entry[0] != '.' && strncasecmp(entry, prefix, strlen(prefix)) == 0) {
            path name = path_format("%s/%s", folder, entry);
            if (may_be_read(entry)) {
                add_file(stamp, name.text);
            } else if (levels_left > 0 && path_is_folder(name.text) && !is_a_world(name.text)) {
                add_folder(stamp, name.text, "", levels_left - 1);
            }
        }
        free(entries[i]);
    }
    free((void *)entries);
}

// A VRT is XML that names the files which hold its samples.
static void add_sources(digest *stamp, const char *name) {
    FILE *file = fopen(name, "re");
    if (!file) {
        return;
    }
    char *element = NULL;
    size_t capacity = 0;
    while (getdelim(&element, &capacity, '<', file) > 0) {
        path source;
        if (sscanf(element, "SourceFilename%*[^>]>%4095[^<]", source.text) == 1) {
            add_file(stamp, path_join_written(path_folder(name).text, source.text).text);
        }
    }
    free(element);
    fclose(file);
}

static digest stamp_of(const char *name) {
    digest stamp = {0};
    if (path_is_folder(name)) {
        add_folder(&stamp, name, "", FOLDER_LEVELS);
        return stamp;
    }
    add_file(&stamp, name);
    if (path_has_extension(name, ".vrt")) {
        add_sources(&stamp, name);
    }
    // Sidecars begin as their file does, and tiles as their pattern.
    const char *base = path_base_name(name);
    const char *dot = strrchr(base, '.');
    const char *end = strchr(base, '*') ?: dot ? dot + 1 : base + strlen(base);
    add_folder(&stamp, path_folder(name).text, path_format("%.*s", (int)(end - base), base).text, 0);
    return stamp;
}

digest inputs_add(job *job, input_list *inputs, const char *name) {
    for (int i = 0; i < inputs->count; i++) {
        if (strcmp(inputs->at[i].name.text, name) == 0) {
            return inputs->at[i].stamp;
        }
    }
    digest stamp = stamp_of(name);
    if (RESERVE(job, inputs->at, inputs->count + 1)) {
        inputs->at[inputs->count++] = (bake_input){path_format("%s", name), stamp};
    }
    return stamp;
}

bool inputs_restamp(input_list *inputs) {
    bool has_changed = false;
    for (int i = 0; i < inputs->count; i++) {
        digest stamp = stamp_of(inputs->at[i].name.text);
        has_changed |= !digest_equal(stamp, inputs->at[i].stamp);
        inputs->at[i].stamp = stamp;
    }
    return has_changed;
}
