// The virtual texture's part of streaming: see stream.c.
#pragma once

#include "render/tile_cache.h"

void pages_start(const scene *scene);

// Chooses pages by the latest feedback, and wants the ground and cover that they need.
void pages_want(const scene *scene);

typedef enum fill_result {
    FILL_WAITS,    // its data is on its way
    FILL_DECODED,  // on the CPU
    FILL_COMPOSED, // on the GPU
} fill_result;

fill_result page_fill(const scene *scene, tile_key page);
