#include "formats/recipe_plants.h"

#include "base/text.h"

static const char *const words[] = {"none", "builtin", NULL};

void recipe_plants_choose(recipe_plants *plants, const char *text) {
    int word = text_find(text, words);
    plants->none = word == 0;
    plants->folder = path_format("%s", word < 0 ? text : "");
}

static bool has_room(yaml_file *file, const yaml_field *field, const yaml_node_t *node, int count, int most) {
    return count < most || yaml_fail(file, node, "%s takes at most %d", field->key, most);
}

static bool has_name(yaml_file *file, const yaml_field *field, const yaml_node_t *node, const char *name) {
    return name[0] || yaml_fail(file, node, "each of %s needs a name", field->key);
}

static bool read_model(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_plants *plants = field->target;
    if (!has_room(file, field, node, plants->model_count, MAX_PLANT_OVERRIDES)) {
        return false;
    }
    recipe_model *model = &plants->models[plants->model_count++];
    *model = (recipe_model){.line = yaml_line(node), .kind = NOT_GIVEN, .height_m = NOT_GIVEN};
    const yaml_field fields[] = {
        {"name", yaml_text, model->name, .count = sizeof model->name},
        {"kind", yaml_choice, &model->kind, .choices = plant_kind_names},
        {"height_m", yaml_float, &model->height_m, 0.01, 500.0},
    };
    return YAML_FIELDS(file, node, "a model", fields) && has_name(file, field, node, model->name);
}

static bool read_material(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_plants *plants = field->target;
    if (!has_room(file, field, node, plants->material_count, MAX_PLANT_OVERRIDES)) {
        return false;
    }
    recipe_plant_material *material = &plants->materials[plants->material_count++];
    material->line = yaml_line(node);
    material->wind = NOT_GIVEN;
    material->tint[0] = material->top[0] = material->bottom[0] = material->subsurface[0] = NOT_GIVEN;
    material->gradient = material->subsurface_strength = NOT_GIVEN;
    material->wind_strength = NOT_GIVEN;
    const yaml_field fields[] = {
        {"name", yaml_text, material->name, .count = sizeof material->name},
        {"wind", yaml_choice, &material->wind, .choices = wind_kind_names},
        {"wind_strength", yaml_float, &material->wind_strength, 0.0, 10.0},
        {"tint", yaml_colour, material->tint},
        {"top", yaml_colour, material->top},
        {"bottom", yaml_colour, material->bottom},
        {"gradient", yaml_float, &material->gradient, 0.0, 1.0},
        {"subsurface", yaml_colour, material->subsurface},
        {"subsurface_strength", yaml_float, &material->subsurface_strength, 0.0, 1.0},
    };
    return YAML_FIELDS(file, node, "a material", fields) && has_name(file, field, node, material->name);
}

static bool read_species_model(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_species *species = field->target;
    if (!has_room(file, field, node, species->model_count, MAX_SPECIES_MODELS)) {
        return false;
    }
    char *name = species->models[species->model_count++];
    return yaml_text(file, &(yaml_field){field->key, NULL, name, .count = PLANT_NAME_SIZE}, node);
}

static bool read_species_models(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    return yaml_each(file, field, node, read_species_model);
}

static bool read_ground(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_species *species = field->target;
    if (!has_room(file, field, node, species->ground_count, COUNT_OF(species->grows_on))) {
        return false;
    }
    recipe_ground *ground = &species->grows_on[species->ground_count++];
    ground->share = 1.0f;
    return yaml_text(file, &(yaml_field){field->key, NULL, ground->name, .count = sizeof ground->name}, node);
}

// A list of names, or a mapping from names to shares.
static bool read_grounds(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_species *species = field->target;
    species->ground_count = 0;
    if (node->type != YAML_MAPPING_NODE) {
        return yaml_each(file, field, node, read_ground);
    }
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        if (!read_ground(file, field, yaml_document_get_node(&file->document, pair->key))) {
            return false;
        }
        recipe_ground *ground = &species->grows_on[species->ground_count - 1];
        if (!yaml_float(file, &(yaml_field){ground->name, NULL, &ground->share, 0.0, 1.0},
                        yaml_document_get_node(&file->document, pair->value))) {
            return false;
        }
    }
    return true;
}

static bool read_one_species(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const plants_target *target = field->target;
    rule_set *rules = &target->plants->rules;
    if (!has_room(file, field, node, rules->layer_count, MAX_SPECIES)) {
        return false;
    }
    int index = rules->layer_count++;
    recipe_species *species = &target->plants->species[index];
    *species = (recipe_species){.line = yaml_line(node), .scale = {NOT_GIVEN}};
    species->kind = species->ground_count = NOT_GIVEN;
    species->spacing_m = species->clumping = species->clump_size_m = species->lean = NOT_GIVEN;
    rule_target where = {.rules = rules, .images = target->images, .layer = index, .name = species->name};
    const yaml_field fields[] = {
        {"name", yaml_text, species->name, .count = sizeof species->name},
        {"kind", yaml_choice, &species->kind, .choices = plant_kind_names},
        {"models", read_species_models, species},
        {"spacing_m", yaml_float, &species->spacing_m, 0.125, 1e4},
        {"scale", yaml_doubles, species->scale, 0.01, 100.0, 2},
        {"clumping", yaml_float, &species->clumping, 0.0, 1.0},
        {"clump_size_m", yaml_float, &species->clump_size_m, 1.0, 1e5},
        {"lean", yaml_float, &species->lean, 0.0, 1.0},
        {"seed", yaml_integer, &species->seed, 0.0, INT32_MAX},
        {"grows_on", read_grounds, species},
        {"where", recipe_read_rules, &where},
    };
    return YAML_FIELDS(file, node, "a species", fields) && has_name(file, field, node, species->name) &&
           (species->kind != NOT_GIVEN || species->model_count > 0 ||
            yaml_fail(file, node, "a species needs a kind, models or both"));
}

static bool read_species(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    ((const plants_target *)field->target)->plants->has_species = true;
    return yaml_each(file, field, node, read_one_species);
}

static bool read_models(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    return yaml_each(file, field, node, read_model);
}

static bool read_materials(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    return yaml_each(file, field, node, read_material);
}

static bool read_folder(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const char *text = yaml_scalar(file, field, node);
    if (text) {
        path joined = path_join_written(file->folder.text, text);
        recipe_plants_choose(field->target, text_find(text, words) < 0 ? joined.text : text);
    }
    return text != NULL;
}

bool recipe_read_plants(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_plants *plants = ((const plants_target *)field->target)->plants;
    if (node->type != YAML_MAPPING_NODE) {
        return read_folder(file, &(yaml_field){field->key, NULL, plants}, node);
    }
    const yaml_field fields[] = {
        {"folder", read_folder, plants},          {"builtin", yaml_boolean, &plants->with_builtin},
        {"models", read_models, plants},          {"materials", read_materials, plants},
        {"species", read_species, field->target},
    };
    return YAML_FIELDS(file, node, field->key, fields);
}
