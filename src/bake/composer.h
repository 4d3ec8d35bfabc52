// Composes any rectangle of a grid over the world (kernels/compose.h), from its weights and materials
// as they were baked: so from the very texels that a viewer composes its own pages of.
#pragma once

#include "bake/site.h"
#include "formats/world_maps.h"

typedef struct composer_desc {
    const site *site;
    const baked_world *world;
    grid_size texels; // of the grid's level 0
    int level;
    int side;                  // no rectangle will be wider or higher
    uint32_t also_wanted;      // MASK_BITs that the caller reads itself
    float least_repeat_texels; // enlarges materials that would repeat sooner
} composer_desc;

typedef struct composer composer;

// For all of a job's workers; call it inside compute_run. NULL after failing the job.
//     ON_EXIT(composer_free) composer *composer = composer_create(job, device, &desc);
composer *composer_create(job *job, compute_device *device, const composer_desc *desc);
void composer_free(composer **address);

// A plane of RGBA texels for the colour, and one for the surface. Sizes count texels.
typedef struct page_target {
    compute_buffer buffer;
    int first, stride, plane;
} page_target;

// Queues the kernels on the worker's queue. `masks` stay on the device until this worker fills again.
bool composer_fill(composer *composer, int worker, rect area, page_target target, mask_tile *masks);
