// The textures of the generated plants. A spray grows from the middle of its picture's bottom edge.
#pragma once

#include "formats/model.h"

picture_painter paint_leaves, paint_needles, paint_petals;

// These tile.
picture_painter paint_bark, paint_birch_bark, paint_stone;
