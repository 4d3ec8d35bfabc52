#include "formats/recipe_rules.h"

#include "base/text.h"
#include "kernels/maths.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

const char *const recipe_mask_keys[MASK_COUNT + 1] = {
    [MASK_HEIGHT] = "height_m",     [MASK_SLOPE] = "slope_deg", [MASK_ASPECT] = "aspect_deg",
    [MASK_CURVATURE] = "curvature", [MASK_CAVITY] = "cavity",   [MASK_OCCLUSION] = "occlusion",
    [MASK_FLOW] = "flow_m2",        [MASK_GULLY] = "gully",     [MASK_DEPTH] = "depth_m",
    [MASK_SHORE] = "shore_m",
};

// What an edge may be, and how wide its fade is when it is given as one number.
typedef struct mask_scale {
    double low, high;
    float fade;
} mask_scale;

static mask_scale scale_of(int mask) {
    switch (mask) {
    case MASK_HEIGHT:
    case MASK_SHORE:
        return (mask_scale){-1e7, 1e7, 10.0f};
    case MASK_DEPTH:
        return (mask_scale){-1e7, 1e7, 1.0f};
    case MASK_SLOPE:
        return (mask_scale){0.0, 90.0, 5.0f};
    case MASK_ASPECT:
        return (mask_scale){-360.0, 720.0, 20.0f};
    case MASK_CURVATURE:
        return (mask_scale){-1e9, 1e9, 0.002f};
    case MASK_FLOW:
        return (mask_scale){1e-9, 1e30, 1.0f};
    default:
        return (mask_scale){0.0, 1.0, 0.1f};
    }
}

// Reads `above` (tag 0) or `below` (tag 1): a fade from one number to another, or a single
// number, on whose far side the fade lies.
static bool read_edge(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    rule_range *range = field->target;
    mask_scale scale = scale_of(range->mask);
    double given[2];
    yaml_field numbers = {field->key, .target = given, .low = scale.low, .high = scale.high, .count = 2};
    if (!yaml_doubles(file, &numbers, node)) {
        return false;
    }
    float edge[2];
    for (int i = 0; i < 2; i++) {
        edge[i] = range->mask == MASK_FLOW ? LANE(log2_f((float)given[i]), 0) : (float)given[i];
    }
    if (range->mask == MASK_ASPECT && edge[1] < edge[0]) {
        edge[1] += 360.0f;
    }
    if (node->type == YAML_SEQUENCE_NODE && !(edge[1] - edge[0] > 1e-20f)) {
        return yaml_fail(file, node, "%s fades from a smaller number to a larger one", field->key);
    }

    float fade = node->type == YAML_SEQUENCE_NODE ? 0.0f : scale.fade;
    if (field->tag == 0) {
        range->rise_start = edge[0] - fade;
        range->rise_end = edge[1];
    } else {
        range->fall_start = edge[0];
        range->fall_end = edge[1] + fade;
    }
    return true;
}

static bool read_range(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    rule *rule = field->target;
    if (rule->range_count == MAX_RULE_RANGES) {
        return yaml_fail(file, node, "a rule has at most %d ranges", MAX_RULE_RANGES);
    }
    rule_range *range = &rule->ranges[rule->range_count++];
    *range = (rule_range){field->tag, -RANGE_OPEN, -RANGE_OPEN, RANGE_OPEN, RANGE_OPEN};
    const yaml_field fields[] = {{"above", read_edge, range, .tag = 0},
                                 {"below", read_edge, range, .tag = 1}};
    if (!YAML_FIELDS(file, node, field->key, fields)) {
        return false;
    }

    bool rises = range->rise_start > -RANGE_OPEN;
    bool falls = range->fall_end < RANGE_OPEN;
    if (range->mask == MASK_ASPECT) {
        if (!rises || !falls) {
            return yaml_fail(file, node, "%s goes round a circle, so give both above and below", field->key);
        }
        float turns = 360.0f * floorf((range->fall_start - range->rise_end) / 360.0f);
        range->fall_start -= turns;
        range->fall_end -= turns;
    }
    if (!rises && !falls) {
        return yaml_fail(file, node, "%s needs above, below or both", field->key);
    }
    return range->rise_start < range->fall_end ||
           yaml_fail(file, node, "nothing is both above and below these values of %s", field->key);
}

