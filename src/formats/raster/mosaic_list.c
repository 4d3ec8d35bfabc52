#include "formats/raster/mosaic.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <string.h>

// A web map keeps its tiles in ZOOM/X/.
enum { NUMBERED_LEVELS = 2 };

static bool add_tile(mosaic *set, const char *name) {
    if (set->count == MOSAIC_MAX_TILES) {
        return job_fail(set->job, KNOLL_ERROR_INPUT, "%s: holds more than %d tiles; merge or remove some",
                        set->request.name, MOSAIC_MAX_TILES);
    }
    size_t size = strlen(name) + 1;
    char *copy = RESERVE(set->job, set->tiles, set->count + 1) ? ALLOC(set->job, char, size) : NULL;
    if (copy) {
        set->tiles[set->count++].name = memcpy(copy, name, size);
    }
    return copy != NULL;
}

static bool add_folder(mosaic *set, const char *folder, const char *pattern, int levels_left) {
    ON_EXIT(folder_entries_free) folder_entries entries = folder_entries_of(folder);
    if (entries.count < 0) {
        return file_fail(set->job, KNOLL_ERROR_INPUT, folder);
    }
    const char *slash = path_has_extension(folder, "/") ? "" : "/";
    for (int i = 0; i < entries.count && job_ok(set->job); i++) {
        const char *entry = entries.at[i]->d_name;
        path name = path_format("%s%s%s", folder, slash, entry);
        if (fnmatch(pattern, entry, FNM_CASEFOLD) == 0) {
            if (name_is_raster(entry)) {
                add_tile(set, name.text);
            } else if (levels_left > 0 && entry[strspn(entry, "0123456789")] == '\0' &&
                       path_is_folder(name.text)) {
                add_folder(set, name.text, pattern, levels_left - 1);
            }
        }
    }
    return job_ok(set->job);
}

bool mosaic_list(mosaic *set) {
    const char *name = set->request.name;
    if (path_is_folder(name)) {
        return add_folder(set, name, "*", NUMBERED_LEVELS) &&
               (set->count > 0 ||
                job_fail(set->job, KNOLL_ERROR_INPUT,
                         "%s: holds no tiles; name a file, or the folder that has them", name));
    }
    if (!path_exists(name) && strchr(path_base_name(name), '*')) {
        return add_folder(set, path_folder(name).text, path_base_name(name), 0) &&
               (set->count > 0 || job_fail(set->job, KNOLL_ERROR_INPUT, "%s: matches no tiles", name));
    }
    return add_tile(set, name);
}
