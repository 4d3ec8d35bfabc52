// A recipe: the YAML file that says how a heightmap becomes a world. See docs/recipe.md.
#pragma once

#include "formats/recipe_plants.h"
#include "formats/recipe_rules.h"
#include "formats/role.h"
#include "knoll/masks.h"

enum { RECIPE_MIN_RESOLUTION = 16, RECIPE_MAX_RESOLUTION = 131072 };

typedef struct recipe_layer {
    char name[RECIPE_NAME_SIZE]; // any text; unique in any letter case, and fit to be a file's name
    int line;
    char material[1024]; // as written; empty to choose by name or role
    bool has_role;
    material_role role;
    float size_m;   // 0: the material's own
    float relief_m; // negative: the material's own
    float tint[3];  // sRGB, multiplying the albedo
} recipe_layer;

// The part of the heightmap that becomes the world, in metres from its north-west corner.
typedef struct recipe_window {
    double centre_m[2]; // NaN: the heightmap's centre
    double size_m[2];   // 0: no window
    int line;
} recipe_window;

typedef struct recipe_colour_map {
    path file;
    float strength; // 0 if there is none
} recipe_colour_map;

// Paths are joined to the recipe's folder, and empty where absent. A size of 0 is fitted.
typedef struct recipe {
    path file; // empty for a bake straight from a heightmap

    path heightmap;
    knoll_heightmap_desc reading;
    double height_scale, height_offset_m;
    recipe_window window;
    knoll_mask_settings masks;
    recipe_images images;
    recipe_colour_map colour_map;

    int resolution; // weight texels on the longer side
    path materials; // as written, since it need not be a path
    int texture_size;
    float triplanar_sharpness;
    float blend_depth;        // of the height blend, as a share of the materials' heights
    double page_texels_per_m; // of the finest baked pages

    recipe_layer layers[MAX_LAYERS]; // rules.layer_count of them; none until they are fitted
    rule_set rules;

    recipe_plants plants;
} recipe;

// Whether this input is a recipe and not a heightmap, going by its name.
bool recipe_is_named(const char *name);

void recipe_set_defaults(recipe *recipe);

// Both set only the keys that the YAML has. `name` is for messages and relative paths.
bool recipe_read(job *job, const char *name, recipe *recipe);
bool recipe_parse(job *job, const char *name, bytes text, recipe *recipe);