// A file name, or a mapping with `file` and `channel`.
static bool read_image_source(yaml_file *file, const char *what, yaml_node_t *node, recipe_image *image) {
    if (node->type != YAML_MAPPING_NODE) {
        return yaml_path(file, &(yaml_field){what, .target = &image->file}, node);
    }
    const yaml_field fields[] = {{"file", yaml_path, &image->file},
                                 {"channel", yaml_choice, &image->channel, .choices = mask_channel_names}};
    return YAML_FIELDS(file, node, what, fields) &&
           (image->file.text[0] || yaml_fail(file, node, "%s needs a file", what));
}

static bool add_image(yaml_file *file, yaml_node_t *node, recipe_images *images, const recipe_image *image) {
    if (images->count == MAX_MASK_IMAGES) {
        return yaml_fail(file, node, "a recipe has at most %d mask images", MAX_MASK_IMAGES);
    }
    images->at[images->count++] = *image;
    return true;
}

static int image_named(const recipe_images *images, const char *name) {
    for (int i = 0; i < images->count; i++) {
        if (images->at[i].name[0] && strcasecmp(images->at[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

bool recipe_read_images(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    static const char *const rule_keys[] = {"image",        "strength", "patches", "noise",
                                            "noise_size_m", "seed",     NULL};
    if (node->type != YAML_MAPPING_NODE) {
        return yaml_fail(file, node, "%s needs names with files, such as 'wear: wear.png'", field->key);
    }
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        recipe_image image = {0};
        yaml_node_t *key = yaml_document_get_node(&file->document, pair->key);
        if (!yaml_text(file, &(yaml_field){"a name", .target = image.name, .count = sizeof image.name},
                       key)) {
            return false;
        }
        if (text_find(image.name, recipe_mask_keys) >= 0 || text_find(image.name, rule_keys) >= 0 ||
            image_named(field->target, image.name) >= 0) {
            return yaml_fail(file, key, "'%s' already means something in a rule; choose another name",
                             image.name);
        }
        if (!read_image_source(file, image.name, yaml_document_get_node(&file->document, pair->value),
                               &image) ||
            !add_image(file, key, field->target, &image)) {
            return false;
        }
    }
    return true;
}

// Sets the image of the target's newest rule: one of `mask_images` by name, or a file.
static bool read_rule_image(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const rule_target *target = field->target;
    recipe_images *images = target->images;
    int32_t *index = &target->rules->rules[target->rules->rule_count - 1].image;
    *index = node->type == YAML_SCALAR_NODE ? image_named(images, (const char *)node->data.scalar.value) : -1;
    if (*index >= 0) {
        return true;
    }
    recipe_image image = {0};
    if (!read_image_source(file, field->key, node, &image)) {
        return false;
    }
    for (*index = 0; *index < images->count; ++*index) {
        const recipe_image *known = &images->at[*index];
        if (known->channel == image.channel && strcmp(known->file.text, image.file.text) == 0) {
            return true;
        }
    }
    return add_image(file, node, images, &image);
}

static bool read_rule(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    rule_target *target = field->target;
    if (target->rules->rule_count == MAX_RULES) {
        return yaml_fail(file, node, "a recipe has at most %d rules", MAX_RULES);
    }
    rule *rule = &target->rules->rules[target->rules->rule_count++];
    uint32_t seed = XXH32(target->name, strlen(target->name), (uint32_t)target->rule_count++) >> 1;
    *rule = (struct rule){.layer = target->layer,
                          .image = -1,
                          .strength = 1.0f,
                          .patches = 1.0f,
                          .noise_size_m = 50.0f,
                          .seed = seed};

    enum { OWN_FIELDS = 6 };
    yaml_field fields[YAML_MAX_FIELDS] = {
        {"strength", yaml_float, &rule->strength, 0.0, 1.0},
        {"patches", yaml_float, &rule->patches, 0.0, 1.0},
        {"noise", yaml_float, &rule->noise, 0.0, 10.0},
        {"noise_size_m", yaml_float, &rule->noise_size_m, 0.1, 1e9},
        {"seed", yaml_integer, &rule->seed, 0.0, INT32_MAX},
        {"image", read_rule_image, target},
    };
    int count = OWN_FIELDS;
    for (int mask = 0; mask < MASK_COUNT + target->images->count; mask++) {
        const char *key =
            mask < MASK_COUNT ? recipe_mask_keys[mask] : target->images->at[mask - MASK_COUNT].name;
        if (key[0]) {
            fields[count++] = (yaml_field){key, read_range, rule, .tag = mask};
        }
    }
    return yaml_fields(file, node, "a rule", fields, count);
}

bool recipe_read_rules(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    return yaml_each(file, field, node, read_rule);
}
