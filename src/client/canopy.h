// Keeps the far forests on the GPU: the bake's, drawn again wherever there have been edits.
#pragma once

#include "plants/scatter.h"
#include "render/scene.h"

// Forgets what the GPU holds.
void canopy_start(void);

void canopy_outdate(const manifest *world, map_area area);

// Whether the one that is shown is of another bake.
bool canopy_is_outdated(const manifest *world);

// These return activity bits. The second needs the plants' library, and draws at most one square.
int canopy_load(const manifest *world);
int canopy_follow_edits(const scatter_source *source);
