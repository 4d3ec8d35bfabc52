#include "bake/layer_materials.h"

#include "base/memory.h"
#include "base/text.h"

#include <strings.h>

// A set answers to its plain name, and to the name of its folder or file.
static const material_source *set_named(const material_list *found, const char *name) {
    for (int i = 0; i < found->count; i++) {
        const material_source *set = &found->at[i];
        if (strcasecmp(set->name, name) == 0 || strcasecmp(path_base_name(set->reference.text), name) == 0) {
            return set;
        }
    }
    return NULL;
}

static bool fail_unknown(job *job, const recipe *recipe, const recipe_layer *layer,
                         const material_list *found) {
    SCOPED const char **names = ALLOC(job, const char *, found->count + 1);
    if (!names) {
        return false;
    }
    for (int i = 0; i < found->count; i++) {
        names[i] = found->at[i].name;
    }
    path way_out = found->count
                       ? path_format("did you mean '%s'?", text_nearest(layer->material, names))
                       : path_format("give a path, builtin:NAME, or a folder of sets as 'materials'");
    return job_fail(job, KNOLL_ERROR_INPUT, "%s:%d: no material '%s'; %s", recipe->file.text, layer->line,
                    layer->material, way_out.text);
}

static bool choose_named(job *job, const recipe *recipe, const recipe_layer *layer,
                         const material_list *found, material_source *material) {
    if (!material_reference_is_path(layer->material)) {
        return material_find(job, layer->material, material);
    }
    const material_source *set = set_named(found, layer->material);
    if (set) {
        *material = *set;
        return true;
    }
    path file = path_join_written(path_folder(recipe->file.text).text, layer->material);
    return path_exists(file.text) ? material_find(job, file.text, material)
                                  : fail_unknown(job, recipe, layer, found);
}

// With no material named: the set of the layer's name, else the first of its role, else a built-in one.
static bool choose_unnamed(job *job, const recipe *recipe, const recipe_layer *layer,
                           const material_list *found, material_source *material) {
    const material_source *set = set_named(found, layer->name);
    int role = layer->has_role ? (int)layer->role : text_find(layer->name, role_names);
    for (int i = 0; !set && i < found->count; i++) {
        set = (int)found->at[i].role == role ? &found->at[i] : NULL;
    }
    if (!set && role < 0) {
        text_line roles = text_list(role_names);
        return job_fail(job, KNOLL_ERROR_INPUT, "%s:%d: the layer '%s' needs a material, or a role: %s",
                        recipe->file.text, layer->line, layer->name, roles.text);
    }
    *material = set ? *set : material_builtin((material_role)role);
    return true;
}

bool layer_materials_choose(job *job, const recipe *recipe, const material_list *found,
                            material_source *materials) {
    for (int i = 0; i < recipe->rules.layer_count; i++) {
        const recipe_layer *layer = &recipe->layers[i];
        material_source *material = &materials[i];
        if (!(layer->material[0] ? choose_named : choose_unnamed)(job, recipe, layer, found, material)) {
            return false;
        }
        if (layer->has_role) {
            material->role = layer->role;
        }
        if (layer->size_m > 0.0f) {
            material->relief_m *= layer->size_m / material->size_m;
            material->size_m = layer->size_m;
        }
        if (layer->relief_m >= 0.0f) {
            material->relief_m = layer->relief_m;
        }
    }
    return true;
}
