#include "base/text.h"
#include "export/targets.h"
#include "formats/world_json.h"

#include <math.h>
#include <string.h>

#define TARGET_NAME(name) #name,
#define TARGET_WRITER(name) export_##name,
static const char *const target_names[] = {EXPORT_TARGETS(TARGET_NAME) NULL};
static bool (*const target_writers[])(const export_work *) = {EXPORT_TARGETS(TARGET_WRITER)};

knoll_export_desc knoll_export_defaults(void) {
    return (knoll_export_desc){.target = "images", .max_plants = -1, .container = KNOLL_CONTAINER_KTX2};
}

const char *knoll_export_target(int index) {
    return index >= 0 && index < COUNT_OF(target_names) ? target_names[index] : NULL;
}

static bool check_desc(job *job, const knoll_export_desc *desc) {
    if (!desc->world || !desc->target || !desc->output || desc->output[0] == '\0') {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "an export needs a world, a target and an output folder");
    }
    if (text_find(desc->target, target_names) < 0) {
        text_line names = text_list(target_names);
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "no export target '%s'; use %s", desc->target, names.text);
    }
    if (!isfinite(desc->spacing_m) || desc->spacing_m < 0 || desc->tile_size < 0) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "an export's spacing and tile size are 0 or more");
    }
    if (desc->container != KNOLL_CONTAINER_KTX2 && desc->container != KNOLL_CONTAINER_DDS) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "an export's container is KTX2 or DDS");
    }
    return true;
}

static void introduce(const export_work *work) {
    const export_source *source = work->source;
    knoll_region region = source->region;
    json_object_update_new(work->description,
                           json_pack("{s:s, s:s, s:[ffff], s:[ff], s:i, s:b}", "kind", "export", "target",
                                     work->target, "region_m", region.west_m, region.north_m, region.east_m,
                                     region.south_m, "extent_m", source->extent_x_m, source->extent_z_m,
                                     "layer_id_count", work->record->id_count, "has_colour_map",
                                     source_has_colours(source)));
    for (int layer = 0; layer < source_layer_count(source); layer++) {
        json_object_set_new(layer_description(work, layer), "id",
                            json_integer(work->record->layer_ids[layer]));
    }
    print(work->text, "Knoll export to %s: %.9g m west to east by %.9g m north to south.\n", work->target,
          source->extent_x_m, source->extent_z_m);
    if (source->world.manifest.masks.has_sea) {
        print(work->text, "The sea stands at %.9g m.\n", source->world.manifest.masks.sea_level_m);
    }
    print(work->text, "\n");
}

static bool write_papers(const export_work *work) {
    path name = staging_path(work->output, "terrain.json");
    if (json_dump_file(work->description, name.text, JSON_INDENT(2) | JSON_REAL_PRECISION(10)) != 0) {
        return file_fail(work->job, KNOLL_ERROR_OUTPUT, name.text);
    }
    return job_ok(work->job) &&
           staging_write(work->output, "README.txt", work->text->text.data, work->text->text.size);
}

static void note_lines(job *job, const char *text) {
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1) {
        job_note(job, KNOLL_NOTE_INFO, "%.*s", (int)(end - text), text);
    }
}

// A site is the world as it is stored. Every other target samples it, and shows what it kept.
static bool write_target(const export_work *work, export_source *source, int target) {
    if (target_writers[target] == export_web) {
        return export_web(work);
    }
    return source_fit(source, work->desc->spacing_m) && export_preview_begin(source, work->preview) &&
           target_writers[target](work) && export_preview_write(work->preview, work->output);
}

static bool run_export(job *job, const knoll_export_desc *desc) {
    int target = text_find(desc->target, target_names);
    ON_EXIT(source_close) export_source source = {0};
    ON_EXIT(record_close) export_record record = {0};
    ON_EXIT(staging_close) staging output = {0};
    ON_EXIT(export_preview_free) export_preview preview = {0};
    ON_EXIT(printer_free) printer text = {job};
    const manifest *manifest = &source.world.manifest;
    if (!source_open(job, desc, &source) ||
        !record_open(job, desc->output, target_names[target], manifest, &record) ||
        !staging_open(job, &output, desc->output)) {
        return false;
    }
    json_auto_t *description = world_describe(&source.world);
    export_work work = {job,   desc,    target_names[target], &source, &record, &output, description,
                        &text, &preview};
    introduce(&work);
    if (!write_target(&work, &source, target) || !write_papers(&work) ||
        !record_commit(&record, manifest, &output)) {
        return false;
    }
    note_lines(job, (const char *)text.text.data);
    return true;
}

bool knoll_export(const knoll_export_desc *desc, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    if (check_desc(&job, desc)) {
        run_export(&job, desc);
    }
    return job_end(&job, error);
}
