// Composes pages of the virtual texture on the GPU.
#pragma once

#include "render/shared.h"

// clang-format off
STRUCT(page_job) {
    FIELD(vec4f, texels) // the centre of the slot's first texel, border included; then their spacing
    FIELD(vec2i, corner) // of the slot
    FIELD(i32, ground_level)
    FIELD(i32, cover_level)
};
// clang-format on

#ifndef KNOLL_WGSL

#include "render/atlases.h"

// Fills a slot before the next frame is shaded. The ground and the cover should hold its area at
// these levels by then.
void compose_page(tile_key page, int slot, int ground_level, int cover_level);

// For a slot that has since been filled in another way.
void compose_cancel(int slot);

#endif
