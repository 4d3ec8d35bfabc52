#include "knoll/info.h"

#include "formats/raster/mosaic.h"
#include "formats/texture.h"
#include "formats/world_folder.h"
#include "info/facts.h"
#include "materials/materials.h"

#include <stdio.h>
#include <string.h>

enum { LABEL_COLUMNS = 20, INDENT = 2 };

// Enough for a float to come back the same.
#define JSON_STYLE (JSON_INDENT(INDENT) | JSON_REAL_PRECISION(9))

typedef struct listener {
    const knoll_run_desc *outer;
    json_t *notes;
} listener;

static void keep_note(void *user, knoll_note_kind, const char *text) {
    json_array_append_new(((listener *)user)->notes, json_from_name(text));
}

static bool pass_progress(void *user, const char *stage, double fraction) {
    const knoll_run_desc *outer = ((listener *)user)->outer;
    return !outer->progress || outer->progress(outer->user, stage, fraction);
}

static json_t *find_facts(job *job, const knoll_info_desc *desc) {
    const char *name = desc->path;
    knoll_container container;
    if (world_folder_exists(name)) {
        return world_facts(job, name);
    }
    if (texture_container_of(name, &container)) {
        return texture_facts(job, name);
    }
    bool is_collection = path_is_folder(name) || path_has_extension(name, ".zip");
    if (!material_reference_is_path(name) || (is_collection && !mosaic_is_likely(&job->run, name))) {
        return materials_facts(job, name);
    }
    return heightmap_facts(job, name, &desc->heightmap);
}

static void print_value(FILE *out, const json_t *value) {
    if (json_array_size(value) > 0) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i > 0 ? ", " : "", out);
            print_value(out, json_array_get(value, i));
        }
    } else if (json_is_number(value)) {
        fprintf(out, json_is_integer(value) ? "%.0f" : "%.7g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "no", out);
    } else {
        fputs(json_is_string(value) ? json_string_value(value) : "none", out);
    }
}

// "cell_size_m": [2, 3] becomes "cell size   2, 3 m".
static void print_fact(FILE *out, int indent, const char *key, const json_t *value) {
    bool is_metres = path_has_extension(key, "_m");
    int length = (int)strlen(key) - (is_metres ? 2 : 0);
    fprintf(out, "%*s", indent, "");
    for (int i = 0; i < length; i++) {
        fputc(key[i] == '_' ? ' ' : key[i], out);
    }
    fprintf(out, "%*s", MAX(LABEL_COLUMNS - indent - length, 1), "");
    print_value(out, value);
    fputs(is_metres && !json_is_null(value) ? " m\n" : "\n", out);
}

static void print_facts(FILE *out, int indent, json_t *facts) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(facts, key, value) {
        if (json_is_object(value)) {
            if (json_object_size(value) > 0) {
                fprintf(out, "%*s%s\n", indent, "", key);
                print_facts(out, indent + INDENT, value);
            }
        } else if (json_is_object(json_array_get(value, 0))) {
            fprintf(out, "\n%*s%s", indent, "", key);
            for (size_t i = 0; i < json_array_size(value); i++) {
                fputc('\n', out);
                print_facts(out, indent + INDENT, json_array_get(value, i));
            }
        } else {
            print_fact(out, indent, key, value);
        }
    }
}

static char *as_text(json_t *facts, json_t *notes, bool json) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return NULL;
    }
    if (json) {
        json_object_set(facts, "notes", notes);
        json_dumpf(facts, out, JSON_STYLE);
        fputc('\n', out);
    } else {
        print_facts(out, 0, facts);
        for (size_t i = 0; i < json_array_size(notes); i++) {
            fprintf(out, "%s%s\n", i == 0 ? "\n" : "", json_string_value(json_array_get(notes, i)));
        }
    }
    fclose(out);
    return text;
}

knoll_info_desc knoll_info_defaults(void) {
    return (knoll_info_desc){.heightmap = knoll_heightmap_defaults()};
}

char *knoll_info(const knoll_info_desc *desc, knoll_error *error) {
    json_auto_t *notes = json_array();
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = desc->run.threads,
                                      .memory_bytes = desc->run.memory_bytes,
                                      .progress = pass_progress,
                                      .note = keep_note,
                                      .user = &(listener){&desc->run, notes}});
    if (!desc->path) {
        job_fail(&job, KNOLL_ERROR_ARGUMENT, "knoll_info needs a path");
    }
    json_auto_t *facts = desc->path ? find_facts(&job, desc) : NULL;
    char *text = facts ? as_text(facts, notes, desc->json) : NULL;
    if (!text) {
        job_fail(&job, KNOLL_ERROR_MEMORY, "%s: out of memory", desc->path ? desc->path : "");
    }
    job_end(&job, error);
    return text;
}
