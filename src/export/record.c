#include "export/record.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORD_FILE ".knoll-export.json"

enum { RECORD_VERSION = 1 };

static void choose_ids(export_record *record, const manifest *manifest) {
    json_t *earlier_ids = json_object_get(record->earlier, "layer_ids");
    bool is_taken[MAX_LAYERS] = {0};
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        json_t *earlier = json_object_get(earlier_ids, manifest->layers[layer].name);
        json_int_t id = json_is_integer(earlier) ? json_integer_value(earlier) : -1;
        bool is_kept = id >= 0 && id < MAX_LAYERS && !is_taken[id];
        record->layer_ids[layer] = is_kept ? (int)id : -1;
        if (is_kept) {
            is_taken[id] = true;
        }
    }
    for (int layer = 0, next = 0; layer < manifest->rules.layer_count; layer++) {
        for (; record->layer_ids[layer] < 0; next++) {
            record->layer_ids[layer] = is_taken[next] ? -1 : next;
        }
        record->id_count = MAX(record->id_count, record->layer_ids[layer] + 1);
    }
}

bool record_open(job *job, const char *folder, const char *target, const manifest *manifest,
                 export_record *record) {
    *record = (export_record){job, folder, target};
    path name = path_format("%s/" RECORD_FILE, folder);
    if (path_exists(name.text)) {
        record->earlier = json_load_file(name.text, 0, NULL);
        int version = 0;
        const char *earlier_target = NULL;
        if (json_unpack(record->earlier, "{s:i, s:s}", "knoll_export", &version, "target", &earlier_target) !=
                0 ||
            version != RECORD_VERSION) {
            return job_fail(job, KNOLL_ERROR_OUTPUT,
                            "%s: is damaged, or from a newer Knoll; export to a new folder", name.text);
        }
        if (strcmp(earlier_target, target) != 0) {
            return job_fail(job, KNOLL_ERROR_OUTPUT,
                            "%s: holds an export to %.20s; give each target a folder of its own", folder,
                            earlier_target);
        }
    }
    choose_ids(record, manifest);
    return true;
}

void record_close(export_record *record) {
    json_decref(record->earlier);
}

// Adds every file under ROOT/`prefix` to a set of names.
static void list_files(job *job, const char *root, const char *prefix, json_t *files) {
    path folder = path_format("%s/%s", root, prefix);
    ON_EXIT(folder_entries_free) folder_entries entries = folder_entries_of(folder.text);
    if (entries.count < 0) {
        file_fail(job, KNOLL_ERROR_OUTPUT, folder.text);
    }
    for (int i = 0; i < entries.count; i++) {
        const char *name = entries.at[i]->d_name;
        if (path_is_folder(path_format("%s%s", folder.text, name).text)) {
            list_files(job, root, path_format("%s%s/", prefix, name).text, files);
        } else {
            json_object_set_new(files, path_format("%s%s", prefix, name).text, json_true());
        }
    }
}

json_t *folder_list_files(job *job, const char *folder) {
    json_t *files = json_object();
    list_files(job, folder, "", files);
    return files;
}

static bool check_free(const export_record *record, json_t *files) {
    json_t *own = json_object_get(record->earlier, "files");
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(files, name, unused) {
        path whole = path_format("%s/%s", record->folder, name);
        if (!json_object_get(own, name) && path_exists(whole.text)) {
            return job_fail(record->job, KNOLL_ERROR_OUTPUT,
                            "%s: is in the way, and no export wrote it; move it, or export to another folder",
                            whole.text);
        }
    }
    return true;
}

// A record can be edited, so a name that could leave the folder is passed over.
static void remove_stale(const export_record *record, json_t *files) {
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(json_object_get(record->earlier, "files"), name, unused) {
        path stale = path_format("%s/%s", record->folder, name);
        const char *inside = stale.text + strlen(record->folder);
        if (json_object_get(files, name) || strstr(inside, "/../") || unlink(stale.text) != 0) {
            continue;
        }
        for (char *slash = strrchr(inside, '/'); slash > inside; slash = strrchr(inside, '/')) {
            *slash = '\0';
            rmdir(stale.text);
        }
    }
}

bool record_commit(const export_record *record, const manifest *manifest, staging *output) {
    json_auto_t *files = folder_list_files(record->job, output->hidden.text);
    json_t *ids = json_object();
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        json_object_set_new(ids, manifest->layers[layer].name, json_integer(record->layer_ids[layer]));
    }
    json_auto_t *contents = json_pack("{s:i, s:s, s:o, s:O}", "knoll_export", RECORD_VERSION, "target",
                                      record->target, "layer_ids", ids, "files", files);
    path name = staging_path(output, RECORD_FILE);
    if (json_dump_file(contents, name.text, JSON_INDENT(1) | JSON_SORT_KEYS) != 0) {
        return file_fail(record->job, KNOLL_ERROR_OUTPUT, name.text);
    }
    if (!check_free(record, files) || !staging_commit(output)) {
        return false;
    }
    remove_stale(record, files);
    return true;
}
