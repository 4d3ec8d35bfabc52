#include "plants/catalogue.h"

#include "base/memory.h"
#include "builtin/plants.h"
#include "plants/looks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DEPTH = 3, MAX_FILES = 4 * MAX_PLANT_MODELS };

// No tree is as tall, so such a model was made in centimetres.
#define TALLEST_M 150.0f

#define CONIFER_WORDS "pine spruce fir cedar larch cypress conifer redwood"

// In order of precedence: a tree stump is a prop, and a flowering bush is a bush.
static const struct {
    plant_kind kind;
    const char *words;
} kind_words[] = {
    {PLANT_PROP, "stump log path fence wall"},
    {PLANT_BUSH, "bush shrub hedge"},
    {PLANT_TREE, "tree oak birch beech maple willow aspen poplar palm " CONIFER_WORDS},
    {PLANT_ROCK, "rock stone boulder pebble"},
    {PLANT_REED, "reed cattail bulrush sedge"},
    {PLANT_GRASS, "grass"},
    {PLANT_FLOWER, "flower plant fern clover weed herb mushroom petal daisy poppy"},
};

// Words start at capitals too, and may be plurals: "CommonTree_3" has "tree", and "Street" does not.
static bool has_word(const char *name, const char *word, size_t length) {
    for (const char *at = name; *at; at++) {
        bool starts =
            at == name || !isalpha((uint8_t)at[-1]) || (isupper((uint8_t)at[0]) && islower((uint8_t)at[-1]));
        if (starts && strncasecmp(at, word, length) == 0) {
            const char *end = at + length;
            end += end[0] == 's' ? 1 : end[0] == 'e' && end[1] == 's' ? 2 : 0;
            if (!islower((uint8_t)*end)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_any_word(const char *name, const char *words) {
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (has_word(name, word, length)) {
            return true;
        }
        word += length;
    }
    return false;
}

bool model_is_conifer(const model *model) {
    return has_any_word(model->name, CONIFER_WORDS);
}

static bool materials_have(const model *model, const char *words) {
    for (int i = 0; i < model->material_count; i++) {
        if (has_any_word(model->materials[i].name, words)) {
            return true;
        }
    }
    return false;
}

static plant_kind guess_kind(const model *model, float height_m) {
    for (int i = 0; i < COUNT_OF(kind_words); i++) {
        if (has_any_word(model->name, kind_words[i].words)) {
            return kind_words[i].kind;
        }
    }
    if (materials_have(model, "leaf leaves foliage needle branch")) {
        return height_m > 3.0f ? PLANT_TREE : PLANT_BUSH;
    }
    return materials_have(model, "grass")    ? PLANT_GRASS
           : materials_have(model, "flower") ? PLANT_FLOWER
                                             : PLANT_PROP;
}

static void move_and_scale(mesh *mesh, float3 origin_m, float scale) {
    for (int i = 0; i < mesh->vertex_count; i++) {
        mesh->vertices[i].position_m = (mesh->vertices[i].position_m - origin_m) * scale;
    }
}

// One that was exported from its place in a scene, or by its middle, is put on its foot.
static void stand_on_origin(mesh *mesh) {
    mesh_bounds box = mesh_bounds_of(mesh);
    bool is_aside =
        box.low_m[X] > 0.0f || box.high_m[X] < 0.0f || box.low_m[Z] > 0.0f || box.high_m[Z] < 0.0f;
    bool is_off_ground = box.low_m[Y] > 0.0f || -box.low_m[Y] > 0.4f * (box.high_m[Y] - box.low_m[Y]);
    float3 origin_m = is_aside ? box.centre_m : (float3){};
    origin_m[Y] = is_off_ground ? box.low_m[Y] : 0.0f;
    move_and_scale(mesh, origin_m, 1.0f);
}

static bool settle_model(job *job, const recipe_plants *recipe, bool is_builtin, model *model) {
    stand_on_origin(&model->mesh);
    float height_m = mesh_bounds_of(&model->mesh).high_m[Y];
    recipe_model given = {.kind = NOT_GIVEN, .height_m = NOT_GIVEN};
    for (const recipe_model *entry = recipe->models; entry < recipe->models + recipe->model_count; entry++) {
        if (plant_name_matches(entry->name, model->name)) {
            given.kind = entry->kind == NOT_GIVEN ? given.kind : entry->kind;
            given.height_m = entry->height_m == NOT_GIVEN ? given.height_m : entry->height_m;
        }
    }
    if (given.height_m == NOT_GIVEN && height_m > TALLEST_M) {
        given.height_m = height_m / 100.0f;
        job_note(job, KNOLL_NOTE_WARNING,
                 "%s: would be %.0f m tall, so it is read as centimetres; give its height_m in the recipe",
                 model->name, height_m);
    }
    if (given.height_m != NOT_GIVEN && height_m > 0.0f) {
        move_and_scale(&model->mesh, (float3){}, given.height_m / height_m);
        height_m = given.height_m;
    }
    if (given.kind != NOT_GIVEN) {
        model->kind = (plant_kind)given.kind;
    } else if (!is_builtin) {
        model->kind = guess_kind(model, height_m);
        job_note(job, KNOLL_NOTE_INFO, "plant %s: %s, %.2g m, %d triangles%s", model->name,
                 plant_kind_names[model->kind], height_m, model->mesh.index_count / 3,
                 model->kind == PLANT_PROP ? " (not scattered; the recipe can give it a kind)" : "");
    }
    float radius_m = mesh_bounds_of(&model->mesh).radius_m;
    return (radius_m > 1e-5f && radius_m < 1e4f) ||
           job_fail(job, KNOLL_ERROR_INPUT, "%s: is %g m across; give its height_m in the recipe",
                    model->name, 2.0 * radius_m);
}

typedef struct file_list {
    path *at;
    int count;
} file_list;

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static bool list_models(job *job, const char *name, int depth, file_list *files) {
    if (!path_is_folder(name)) {
        if (model_format_rank(name) == 0) {
            return true;
        }
        if (files->count == MAX_FILES) {
            return job_fail(job, KNOLL_ERROR_INPUT, "%s: a world has at most %d plant models; leave some out",
                            name, MAX_PLANT_MODELS);
        }
        files->at[files->count++] = path_format("%s", name);
        return true;
    }
    if (depth > MAX_DEPTH) {
        return true;
    }
    ON_EXIT(folder_entries_free) folder_entries entries = folder_entries_of(name);
    for (int i = 0; i < entries.count && job_ok(job); i++) {
        if (entries.at[i]->d_name[0] != '.') {
            list_models(job, path_format("%s/%s", name, entries.at[i]->d_name).text, depth + 1, files);
        }
    }
    return entries.count >= 0 ? job_ok(job) : file_fail(job, KNOLL_ERROR_INPUT, name);
}

static int compare_stems(const path *a, const path *b) {
    path stems[2] = {model_name_of(a->text), model_name_of(b->text)};
    return strcmp(stems[0].text, stems[1].text);
}

// By name, and of one name the best format first.
static int compare_files(const void *one, const void *other) {
    const path *a = one;
    const path *b = other;
    return compare_stems(a, b) ?: (model_format_rank(b->text) - model_format_rank(a->text)) ?: strcmp(a->text, b->text);
}

static bool read_folder(job *job, const char *folder, model_set *set) {
    if (!path_exists(folder)) {
        return file_fail(job, KNOLL_ERROR_INPUT, folder);
    }
    SCOPED path *names = ALLOC(job, path, MAX_FILES);
    file_list files = {names};
    if (!names || !list_models(job, folder, 0, &files) ||
        !job_stage(job, "read plants", (uint64_t)files.count)) {
        return false;
    }
    qsort(names, (size_t)files.count, sizeof *names, compare_files);
    for (int i = 0, chosen = 0; i < files.count && job_advance(job, 1); i++) {
        if (i > 0 && compare_stems(&names[i], &names[chosen]) == 0) {
            job_note(job, KNOLL_NOTE_INFO, "%s: is left out for %s, of the same name", names[i].text,
                     names[chosen].text);
        } else {
            chosen = i;
            model_read(job, names[i].text, set);
        }
    }
    return files.count > 0 ? job_ok(job)
                           : job_fail(job, KNOLL_ERROR_INPUT, "%s: holds no glTF, GLB or FBX model", folder);
}

static bool any_matches(const model_set *set, const char *pattern, bool of_material) {
    for (const model *model = set->models; model < set->models + set->model_count; model++) {
        for (int i = 0; i < model->material_count; i++) {
            if (plant_name_matches(pattern, of_material ? model->materials[i].name : model->name)) {
                return true;
            }
        }
    }
    return false;
}

static void note_idle_entries(job *job, const char *file, const recipe_plants *recipe, const model_set *set) {
    for (const recipe_model *entry = recipe->models; entry < recipe->models + recipe->model_count; entry++) {
        if (!any_matches(set, entry->name, false)) {
            job_note(job, KNOLL_NOTE_WARNING, "%s:%d: no model is named '%s'", file, entry->line,
                     entry->name);
        }
    }
    for (const recipe_plant_material *entry = recipe->materials;
         entry < recipe->materials + recipe->material_count; entry++) {
        if (!any_matches(set, entry->name, true)) {
            job_note(job, KNOLL_NOTE_WARNING, "%s:%d: no model has a material named '%s'", file, entry->line,
                     entry->name);
        }
    }
}

bool catalogue_read(job *job, const char *recipe_file, const recipe_plants *recipe, model_set *set) {
    bool has_folder = recipe->folder.text[0] != '\0';
    if (has_folder && !read_folder(job, recipe->folder.text, set)) {
        return false;
    }
    int read_count = set->model_count;
    if ((!has_folder || recipe->with_builtin) && !builtin_plants_add(job, set)) {
        return false;
    }
    for (int i = 0; job_ok(job) && i < set->model_count; i++) {
        settle_model(job, recipe, i >= read_count, &set->models[i]);
    }
    note_idle_entries(job, recipe_file, recipe, set);
    return job_ok(job);
}
