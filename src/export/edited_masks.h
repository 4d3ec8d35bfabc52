// Brings the bake's masks up to date with sculpting. They are measured on the region's heights with and
// without the edits, and the difference is added, so ground that no edit reaches keeps its bytes.
// Flow stays the bake's: it depends on the ground far outside the region.
#pragma once

#include "export/source.h"

// The pictures are RGBA, of texels that cover the region. `cells` is the grid of heights to measure on.
bool edited_masks_apply(const export_source *source, grid_size cells, const image *packed,
                        const image *occlusion);
