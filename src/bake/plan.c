#include "bake/plan.h"

#include "bake/default_layers.h"
#include "bake/default_species.h"
#include "bake/layer_materials.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "plants/catalogue.h"
#include "plants/species.h"

#include <math.h>
#include <string.h>

static knoll_mask_settings merge_masks(knoll_mask_settings base, const knoll_mask_settings *over) {
    base.curvature_radius_m = over->curvature_radius_m ?: base.curvature_radius_m;
    base.cavity_radius_m = over->cavity_radius_m ?: base.cavity_radius_m;
    base.occlusion_radius_m = over->occlusion_radius_m ?: base.occlusion_radius_m;
    base.gully_area_m2 = over->gully_area_m2 ?: base.gully_area_m2;
    base.flow = over->flow ?: base.flow;
    base.voids = over->voids ?: base.voids;
    base.sea_level_m = over->has_sea ? over->sea_level_m : base.sea_level_m;
    base.has_sea |= over->has_sea;
    return base;
}

static bool read_recipe(job *job, const plan_desc *desc, recipe *recipe) {
    if (!desc->input) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "give a heightmap or a recipe");
    }
    if (desc->resolution &&
        (desc->resolution < RECIPE_MIN_RESOLUTION || desc->resolution > RECIPE_MAX_RESOLUTION)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "the resolution runs from %d to %d, not %d",
                        RECIPE_MIN_RESOLUTION, RECIPE_MAX_RESOLUTION, desc->resolution);
    }
    recipe_set_defaults(recipe);
    if (!recipe_is_named(desc->input)) {
        recipe->heightmap = path_format("%s", desc->input);
    } else if (!recipe_read(job, desc->input, recipe)) {
        return false;
    }
    recipe->reading = heightmap_desc_merge(recipe->reading, &desc->reading);
    recipe->masks = merge_masks(recipe->masks, &desc->masks);
    recipe->resolution = desc->resolution ?: recipe->resolution;
    recipe->texture_size = recipe->texture_size ?: MATERIAL_DEFAULT_SIZE;
    if (desc->plants) {
        recipe_plants_choose(&recipe->plants, desc->plants);
    }
    if (desc->materials) {
        recipe->materials = path_format("%s", desc->materials);
    } else if (recipe->materials.text[0] && material_reference_is_path(recipe->materials.text)) {
        recipe->materials = path_join_written(path_folder(desc->input).text, recipe->materials.text);
    }
    return true;
}

static bool fit_layers(job *job, const thresholds *fit, const material_list *found, plan *plan) {
    printer out = {job};
    bool printed = default_layers_print(&out, fit, found);
    plan->fitted_layers = out.text;
    plan->recipe.rules.shares = false;
    return printed && recipe_parse(job, "the fitted layers", out.text, &plan->recipe);
}

static bool fit_species(job *job, const thresholds *fit, plan *plan) {
    printer out = {job};
    print(&out, "plants:\n");
    bool printed = default_species_print(&out, fit, &plan->models);
    plan->fitted_species = out.text;
    return printed && recipe_parse(job, "the fitted species", out.text, &plan->recipe);
}

static bool fit_rules(job *job, const material_list *found, plan *plan) {
    recipe *recipe = &plan->recipe;
    bool needs_layers = recipe->rules.layer_count == 0;
    bool needs_species = !recipe->plants.none && !recipe->plants.has_species;
    thresholds fit;
    if ((needs_layers || needs_species) && !thresholds_fit(job, &plan->site, &fit)) {
        return false;
    }
    return (!needs_layers || (fit_layers(job, &fit, found, plan) &&
                              layer_materials_choose(job, recipe, found, plan->materials))) &&
           (!needs_species || fit_species(job, &fit, plan));
}

static bool settle_species(job *job, const plan_desc *desc, plan *plan) {
    species_desc species = {&plan->recipe, &plan->models, .models_were_swapped = desc->plants != NULL};
    for (int layer = 0; layer < plan->recipe.rules.layer_count; layer++) {
        species.roles[layer] = plan->materials[layer].role;
    }
    return plan->recipe.plants.none || species_settle(job, &species, &plan->scatter);
}

