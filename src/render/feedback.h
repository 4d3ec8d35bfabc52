// Which pages the picture wanted. Shading notes them, and they come back a few frames later.
#pragma once

#include "render/tile_cache.h"

// Says that other pages may be wanted now. The next frame that can will find out.
void feedback_outdate(void);

// Whether that takes a frame now.
bool feedback_needs_frame(void);

// Whether the last pages to come back were those of the scene as it stands.
bool feedback_is_current(void);

// Replaces the list if a newer one has come back, and says whether it has.
bool feedback_take(tile_key pages[CACHE_MAX_WANTS], int *count);
