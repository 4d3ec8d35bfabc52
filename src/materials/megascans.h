// The size that a Megascans surface was scanned at, from the JSON file that comes with it.
#pragma once

#include "materials/materials.h"

// Leaves other sets as they are. False only if a file could not be read.
bool megascans_take_size(job *job, material_source *source);
