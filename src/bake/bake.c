#include "bake/run.h"

#include "bake/bake_files.h"
#include "bake/ground_pyramid.h"
#include "bake/height_pyramid.h"
#include "bake/image_pyramids.h"
#include "bake/keys.h"
#include "bake/manifest_of_plan.h"
#include "bake/material_arrays.h"
#include "bake/pages.h"
#include "bake/pictures.h"
#include "bake/plant_files.h"
#include "bake/preview.h"
#include "base/launch.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "base/text.h"
#include "store/rebase.h"

#include <string.h>

enum { WORKER_BYTES = 24 << 20 };

knoll_bake_desc knoll_bake_defaults(void) {
    return (knoll_bake_desc){.pages = true};
}

typedef struct bake {
    job *job;
    const plan *plan;
    draft *draft;
} bake;

static void note_kept_parts(const draft *draft) {
    const char *names[PART_COUNT + 1] = {0};
    int count = 0;
    for (bake_part part = 0; part < PART_COUNT; part++) {
        if (draft->kept[part] && part_inflated_bytes(&draft->current.manifest, part) > 0) {
            names[count++] = part_names[part];
        }
    }
    if (count > 0) {
        text_line list = text_list(names);
        job_note(draft->job, KNOLL_NOTE_INFO, "no change to %s since the last bake", list.text);
    }
}

static bool bake_on_device(compute_device *device, void *context) {
    const bake *bake = context;
    const site *site = &bake->plan->site;
    const baked_world *world = &bake->draft->world;
    bool baked = ground_pyramid_write(bake->job, device, bake->plan, bake->draft) &&
                 (bake->draft->kept[PART_PAGES] || pages_write(bake->job, device, site, world)) &&
                 pictures_write(bake->job, device, site, world, &bake->draft->beside) &&
                 preview_write(bake->job, device, site, world, &bake->draft->beside);
    return ranks_meet(bake->job) && baked; // if one rank's GPU failed, all begin again
}

static bool begin_with_heights(job *job, const plan *plan, draft *draft) {
    manifest *manifest = &draft->world.manifest;
    ON_EXIT(height_patches_free) height_patches patches = {0};
    if (!job_stage(job, "heights", 1) || !height_patches_find(job, &plan->site, manifest, &patches) ||
        !keys_find(job, plan, manifest)) {
        return false;
    }
    ON_LEADER(job) {
        edits_check_base(job, draft->folder.text, manifest->base_hash, draft->may_rebase);
    }
    if (!job_ok(job) || !draft_begin(draft)) {
        return false;
    }
    note_kept_parts(draft);
    return draft->kept[PART_HEIGHTS] || height_pyramid_write(job, &plan->site, &patches, &draft->world);
}

// Other ranks start on the materials while the leader builds the plants.
static bool write_libraries(job *job, const plan *plan, draft *draft) {
    ON_LEADER(job) {
        plant_library_write(job, plan, draft);
    }
    return job_ok(job) && material_arrays_write(job, plan, draft) &&
           ranks_follow_leader(job, &draft->world.manifest, sizeof draft->world.manifest);
}

static bool finish(job *job, draft *draft) {
    ON_LEADER(job) {
        if (job_stage(job, "finish", 1) && draft_publish(draft) && draft->has_current) {
            pictures_remove_stale(draft->folder.text, &draft->current.manifest, &draft->world.manifest);
        }
    }
    return job_ok(job);
}

static bool check_size(void *context, const plan *plan) {
    draft *draft = context;
    manifest *sizes = &draft->world.manifest;
    sizes->samples = (grid_size){plan->site.window.width, plan->site.window.height};
    sizes->texels = (grid_size){plan->site.texels_x, plan->site.texels_z};
    sizes->rules.layer_count = MAX(plan->recipe.rules.layer_count, 1);
    return draft_check_space_early(draft);
}

bool bake_run(job *job, const knoll_bake_desc *desc, plan *plan) {
    if (!desc->heightmap || !desc->output || desc->output[0] == '\0') {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "a bake needs a heightmap or a recipe, and an output folder");
    }
    ON_EXIT(draft_close) draft *draft = draft_open(job, desc->output);
    if (!draft) {
        return false;
    }
    draft->may_rebase = desc->rebase;
    draft->is_fresh = desc->fresh;
    plan_desc wanted = {desc->heightmap,  desc->input,  desc->masks, desc->materials,
                        desc->resolution, desc->plants, check_size,  draft};
    if (!plan_settle(job, &wanted, plan) || !manifest_of_plan(job, plan, desc, &draft->world.manifest) ||
        !begin_with_heights(job, plan, draft) || !write_libraries(job, plan, draft) ||
        !image_pyramids_write(job, plan, draft)) {
        return false;
    }

    double core_seconds = ground_core_seconds(plan, draft) +
                          (draft->kept[PART_PAGES] ? 0 : pages_core_seconds(&draft->world.manifest));
    return compute_run(job, core_seconds / ranks_count(job), bake_on_device, &(bake){job, plan, draft}) &&
           canopy_write(job, draft) && ranks_meet(job) && finish(job, draft);
}

// Planes may fill two thirds of the memory, and the workers' buffers must fit in the rest.
static void fit_threads(job *job) {
    job->run.threads = (int)CLAMP(job->run.memory_bytes / 3 / WORKER_BYTES, 1, (uint64_t)job->run.threads);
}

void bake_job_begin(job *job, const knoll_run_desc *run) {
    job_begin(job, run);
    fit_threads(job);
}

static void bake_once(job *job, const knoll_bake_desc *desc) {
    ON_EXIT(plan_free) plan *plan = ALLOC(job, struct plan, 1);
    if (plan) {
        bake_run(job, desc, plan);
    }
}

bool knoll_bake(const knoll_bake_desc *desc, knoll_error *error) {
    job job;
    bake_job_begin(&job, &desc->run);
    bake_once(&job, desc);
    return job_end(&job, error);
}

// Ranks that were each given their own map must not be taken for parts of one.
static int64_t name_of_work(const knoll_bake_desc *desc) {
    digest work = {0};
    digest_add_text(&work, baking_source_hash);
    digest_add_text(&work, desc->heightmap);
    digest_add_text(&work, desc->output);
    int64_t name = 0;
    memcpy(&name, work.bytes, sizeof name);
    return name;
}

bool bake_among_ranks(const knoll_bake_desc *desc, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    if (launch_join(&job, &desc->run) && ranks_agree(&job, name_of_work(desc))) {
        fit_threads(&job);
        bake_once(&job, desc);
    }
    ranks_end(&job);
    return job_end(&job, error);
}
