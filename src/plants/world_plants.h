// The plants of a world folder, for exports and reports.
#pragma once

#include "formats/texture.h"
#include "formats/world_folder.h"
#include "plants/scatter.h"

typedef struct world_plants {
    bytes file;
    plant_library library;
} world_plants;

// Free them even after a failure.   ON_EXIT(world_plants_free) world_plants plants = {0};
bool world_read_plants(job *job, const baked_world *world, world_plants *plants);
void world_plants_free(world_plants *plants);

// The BC7 array with all its mips. blocks_decode turns a layer into RGBA.
bool world_read_plant_textures(job *job, const baked_world *world, texture *textures);

// Takes the plants of one cell. False only after failing the job.
typedef bool plant_receiver(void *user, const plant_instance *plants, int count);

typedef struct scatter_region {
    double west_m, north_m, east_m, south_m;
    scatter_tier tier;
    const struct land *land; // as in ground_source
    const struct layer_names *painted_layers;
    plant_receiver *receive;
    void *user;
    uint32_t thinning; // as in scatter_source
} scatter_region;

// Gives every plant of the tier that stands in the region, cell by cell in reading order, on the calling
// thread. Starts no stage.
bool world_scatter(job *job, const baked_world *world, const plant_library *library,
                   const scatter_region *region);
