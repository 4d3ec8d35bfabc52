// Packs materials as a bake does, for bench/materials.py and the tests that judge them:
//     pack_materials FOLDER SIZE THREADS REFERENCE...
// Writes NAME_colour.png, NAME_surface.png and sheet.png, and prints what it found as JSON.
#include "base/machine.h"
#include "base/memory.h"
#include "materials/materials.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_note(void *, knoll_note_kind, const char *text) {
    fprintf(stderr, "%s\n", text);
}

static bool find_all(job *job, char **references, material_list *all) {
    for (; *references; references++) {
        ON_EXIT(material_list_free) material_list found = {0};
        if (!materials_find(job, *references, &found) ||
            !RESERVE(job, all->at, (size_t)(all->count + found.count))) {
            return false;
        }
        memcpy(all->at + all->count, found.at, (size_t)found.count * sizeof *found.at);
        all->count += found.count;
    }
    return true;
}

static json_t *write_material(job *job, const char *folder, const material_source *source,
                              const material *material) {
    uint64_t hash = 0;
    material_hash(job, source, &hash);
    image_write_png(job, path_format("%s/%s_colour.png", folder, source->name).text, &material->colour);
    image_write_png(job, path_format("%s/%s_surface.png", folder, source->name).text, &material->surface);
    const float *albedo = material->mean_albedo;
    return json_pack("{ss ss ss sf sf ss sI s[fff] sf ss}", "name", source->name, "reference",
                     source->reference.text, "role", role_names[source->role], "size_m", source->size_m,
                     "relief_m", source->relief_m, "why", source->why, "hash", (json_int_t)hash,
                     "mean_albedo", albedo[0], albedo[1], albedo[2], "mean_height", material->mean_height,
                     "report", material->report);
}

static void pack(job *job, const char *folder, int size, const material_list *sources) {
    SCOPED material *materials = ALLOC(job, material, (size_t)sources->count);
    ON_EXIT(image_free) image sheet = {0};
    double start_s = machine_seconds();
    if (materials && materials_pack(job, sources->at, sources->count, size, materials)) {
        json_auto_t *result = json_pack("{sf s[]}", "seconds", machine_seconds() - start_s, "materials");
        for (int i = 0; i < sources->count; i++) {
            json_array_append_new(json_object_get(result, "materials"),
                                  write_material(job, folder, &sources->at[i], &materials[i]));
        }
        if (contact_sheet_create(job, sources->count, &sheet) &&
            contact_sheet_draw(job, materials, sources->count, 0, &sheet)) {
            image_write_png(job, path_format("%s/sheet.png", folder).text, &sheet);
        }
        json_dumpf(result, stdout, JSON_INDENT(1));
    }
    for (int i = 0; materials && i < sources->count; i++) {
        material_free(&materials[i]);
    }
}

int main(int argc, char **argv) {
    if (argc < 5) {
        fputs("usage: pack_materials FOLDER SIZE THREADS REFERENCE...\n", stderr);
        return 2;
    }
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = (int)strtol(argv[3], NULL, 10), .note = print_note});
    material_list sources = {0};
    if (folder_create(&job, argv[1]) && find_all(&job, argv + 4, &sources)) {
        pack(&job, argv[1], (int)strtol(argv[2], NULL, 10), &sources);
    }
    material_list_free(&sources);
    knoll_error error;
    if (!job_end(&job, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
