// Turns a heightmap or a recipe into a world folder. See docs/baking.md.
#pragma once

#include "knoll/masks.h"

// Zeros and NULLs leave the choice to the recipe, or else to Knoll.
typedef struct knoll_bake_desc {
    const char *heightmap; // or a recipe, named .yaml or .yml
    const char *output;    // the world's folder
    const char *materials; // a folder of sets, or one set
    const char *plants;    // a folder of glTF, GLB or FBX models, or one; or "builtin" or "none"
    int resolution;        // weight texels on the longer side
    double page_texels_per_m;
    bool pages;  // without them, a viewer composes all of the ground itself
    bool fresh;  // keep nothing from an earlier bake, even where its inputs are the same
    bool rebase; // move the world's edits onto these heights, if they were made on others
    knoll_heightmap_desc input;
    knoll_mask_settings masks;
    knoll_run_desc run;
} knoll_bake_desc;

// With pages.
KNOLL_API knoll_bake_desc knoll_bake_defaults(void);

// After a failure or a cancellation, a world that was there before is as it was.
KNOLL_API bool knoll_bake(const knoll_bake_desc *desc, knoll_error *error);