static bool read_image(job *job, plan *plan, int index, const path *file, mask_channel channel) {
    digest key = inputs_add(job, &plan->inputs, file->text);
    digest_add_text(&key, file->text);
    DIGEST_ADD(&key, channel);
    if (digest_equal(key, plan->image_keys[index])) {
        return true;
    }
    plane_free(&plan->images[index]);
    bool is_read = mask_image_read(job, file->text, channel, &plan->images[index]);
    plan->image_keys[index] = is_read ? key : (digest){0};
    return is_read;
}

static bool read_images(job *job, plan *plan) {
    const recipe *recipe = &plan->recipe;
    for (int i = 0; job_ok(job) && i < recipe->images.count; i++) {
        read_image(job, plan, i, &recipe->images.at[i].file, recipe->images.at[i].channel);
    }
    for (int i = 0; job_ok(job) && recipe->colour_map.strength > 0 && i < 3; i++) {
        read_image(job, plan, PLAN_COLOUR_RED + i, &recipe->colour_map.file, (mask_channel)(MASK_RED + i));
    }
    return job_ok(job);
}

// Padding in these structs could at worst make the site be read once more.
static digest find_site_key(job *job, plan *plan) {
    const recipe *recipe = &plan->recipe;
    digest key = inputs_add(job, &plan->inputs, recipe->heightmap.text);
    digest_add_text(&key, recipe->heightmap.text);
    DIGEST_ADD(&key, recipe->reading);
    DIGEST_ADD(&key, recipe->height_scale);
    DIGEST_ADD(&key, recipe->height_offset_m);
    DIGEST_ADD(&key, recipe->window.centre_m);
    DIGEST_ADD(&key, recipe->window.size_m);
    DIGEST_ADD(&key, recipe->masks);
    DIGEST_ADD(&key, recipe->resolution);
    return key;
}

static bool settle_site(job *job, const plan_desc *desc, plan *plan) {
    digest key = find_site_key(job, plan);
    plan->kept_site = digest_equal(key, plan->site_key);
    if (plan->kept_site) {
        return true;
    }
    site_free(&plan->site);
    plan->site = (site){0};
    bool is_made = site_read(job, &plan->recipe, &plan->site) &&
                   (!desc->check_size || desc->check_size(desc->context, plan)) &&
                   site_survey(job, &plan->recipe, &plan->site);
    plan->site_key = is_made ? key : (digest){0};
    return is_made;
}

// A layer's material may be a path that does not exist yet.
static bool find_materials(job *job, plan *plan, material_list *found) {
    const recipe *recipe = &plan->recipe;
    if (recipe->materials.text[0] && material_reference_is_path(recipe->materials.text)) {
        inputs_add(job, &plan->inputs, recipe->materials.text);
    }
    for (const recipe_layer *layer = recipe->layers; layer < recipe->layers + recipe->rules.layer_count;
         layer++) {
        if (layer->material[0] && material_reference_is_path(layer->material)) {
            inputs_add(job, &plan->inputs,
                       path_join_written(path_folder(recipe->file.text).text, layer->material).text);
        }
    }
    return (!recipe->materials.text[0] || materials_find(job, recipe->materials.text, found)) &&
           layer_materials_choose(job, recipe, found, plan->materials);
}

// The leader looks first, so that a set is downloaded once into a cache that the ranks share.
static bool find_materials_in_turn(job *job, plan *plan, material_list *found) {
    return ranks_own(job) == 0 ? find_materials(job, plan, found) && ranks_meet(job)
                               : ranks_meet(job) && find_materials(job, plan, found);
}

static bool read_models(job *job, plan *plan) {
    const recipe *recipe = &plan->recipe;
    if (recipe->plants.folder.text[0]) {
        inputs_add(job, &plan->inputs, recipe->plants.folder.text);
    }
    return recipe->plants.none || catalogue_read(job, recipe->file.text, &recipe->plants, &plan->models);
}

