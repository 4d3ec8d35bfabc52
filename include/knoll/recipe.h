// Writes a recipe that fits a terrain. See docs/recipe.md.
#pragma once

#include "knoll/masks.h"

typedef struct knoll_init_desc {
    const char *heightmap;
    const char *output;    // the recipe; its name ends in .yaml or .yml
    const char *materials; // a folder of sets or one set; NULL for the built-in ones
    const char *plants;    // a folder of glTF, GLB or FBX models, or one; or "builtin" or "none"
    bool replace;          // a different file at `output` is otherwise kept, and the call fails
    int resolution;        // weight texels on the longer side; 0 fits it to the heightmap
    knoll_heightmap_desc input;
    knoll_mask_settings settings;
    knoll_run_desc run;
} knoll_init_desc;

// Writes to "world.yaml".
KNOLL_API knoll_init_desc knoll_init_defaults(void);

// The recipe holds every guess that a bake of the heightmap would make, and bakes the same world.
KNOLL_API bool knoll_init(const knoll_init_desc *desc, knoll_error *error);
