// Heights as 16-bit steps, for engines that take no floats.
#pragma once

#include "export/tiling.h"

// A height is zero_m + step * step_m. One scale serves every tile.
typedef struct height_steps {
    double zero_m, step_m;
} height_steps;

enum { HEIGHT_STEPS = 1 << 16 };

// Spans the tiling's heights in whole metres, which are easy to type and exact in any engine.
bool height_steps_fit(const export_work *work, const tiling *tiling, height_steps *steps);

// Stores a patch in a 16-bit picture of `covered`, and rounds its heights likewise.
void height_steps_store(height_steps steps, const ground_patch *patch, rect covered, const image *picture,
                        bool south_first);
