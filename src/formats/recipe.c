#include "formats/recipe.h"

#include "base/memory.h"
#include "formats/heightmap.h"
#include "terrain/survey.h"

#include <math.h>
#include <string.h>
#include <strings.h>

bool recipe_is_named(const char *name) {
    return path_has_extension(name, ".yaml") || path_has_extension(name, ".yml");
}

void recipe_set_defaults(recipe *recipe) {
    memset(recipe, 0, sizeof *recipe);
    recipe->height_scale = 1.0;
    recipe->window.centre_m[0] = recipe->window.centre_m[1] = NAN;
    recipe->triplanar_sharpness = 4.0f;
    recipe->blend_depth = 0.2f;
}

static bool read_height_range(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const double *range_m = field->target;
    return yaml_doubles(file, field, node) &&
           (range_m[0] < range_m[1] || yaml_fail(file, node, "%s takes [lowest, highest]", field->key));
}

static bool read_raw_size(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    double sides[2];
    yaml_field numbers = {field->key, NULL, sides, HEIGHTMAP_MIN_SIDE, HEIGHTMAP_MAX_SIDE, 2};
    if (!yaml_doubles(file, &numbers, node)) {
        return false;
    }
    int *size = field->target;
    size[0] = (int)sides[0];
    size[1] = (int)sides[1];
    return (size[0] == sides[0] && size[1] == sides[1]) ||
           yaml_fail(file, node, "%s takes whole numbers", field->key);
}

static bool read_nodata_value(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    knoll_heightmap_desc *reading = field->target;
    reading->has_nodata = true;
    reading->nodata = NAN;
    const char *text = yaml_scalar(file, field, node);
    return text &&
           (strcasecmp(text, "none") == 0 ||
            yaml_double(file, &(yaml_field){field->key, NULL, &reading->nodata, -HUGE_VAL, HUGE_VAL}, node));
}

// A file name, or a mapping with `file` and how to read it.
static bool read_heightmap(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe *recipe = field->target;
    knoll_heightmap_desc *reading = &recipe->reading;
    const double highest_m = HEIGHTMAP_MAX_HEIGHT_M;
    if (node->type != YAML_MAPPING_NODE) {
        return yaml_path(file, &(yaml_field){field->key, NULL, &recipe->heightmap}, node);
    }
    const yaml_field fields[] = {
        {"file", yaml_path, &recipe->heightmap},
        {"cell_size_m", yaml_doubles, reading->cell_size_m, HEIGHTMAP_MIN_CELL_M, HEIGHTMAP_MAX_CELL_M, 2},
        {"height_range_m", read_height_range, reading->height_range_m, -highest_m, highest_m, 2},
        {"height_unit", yaml_choice, &reading->height_unit, .choices = height_unit_names},
        {"encoding", yaml_choice, &reading->encoding, .choices = encoding_names},
        {"size", read_raw_size, reading->size},
        {"sample_type", yaml_choice, &reading->sample_type, .choices = sample_type_names},
        {"byte_order", yaml_choice, &reading->byte_order, .choices = byte_order_names},
        {"south_first", yaml_boolean, &reading->south_first},
        {"nodata_value", read_nodata_value, reading},
        {"scale", yaml_double, &recipe->height_scale, 1e-6, 1e6},
        {"offset_m", yaml_double, &recipe->height_offset_m, -highest_m, highest_m},
    };
    return YAML_FIELDS(file, node, field->key, fields);
}

static bool read_window(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_window *window = field->target;
    window->line = yaml_line(node);
    const yaml_field fields[] = {
        {"size_m", yaml_doubles, window->size_m, HEIGHTMAP_MIN_CELL_M, 1e9, 2},
        {"centre_m", yaml_doubles, window->centre_m, 0.0, 1e9, 2},
    };
    return YAML_FIELDS(file, node, field->key, fields) &&
           (window->size_m[0] > 0.0 || yaml_fail(file, node, "%s needs size_m", field->key));
}

static bool read_sea_level(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    knoll_mask_settings *masks = field->target;
    masks->has_sea = true;
    yaml_field level = {field->key, NULL, &masks->sea_level_m, -MASK_MAX_SEA_LEVEL_M, MASK_MAX_SEA_LEVEL_M};
    return yaml_double(file, &level, node);
}

static bool read_masks(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    knoll_mask_settings *masks = field->target;
    const yaml_field fields[] = {
        {"curvature_radius_m", yaml_double, &masks->curvature_radius_m, 0.0, MASK_MAX_RADIUS_M},
        {"cavity_radius_m", yaml_double, &masks->cavity_radius_m, 0.0, MASK_MAX_RADIUS_M},
        {"occlusion_radius_m", yaml_double, &masks->occlusion_radius_m, 0.0, MASK_MAX_RADIUS_M},
        {"gully_area_m2", yaml_double, &masks->gully_area_m2, 0.0, MASK_MAX_AREA_M2},
        {"flow", yaml_choice, &masks->flow, .choices = flow_method_names},
    };
    return YAML_FIELDS(file, node, field->key, fields);
}

static bool read_colour_map(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_colour_map *map = field->target;
    map->strength = 1.0f;
    if (node->type != YAML_MAPPING_NODE) {
        return yaml_path(file, &(yaml_field){field->key, NULL, &map->file}, node);
    }
    const yaml_field fields[] = {{"file", yaml_path, &map->file},
                                 {"strength", yaml_float, &map->strength, 0.0, 1.0}};
    return YAML_FIELDS(file, node, field->key, fields) &&
           (map->file.text[0] || yaml_fail(file, node, "%s needs a file", field->key));
}

