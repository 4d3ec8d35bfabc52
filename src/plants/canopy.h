// The forests as they look from too far away to draw trees. See CANOPY_FILE in formats/plant_library.h.
// A bake draws all of it, and a viewer the squares that edits have touched. It also builds as WASM.
#pragma once

#include "plants/habitat.h"

enum { CANOPY_SQUARE_SIDE = HABITAT_SIDE };

// `area` is at most a square of the canopy's texels. Its first goes to `rgba`, and rows are `stride` texels
// apart. False if the job has failed or a tile was not at hand.
bool canopy_draw(const scatter_source *source, rect area, uint8_t (*rgba)[4], int stride);
