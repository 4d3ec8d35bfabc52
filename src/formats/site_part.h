// Which tiles a static site holds when it is of a region, or at a spacing. It also builds as WASM.
//
// Each level reaches a little past the region, so the rest of the world stays as a backdrop that gets coarser
// with distance. For a tile that is left out, a viewer stretches the nearest coarser one.
#pragma once

#include "formats/tiles.h"

// All zeros holds everything.
typedef struct site_part {
    double west_m, north_m, east_m, south_m;
    double spacing_m;
} site_part;

// The same for all the tiles of a shard, and true for the last level.
bool site_holds_tile(const site_part *part, const manifest *manifest, tile_id tile);