// A set that was named by one of its pictures has others beside it.
static void list_material_files(job *job, plan *plan) {
    for (int i = 0; i < plan->recipe.rules.layer_count; i++) {
        const material_source *material = &plan->materials[i];
        for (int map = 0; !material->builtin && path_is_folder(material->container.text) && map < MAP_COUNT;
             map++) {
            if (material->maps[map].name[0]) {
                inputs_add(job, &plan->inputs,
                           path_format("%s/%s", material->container.text, material->maps[map].name).text);
            }
        }
    }
}

static void forget_guesses(plan *plan) {
    model_set_free(&plan->models);
    memory_free(plan->fitted_species.data);
    memory_free(plan->fitted_layers.data);
    plan->fitted_species = plan->fitted_layers = (bytes){0};
    memset(&plan->models, 0, sizeof plan->models);
    memset(&plan->scatter, 0, sizeof plan->scatter);
}

static void note_layers(job *job, const plan *plan) {
    for (int i = 0; i < plan->recipe.rules.layer_count; i++) {
        const recipe_layer *layer = &plan->recipe.layers[i];
        const material_source *material = &plan->materials[i];
        bool is_guess = plan->fitted_layers.data || !layer->has_role || layer->size_m == 0.0f;
        job_note(job, KNOLL_NOTE_INFO, "layer %-10s %s: %s, %g m a repeat%s%s%s", layer->name,
                 material->builtin ? material->reference.text : material->name, role_names[material->role],
                 material->size_m, is_guess ? " (" : "", is_guess ? material->why : "", is_guess ? ")" : "");
    }
}

// Whatever is quick to find wrong is looked at before the terrain is read.
bool plan_settle(job *job, const plan_desc *desc, plan *plan) {
    forget_guesses(plan);
    plan->inputs.count = 0;
    if (desc->input) {
        inputs_add(job, &plan->inputs, desc->input);
    }
    ON_EXIT(material_list_free) material_list found = {0};
    if (!read_recipe(job, desc, &plan->recipe) || !find_materials_in_turn(job, plan, &found) ||
        !read_images(job, plan) || !read_models(job, plan) || !settle_site(job, desc, plan) ||
        !fit_rules(job, &found, plan) || !settle_species(job, desc, plan)) {
        return false;
    }
    list_material_files(job, plan);
    note_layers(job, plan);
    return true;
}

plan *plan_make(job *job, const plan_desc *desc) {
    plan *made = ALLOC(job, plan, 1);
    if (made && !plan_settle(job, desc, made)) {
        plan_free(&made);
    }
    return made;
}

void plan_free(plan **plan) {
    if (!*plan) {
        return;
    }
    for (int i = 0; i < PLAN_IMAGES; i++) {
        plane_free(&(*plan)->images[i]);
    }
    site_free(&(*plan)->site);
    forget_guesses(*plan);
    memory_free((*plan)->inputs.at);
    memory_free(*plan);
    *plan = NULL;
}

// Mask images cover the whole heightmap, of which the world may be a window.
bool plan_sample_image(job *job, const plan *plan, int image, const mask_grid *grid, rect area, float *values,
                       size_t stride) {
    const site *site = &plan->site;
    const heightfield *whole = &site->source.field;
    double texels_per_cell_x = whole->cell_x_m / grid->spacing_x_m;
    double texels_per_cell_z = whole->cell_z_m / grid->spacing_z_m;
    int width = (int)fmin(round((whole->metres.width - 1) * texels_per_cell_x), INT32_MAX / 2);
    int height = (int)fmin(round((whole->metres.height - 1) * texels_per_cell_z), INT32_MAX / 2);
    area.x += (int)round(site->window.x * (double)width / (whole->metres.width - 1));
    area.y += (int)round(site->window.y * (double)height / (whole->metres.height - 1));
    return mask_image_sample(job, &plan->images[image], width, height, area, values, stride);
}
