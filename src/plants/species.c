#include "plants/species.h"

#include "base/text.h"
#include "plants/looks.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

// Bare layers stay under the share at which paint bears plants, so that a painted path is clear.
// clang-format off
const species_defaults defaults_of_kind[] = {
    [PLANT_TREE] = {.spacing_m = 6.5f, .clumping = 0.95f, .clump_size_m = 320, .scale = {0.7f, 1.3f},
        .tallest_m = 40, .on_role = {[ROLE_GRASS] = 1, [ROLE_MOSS] = 1, [ROLE_DIRT] = 0.5f}},
    [PLANT_BUSH] = {.spacing_m = 7, .clumping = 0.92f, .clump_size_m = 45, .lean = 0.4f,
        .scale = {0.6f, 1.4f}, .tallest_m = 3,
        .on_role = {[ROLE_GRASS] = 0.7f, [ROLE_MOSS] = 1, [ROLE_DIRT] = 0.6f, [ROLE_SAND] = 0.2f}},
    [PLANT_ROCK] = {.spacing_m = 9, .clumping = 0.9f, .clump_size_m = 40, .lean = 1,
        .scale = {0.25f, 1.6f}, .tallest_m = 1.5f,
        .on_role = {[ROLE_ROCK] = 0.6f, [ROLE_GRASS] = 0.15f, [ROLE_MOSS] = 0.25f, [ROLE_DIRT] = 0.5f,
                    [ROLE_SAND] = 0.5f, [ROLE_SNOW] = 0.1f}},
    [PLANT_GRASS] = {.spacing_m = 0.45f, .clumping = 0.25f, .clump_size_m = 9, .lean = 0.5f,
        .scale = {0.65f, 1.3f}, .tallest_m = 0.7f,
        .on_role = {[ROLE_GRASS] = 1, [ROLE_MOSS] = 0.7f, [ROLE_DIRT] = 0.1f}},
    [PLANT_FLOWER] = {.spacing_m = 1, .clumping = 0.97f, .clump_size_m = 16, .lean = 0.3f,
        .scale = {0.7f, 1.25f}, .tallest_m = 0.8f, .on_role = {[ROLE_GRASS] = 1, [ROLE_MOSS] = 0.3f}},
    [PLANT_REED] = {.spacing_m = 1.1f, .clumping = 0.8f, .clump_size_m = 10, .scale = {0.65f, 1.2f},
        .tallest_m = 2,
        .on_role = {[ROLE_GRASS] = 1, [ROLE_MOSS] = 1, [ROLE_DIRT] = 0.5f, [ROLE_SAND] = 0.6f}},
};
// clang-format on

typedef struct settling {
    job *job;
    const species_desc *desc;
    const recipe_species *given;
    plant_species *made;
} settling;

static bool fail_name(const settling *work, const char *what, const char *name, const char *const *known) {
    return job_fail(work->job, KNOLL_ERROR_INPUT, "%s:%d: no %s is named '%s'; the nearest is '%s'",
                    work->desc->recipe->file.text, work->given->line, what, name, text_nearest(name, known));
}

// Those of this name or, without one, of the species' kind. Returns whether there were any.
static bool add_models(const settling *work, const char *pattern) {
    const model_set *set = work->desc->models;
    bool found = false;
    for (int i = 0; i < set->model_count; i++) {
        if (pattern ? plant_name_matches(pattern, set->models[i].name)
                    : (int)set->models[i].kind == work->given->kind) {
            found = true;
            if (work->made->model_count == MAX_SPECIES_MODELS) {
                return job_fail(work->job, KNOLL_ERROR_INPUT,
                                "%s:%d: a species has at most %d models; split it",
                                work->desc->recipe->file.text, work->given->line, MAX_SPECIES_MODELS);
            }
            work->made->models[work->made->model_count++] = (uint8_t)i;
        }
    }
    return found;
}

static bool find_models(const settling *work) {
    const model_set *set = work->desc->models;
    const char *names[MAX_PLANT_MODELS + 1] = {0};
    for (int i = 0; i < set->model_count; i++) {
        names[i] = set->models[i].name;
    }
    for (int i = 0; i < work->given->model_count; i++) {
        if (!add_models(work, work->given->models[i]) && !work->desc->models_were_swapped) {
            return fail_name(work, "model", work->given->models[i], names);
        }
    }
    if (work->made->model_count == 0 && !add_models(work, NULL)) {
        job_note(work->job, KNOLL_NOTE_WARNING, "%s:%d: no model suits the species '%s'",
                 work->desc->recipe->file.text, work->given->line, work->given->name);
    }
    return job_ok(work->job);
}

