// What the names of tiles say.
#pragma once

#include "formats/raster/raster.h"

// "height_x2_y0.png", in either order and any letter case. `series` is the name without the numbers.
bool tile_name_position(const char *name, int *column, int *row, path *series);

// Terrarium or Terrain-RGB, if the name says so, or the folder above a z/x/y path does. Else auto.
knoll_encoding tile_name_encoding(const char *name);

// Places a web map's tile of `side` pixels from a name that ends "11/385/803.png" or "11_385_803.png".
bool tile_name_web_place(const char *name, int side, raster_tags *tags);
