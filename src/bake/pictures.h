// A grey picture of each mask and each layer, for tuning rules by eye.
#pragma once

#include "bake/site.h"
#include "base/staging.h"
#include "formats/world_folder.h"

// Runs as the stage "pictures", once the world has its weights.
bool pictures_write(job *job, compute_device *device, const site *site, const baked_world *world,
                    staging *beside);

// Removes the pictures that the bake before had, and this one has not.
void pictures_remove_stale(const char *folder, const manifest *before, const manifest *now);
