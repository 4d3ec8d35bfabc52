// Where the region's plants and props stand, in the export's frame: metres east and south of the
// region's north-west corner, with Y up.
#pragma once

#include "export/targets.h"
#include "formats/gltf.h"
#include "plants/world_plants.h"

typedef struct placement_list {
    placement *items;
    size_t count;
} placement_list;

// The lists are by model.
typedef struct placements {
    world_plants stock;
    texture textures;
    placement_list plants[MAX_PLANT_MODELS], props[MAX_PLANT_MODELS];
} placements;

// Takes trees, then bushes and rocks, then ground cover, while they fit the limit, which is
// `usual_most_plants` unless the export sets one. Free them even after a failure.
bool placements_gather(const export_work *work, int usual_most_plants, placements *found);
void placements_free(placements *found);

size_t placements_count(const placement_list lists[MAX_PLANT_MODELS]);
