// Brings the bake's masks up to date with sculpting. They are measured on the region's heights with and
// without the edits, and the difference is added, so ground that no edit reaches keeps its bytes.
// Streams move with the grid that they are measured on, so flow is instead replaced where it differs.
#pragma once

#include "export/source.h"

// The planes are RGBA, of texels that cover the region. `cells` is the grid of heights to measure on.
bool edited_masks_apply(const export_source *source, grid_size cells, plane *packed, plane *occlusion);