// A layer's own name counts before its role's.
static bool find_grounds(const settling *work, const species_defaults *defaults) {
    const recipe *recipe = work->desc->recipe;
    const char *names[MAX_LAYERS + ROLE_COUNT + 1] = {0};
    int layer_count = recipe->rules.layer_count;
    memcpy((void *)(names + layer_count), (const void *)role_names, ROLE_COUNT * sizeof *names);
    for (int layer = 0; layer < layer_count; layer++) {
        material_role role = work->desc->roles[layer];
        names[layer] = recipe->layers[layer].name;
        float *share = &work->made->on_layer[layer];
        *share = work->given->ground_count == NOT_GIVEN ? defaults->on_role[role] : 0.0f;
        for (int pass = 0; pass < 2; pass++) {
            for (int i = 0; i < work->given->ground_count; i++) {
                const recipe_ground *ground = &work->given->grows_on[i];
                *share = strcasecmp(ground->name, pass == 0 ? role_names[role] : names[layer]) == 0
                             ? ground->share
                             : *share;
            }
        }
    }
    for (int i = 0; i < work->given->ground_count; i++) {
        if (text_find(work->given->grows_on[i].name, names) < 0) {
            return fail_name(work, "layer or role", work->given->grows_on[i].name, names);
        }
    }
    return true;
}

static void find_scale(const settling *work, const species_defaults *defaults) {
    float total_m = 0.0f;
    for (int i = 0; i < work->made->model_count; i++) {
        total_m += mesh_bounds_of(&work->desc->models->models[work->made->models[i]].mesh).high_m[Y];
    }
    float fit = fminf(defaults->tallest_m * (float)work->made->model_count / fmaxf(total_m, 1e-3f), 1.0f);
    for (int end = 0; end < 2; end++) {
        work->made->scale[end] =
            work->given->scale[0] == NOT_GIVEN ? defaults->scale[end] * fit : (float)work->given->scale[end];
    }
}

static float given_or(float given, float usual) {
    return given == NOT_GIVEN ? usual : given;
}

static bool settle_one(const settling *work) {
    const recipe_species *given = work->given;
    plant_species *made = work->made;
    made->kind =
        given->kind == NOT_GIVEN ? (int)work->desc->models->models[made->models[0]].kind : given->kind;
    if (made->kind == PLANT_PROP) {
        return job_fail(work->job, KNOLL_ERROR_INPUT,
                        "%s:%d: props are not scattered; give the species another kind, such as rock",
                        work->desc->recipe->file.text, given->line);
    }
    const species_defaults *defaults = &defaults_of_kind[made->kind];
    memcpy(made->name, given->name, sizeof made->name);
    made->seed = XXH32(given->name, strlen(given->name), (uint32_t)given->seed);
    made->spacing_m = given_or(given->spacing_m, defaults->spacing_m);
    made->clumping = given_or(given->clumping, defaults->clumping);
    made->clump_size_m = given_or(given->clump_size_m, defaults->clump_size_m);
    made->lean = given_or(given->lean, defaults->lean);
    find_scale(work, defaults);
    return find_grounds(work, defaults);
}

bool species_settle(job *job, const species_desc *desc, plant_header *header) {
    const recipe_plants *plants = &desc->recipe->plants;
    plant_header_begin(header);
    rule_set *rules = &header->rules;
    for (int index = 0; index < plants->rules.layer_count; index++) {
        settling work = {job, desc, &plants->species[index], &header->species[rules->layer_count]};
        if (!find_models(&work) || (work.made->model_count > 0 && !settle_one(&work))) {
            return false;
        }
        if (work.made->model_count == 0) {
            continue;
        }
        for (int i = 0; i < plants->rules.rule_count; i++) {
            if (plants->rules.rules[i].layer == index) {
                rules->rules[rules->rule_count] = plants->rules.rules[i];
                rules->rules[rules->rule_count++].layer = rules->layer_count;
            }
        }
        rules->layer_count++;
    }
    return true;
}
