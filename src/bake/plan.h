// Everything that is decided before tiles are baked: the recipe with no guess left open.
#pragma once

#include "bake/inputs.h"
#include "bake/site.h"
#include "formats/model.h"
#include "materials/materials.h"

typedef struct plan plan;

// What a caller says outright. It overrides the recipe; zeros and NULLs say nothing.
typedef struct plan_desc {
    const char *input; // a heightmap or a recipe
    knoll_heightmap_desc reading;
    knoll_mask_settings masks;
    const char *materials;
    int resolution;
    const char *plants;
    // May fail the job once the recipe and the site are read, before the long work of surveying it.
    bool (*check_size)(void *context, const plan *plan);
    void *context;
} plan_desc;

// Among a plan's images, the colour map's three channels follow the mask images.
enum { PLAN_COLOUR_RED = MAX_MASK_IMAGES, PLAN_IMAGES = PLAN_COLOUR_RED + 3 };

struct plan {
    recipe recipe; // with its layers and rules, fitted to the terrain if it gave none
    site site;
    material_source materials[MAX_LAYERS]; // a layer each, with the recipe's role, size and relief
    plane images[PLAN_IMAGES];
    bytes fitted_layers; // the YAML that the layers came from, if they were fitted

    model_set models;     // empty for a world without plants
    plant_header scatter; // its species and their rules
    bytes fitted_species; // YAML, as for the layers

    input_list inputs;                        // as far as they are known, also after a failure
    digest site_key, image_keys[PLAN_IMAGES]; // of what each was made from
    bool kept_site;
};

// Begins its own stages of the job, and notes each layer's material with what was guessed.
// NULL after failing the job.   ON_EXIT(plan_free) plan *plan = plan_make(job, &desc);
plan *plan_make(job *job, const plan_desc *desc);
void plan_free(plan **plan);

// The same, in a plan that is zeroed or was settled before on this job, well or not. It keeps the site and
// the images unless their files or settings have changed.
bool plan_settle(job *job, const plan_desc *desc, plan *plan);

// Fills an area of a grid of texels over the world from one of its images. Safe on any thread.
bool plan_sample_image(job *job, const plan *plan, int image, const mask_grid *grid, rect area, float *values,
                       size_t stride);
