// The world from above, north up: textured, and lit by the sun and the sky.
#pragma once

#include "bake/site.h"
#include "base/staging.h"
#include "formats/world_folder.h"

// Runs as the stage "preview", once the world has its weights and materials.
bool preview_write(job *job, compute_device *device, const site *site, const baked_world *world,
                   staging *beside);
