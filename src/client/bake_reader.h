// Reads the world's current bake through client/downloads.h, so any call may give nothing yet.
#pragma once

#include "client/host.h"
#include "formats/height_tile.h"

// Follows the world's pointer. Returns a manifest once for each bake that it opens, else NULL.
const manifest *bake_poll(void);

// Reads the pointer again, to see whether the world has been baked anew.
EXPORT(refresh) void bake_refresh(void);

// Where a file of the current bake lies in the world folder.
typedef struct bake_path {
    char text[128];
} bake_path;
bake_path bake_file(const char *file);

// Inflated, and valid for this frame.
const uint8_t *bake_tile(tile_id tile);
const uint8_t *bake_material(int step, int layer);
const uint8_t *bake_whole(const char *file, size_t size); // a shard of one entry

// Valid until the next call. With `may_fetch` false it gives only what is already at hand.
const height_tile *bake_heights(int level, int x, int y, bool may_fetch);

// bake_heights or bake_tile, as the library's sources of tiles want them. It ignores `user`.
const void *bake_source_tile(void *user, tile_id tile);
