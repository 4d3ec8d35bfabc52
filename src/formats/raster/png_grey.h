// A 16-bit grey PNG, which is what most heightmaps are, in two thirds of libpng's time: libdeflate inflates
// it at once, and the Paeth filter is undone without branches.
#pragma once

#include "formats/raster/raster.h"

// For a file of that kind that is not interlaced. Gives each row's filter and then its bytes, to be freed.
// NULL leaves the file to libpng: it is too large for the budget, or odd in some way.
uint8_t *png_grey_inflate(const raster *file);

// Restores a row in place and gives its samples. Rows must be taken in order.
void png_grey_read_row(uint8_t *inflated, int width, int y, uint16_t *samples);
