// The virtual texture's part of streaming: see stream.c.
#pragma once

#include "render/tile_cache.h"

void pages_start(const scene *scene);

// Chooses pages by the latest feedback, and wants the ground and cover that they need.
void pages_want(const scene *scene);

// Tells the caches which of the pages that are due are in the picture, and which cover those show.
void pages_see_lacking(void);

// Whether it comes from the world folder. Otherwise it is composed on the GPU.
bool page_is_baked(const scene *scene, tile_key page);

// False while what it is made from is on its way.
bool page_fill(const scene *scene, tile_key page);