static bool read_power_of_two(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const int *value = field->target;
    return yaml_integer(file, field, node) &&
           ((*value & (*value - 1)) == 0 ||
            yaml_fail(file, node, "%s takes a power of two, such as 1024", field->key));
}

static bool read_surface(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe *recipe = field->target;
    const yaml_field fields[] = {
        {"texture_size", read_power_of_two, &recipe->texture_size, 16.0, 4096.0},
        {"triplanar_sharpness", yaml_float, &recipe->triplanar_sharpness, 1.0, 64.0},
        {"blend_depth", yaml_float, &recipe->blend_depth, 0.01, 1.0},
        {"page_texels_per_m", yaml_double, &recipe->page_texels_per_m, 0.0, 1024.0},
    };
    return YAML_FIELDS(file, node, field->key, fields);
}

static bool read_role(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe_layer *layer = field->target;
    layer->has_role = true;
    return yaml_choice(file, &(yaml_field){field->key, NULL, &layer->role, .choices = role_names}, node);
}

// Exports name files after layers, and edits remember paint by the layer's name.
static bool check_layer_name(yaml_file *file, yaml_node_t *node, const recipe *recipe, int index) {
    static const char unfit[] = "/\\:*?\"<>|";
    const char *name = recipe->layers[index].name;
    if (!name[0]) {
        return yaml_fail(file, node, "a layer needs a name");
    }
    if (strpbrk(name, unfit) || name[0] == '.') {
        return yaml_fail(file, node,
                         "files are named after layers, so '%s' cannot start with a dot or hold any of %s",
                         name, unfit);
    }
    for (int other = 0; other < index; other++) {
        if (strcasecmp(name, recipe->layers[other].name) == 0) {
            return yaml_fail(file, node, "the layer on line %d is also named '%s'; rename one",
                             recipe->layers[other].line, name);
        }
    }
    return true;
}

static bool read_layer(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    recipe *recipe = field->target;
    if (recipe->rules.layer_count == MAX_LAYERS) {
        return yaml_fail(file, node, "a recipe has at most %d layers", MAX_LAYERS);
    }
    int index = recipe->rules.layer_count++;
    recipe_layer *layer = &recipe->layers[index];
    *layer = (recipe_layer){.line = yaml_line(node), .relief_m = -1.0f, .tint = {1.0f, 1.0f, 1.0f}};
    rule_target where = {
        .rules = &recipe->rules, .images = &recipe->images, .layer = index, .name = layer->name};
    const yaml_field fields[] = {
        {"name", yaml_text, layer->name, .count = sizeof layer->name},
        {"material", yaml_text, layer->material, .count = sizeof layer->material},
        {"role", read_role, layer},
        {"size_m", yaml_float, &layer->size_m, 0.01, 1e5},
        {"relief_m", yaml_float, &layer->relief_m, 0.0, 100.0},
        {"tint", yaml_colour, layer->tint},
        {"where", recipe_read_rules, &where},
    };
    if (!YAML_FIELDS(file, node, "a layer", fields)) {
        return false;
    }
    if (index == 0 && where.rule_count > 0 && !recipe->rules.shares) {
        return yaml_fail(file, node,
                         "the first layer lies under all others, so 'where' cannot limit it; "
                         "put a base layer before it");
    }
    return check_layer_name(file, node, recipe, index);
}

static bool read_layers(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const recipe *recipe = field->target;
    return yaml_each(file, field, node, read_layer) &&
           (recipe->rules.layer_count > 0 ||
            yaml_fail(file, node, "give 1 to %d layers, or remove '%s' to have them fitted", MAX_LAYERS,
                      field->key));
}

static bool read_weighting(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    static const char *const modes[] = {"painted", "shares", NULL};
    return yaml_choice(file, &(yaml_field){field->key, NULL, field->target, .choices = modes}, node);
}

bool recipe_parse(job *job, const char *name, bytes text, recipe *recipe) {
    const yaml_field fields[] = {
        {"heightmap", read_heightmap, recipe},
        {"window", read_window, &recipe->window},
        {"sea_level_m", read_sea_level, &recipe->masks},
        {"nodata", yaml_choice, &recipe->masks.voids, .choices = voids_names},
        {"masks", read_masks, &recipe->masks},
        {"mask_images", recipe_read_images, &recipe->images},
        {"colour_map", read_colour_map, &recipe->colour_map},
        {"resolution", yaml_integer, &recipe->resolution, RECIPE_MIN_RESOLUTION, RECIPE_MAX_RESOLUTION},
        {"materials", yaml_text, recipe->materials.text, .count = sizeof recipe->materials.text},
        {"surface", read_surface, recipe},
        {"weights", read_weighting, &recipe->rules.shares},
        {"layers", read_layers, recipe},
        {"plants", recipe_read_plants, &(plants_target){&recipe->plants, &recipe->images}},
    };
    ON_EXIT(yaml_close) yaml_file file = {0};
    yaml_node_t *root = yaml_open(job, &file, name, text);
    return root && YAML_FIELDS(&file, root, "a recipe", fields);
}

bool recipe_read(job *job, const char *name, recipe *recipe) {
    bytes text;
    if (!file_read(job, name, YAML_MAX_BYTES, &text)) {
        return false;
    }
    recipe->file = path_format("%s", name);
    bool parsed = recipe_parse(job, name, text, recipe);
    memory_free(text.data);
    return parsed &&
           (recipe->heightmap.text[0] ||
            job_fail(job, KNOLL_ERROR_INPUT, "%s: names no heightmap; add 'heightmap: FILE'", name));
}
