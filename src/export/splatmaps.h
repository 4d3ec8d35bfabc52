// A world's weights in the forms that engines take.
#pragma once

#include "formats/world_maps.h"

// Linear BC7 with full mips, as an array with a layer a channel and four layers a map. At every mip
// the bytes totalled exactly 255 before they were compressed.
bool splatmaps_encode(job *job, weight_planes weights, grid_size size, texture *splatmaps);
