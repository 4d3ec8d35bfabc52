// Keeps a bake's recently read tiles, for code that asks for them through a callback. One thread at a time.
#pragma once

#include "formats/world_folder.h"

enum { KEPT_TILES = 48 };

//     ON_EXIT(kept_tiles_free) kept_tiles kept = {job, world};
typedef struct kept_tiles {
    job *job;
    const baked_world *world;
    uint64_t clock;
    struct kept_tile {
        tile_id id;
        void *contents;
        uint64_t used_at;
    } tiles[KEPT_TILES];
} kept_tiles;

// A height_tile, or for another set the inflated tile. It lasts for at least KEPT_TILES - 1 more
// calls. NULL after failing the job.
const void *kept_tiles_get(void *user, tile_id id);
void kept_tiles_free(kept_tiles *kept);
