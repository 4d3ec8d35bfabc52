// Tiles that a static site leaves out (formats/site_part.h), stretched from a coarser one that it holds.
#pragma once

#include "formats/height_tile.h"

void stand_in_heights(tile_id tile, tile_id coarser, const height_tile *from, height_tile *to);

// Of any other set, inflated. It lasts for some dozens of further calls.
const uint8_t *stand_in_blocks(const manifest *world, tile_id tile, tile_id coarser, const uint8_t *from);
