// The ground that a recipe builds on: its heightmap read, surveyed whole and cut to the window.
#pragma once

#include "formats/heightmap.h"
#include "formats/recipe.h"
#include "terrain/mask_tiles.h"

// It points into itself, so it must not be moved once made.
typedef struct site {
    heightmap source; // whole, with the recipe's height scale and offset
    survey survey;    // of all masks; `survey.settings` are the ones to freeze
    rect window;      // the samples of `source` that the world holds

    // The world itself. Its origin is the window's north-west sample.
    heightfield ground; // no NaN
    georeference place;
    double extent_x_m, extent_z_m;
    bool has_holes; // they are where `source.field` is NaN

    int texels_x, texels_z; // of the weights
    mask_grid grid;         // their centres, for mask_tiles_create
} site;

// The first gives the window, the extent and the count of texels; the second, far slower, all else.
// They begin their own stages of the job. Free the site even after a failure.
bool site_read(job *job, const recipe *recipe, site *site);
bool site_survey(job *job, const recipe *recipe, site *site);
void site_free(site *site);
