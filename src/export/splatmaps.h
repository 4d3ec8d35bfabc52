// A world's weights as a grey picture a layer, and as textures of four layer ids each.
#pragma once

#include "export/targets.h"

// The textures are linear BC7. At every mip the bytes totalled exactly 255 before they were compressed.
bool splatmaps_write(const export_work *work, point_grid grid, rect texels);
