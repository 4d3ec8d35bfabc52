#include "base/memory.h"
#include "formats/model.h"

#include <stdio.h>
#include <string.h>

model *model_set_add(job *job, model_set *set, const char *name) {
    if (set->model_count == MAX_PLANT_MODELS) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: a world has at most %d plant models; leave some out", name,
                 MAX_PLANT_MODELS);
        return NULL;
    }
    if (!RESERVE(job, set->models, (size_t)set->model_count + 1)) {
        return NULL;
    }
    model *added = &set->models[set->model_count++];
    if (snprintf(added->name, sizeof added->name, "%s", name) >= PLANT_NAME_SIZE) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: a model's name has at most %d bytes; rename it", name,
                 PLANT_NAME_SIZE - 1);
        return NULL;
    }
    digest_add_text(&set->key, name);
    return added;
}

bool model_set_has(const model_set *set, const char *name) {
    for (int i = 0; i < set->model_count; i++) {
        if (strcmp(set->models[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool pictures_equal(const model_picture *a, const model_picture *b) {
    return a->paint == b->paint && a->file.size == b->file.size &&
           (a->file.size == 0 || memcmp(a->file.data, b->file.data, a->file.size) == 0);
}

int model_set_add_picture(job *job, model_set *set, const model_picture *picture) {
    int index = 0;
    while (index < set->picture_count && !pictures_equal(&set->pictures[index], picture)) {
        index++;
    }
    DIGEST_ADD(&set->key, index);
    if (index < set->picture_count || !RESERVE(job, set->pictures, (size_t)index + 1)) {
        memory_free(picture->file.data);
        return job_ok(job) ? index : NO_PICTURE;
    }
    digest_add(&set->key, picture->file.data, picture->file.size);
    set->pictures[set->picture_count] = *picture;
    return set->picture_count++;
}

void model_set_free(model_set *set) {
    for (int i = 0; i < set->model_count; i++) {
        mesh_free(&set->models[i].mesh);
    }
    for (int i = 0; i < set->picture_count; i++) {
        memory_free(set->pictures[i].file.data);
    }
    memory_free(set->models);
    memory_free(set->pictures);
    *set = (model_set){0};
}
