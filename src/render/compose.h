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

// Finishes a slot before the next frame is shaded: with its colours and surface, unless they were
// baked, and with its relief. The ground and the cover should hold its area at these levels by then.
void compose_page(tile_key page, int slot, bool is_baked, int ground_level, int cover_level);

#endif
