// The world's heights as tiles (formats/height_tile.h).
#pragma once

#include "bake/site.h"
#include "formats/world_folder.h"

// The range of every patch of the finest level.
typedef struct height_patches {
    int across, down;
    height_range *ranges;
} height_patches;

// Also sets the manifest's range of heights.
bool height_patches_find(job *job, const site *site, manifest *manifest, height_patches *patches);
void height_patches_free(height_patches *patches);

// Runs as the stage "heights".
bool height_pyramid_write(job *job, const site *site, const height_patches *patches,
                          const baked_world *world);
