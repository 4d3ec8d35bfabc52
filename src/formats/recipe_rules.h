// The `where` of a recipe: lists of soft ranges over masks.
#pragma once

#include "formats/mask_image.h"
#include "formats/yaml_fields.h"
#include "kernels/rules.h"

enum { RECIPE_NAME_SIZE = 48 };

// A greyscale picture stretched over the whole terrain, from 0 to 1.
typedef struct recipe_image {
    char name[RECIPE_NAME_SIZE]; // empty if a rule names only its file
    path file;
    mask_channel channel;
} recipe_image;

typedef struct recipe_images {
    recipe_image at[MAX_MASK_IMAGES];
    int count;
} recipe_images;

// Each mask's key in a recipe, by mask_id, NULL-terminated.
extern const char *const recipe_mask_keys[MASK_COUNT + 1];

// Where the rules of one layer go.
typedef struct rule_target {
    rule_set *rules;
    recipe_images *images;
    int layer;
    const char *name; // seeds the noise, so that adding or moving other layers does not change it
    int rule_count;   // read so far
} rule_target;

yaml_reader recipe_read_rules;  // rule_target: one rule or a list
yaml_reader recipe_read_images; // recipe_images: a mapping from names to files
