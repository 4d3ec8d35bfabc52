// The forests as they look from too far away to draw trees. See CANOPY_FILE in formats/plant_library.h.
#pragma once

#include "formats/image.h"
#include "formats/world_folder.h"

// Begins its own stage of the job. Free the image even after a failure.
bool canopy_draw(job *job, const baked_world *world, image *canopy);
