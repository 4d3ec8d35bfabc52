// Fits the stencils of kernels/relief.h to a radius in metres and to a level's cells.
// Each is at least one cell wide, and at most as wide as its kernel allows.
#pragma once

#include "kernels/relief.h"
#include "knoll/masks.h"
#include "terrain/pyramid.h"

curvature_params curvature_stencil(const pyramid_level *level, double radius_m, stencil_layout layout);
horizon_params horizon_stencil(const pyramid_level *level, double radius_m, stencil_layout layout);

// The apron that horizon_stencil needs.
int horizon_apron(const pyramid_level *level, double radius_m);

// What turns the stencils' measures into masks. `settings` must be fitted.
finish_masks_params masks_finish(const knoll_mask_settings *settings, uint32_t wanted, int stride, int plane);
