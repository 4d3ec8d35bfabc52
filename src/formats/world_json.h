// What a world holds, for people and scripts.
#pragma once

#include "formats/world_folder.h"

#include <jansson.h>

// An object with no local path in it. The caller owns it. NULL if memory ran out.
json_t *world_describe(const baked_world *world);
