// The world's plants: their library, what is scattered around the camera, and what is placed by hand.
#pragma once

#include "client/host.h"
#include "plants/scatter.h"
#include "render/scene.h"

// NULL until it has arrived, and in a world without plants. A new bake brings another.
// High above the ground, it is fetched only once this has been called.
const plant_library *vegetation_library(void);

// The edits that scattering follows, as in scatter_source. Call it whenever one of them is replaced.
void vegetation_use_edits(const ground_source *edited, retexturer *retexturer);

// Scatters an area anew, in the next frame. overlay_changed calls it.
void vegetation_changed(map_area area);

// The same for only its edited ground, whose drainage has changed the layers.
void vegetation_repainted(map_area area);

typedef enum placed_group { GROUP_PROPS, GROUP_PREVIEW, GROUP_COUNT } placed_group;

// Replaces a group with a copy of these. They are seen at any distance, whatever the setting `plants`.
EXPORT(placePlants) void vegetation_place(placed_group group, const plant_instance *plants, int count);

// The index that plant_instance wants, or -1.
EXPORT(plantModel) int vegetation_model(const char *name);
