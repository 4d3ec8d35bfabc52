#include "base/text.h"
#include "export/targets.h"

#define TARGET_NAME(name) #name,
#define TARGET_WRITER(name) export_##name,
static const char *const target_names[] = {EXPORT_TARGETS(TARGET_NAME) NULL};
static bool (*const target_writers[])(const export_work *) = {EXPORT_TARGETS(TARGET_WRITER)};

knoll_export_desc knoll_export_defaults(void) {
    return (knoll_export_desc){.target = "images"};
}

const char *knoll_export_target(int index) {
    return index >= 0 && index < COUNT_OF(target_names) ? target_names[index] : NULL;
}

static bool run_export(job *job, const knoll_export_desc *desc) {
    if (!desc->world || !desc->target || !desc->output || desc->output[0] == '\0') {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "an export needs a world, a target and an output folder");
    }
    int target = text_find(desc->target, target_names);
    if (target < 0) {
        text_line names = text_list(target_names);
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "no export target '%s'; use %s", desc->target, names.text);
    }
    baked_world world;
    ON_EXIT(staging_close) staging output = {0};
    return world_open(job, desc->world, &world) && staging_open(job, &output, desc->output) &&
           target_writers[target](&(export_work){job, desc, &world, &output}) && staging_commit(&output);
}

bool knoll_export(const knoll_export_desc *desc, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    run_export(&job, desc);
    return job_end(&job, error);
}
