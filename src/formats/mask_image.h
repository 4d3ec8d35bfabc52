// Masks from other tools: a picture, grid or RAW file of any depth, or a folder of tiles.
#pragma once

#include "terrain/plane.h"

typedef enum mask_channel { MASK_GREY, MASK_RED, MASK_GREEN, MASK_BLUE, MASK_ALPHA } mask_channel;

// NULL-terminated, in the order of the enum.
extern const char *const mask_channel_names[];

// Makes a plane of floats from 0 to 1 at the file's own size, north row first. Integers are divided
// by their full scale, floats are clamped, and nodata is 0. Grey is the mean of the colours.
bool mask_image_read(job *job, const char *name, mask_channel channel, plane *mask);

// Fills `area` of a `width` by `height` grid of texels that covers the same ground as the mask:
// bilinear where the mask is coarser, averaged where it is finer. `area` may reach outside the
// grid. `stride` counts floats. Safe on any thread.
bool mask_image_sample(job *job, const plane *mask, int width, int height, rect area, float *values,
                       size_t stride);
