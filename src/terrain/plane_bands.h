// The values of a plane, divided among ranks (base/ranks.h). Only terrain/plane.c uses this.
#pragma once

#include "terrain/plane.h"

typedef struct plane_bands plane_bands;

// Both are meetings. Freeing takes NULL.
plane_bands *plane_bands_create(job *job, int width, int height, size_t element_size);
void plane_bands_free(plane_bands *bands);

// `area` is inside the plane.
void plane_bands_read(plane_bands *bands, rect area, uint8_t *values, size_t stride_bytes);
void plane_bands_write(plane_bands *bands, rect area, const uint8_t *values, size_t stride_bytes);
