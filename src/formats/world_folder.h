// Reads a world folder. Nothing here changes it, and any threads may read at once.
#pragma once

#include "base/files.h"
#include "formats/height_tile.h"

#define PREVIEW_FILE "preview.png"
#define PICTURES_FOLDER "pictures"

// One bake: plain data, with nothing to close.
typedef struct baked_world {
    digest_text name;
    path folder; // WORLD/bakes/NAME
    manifest manifest;
} baked_world;

// Whether the folder has a pointer, sound or not.
bool world_folder_exists(const char *folder);

// Opens the bake that the folder's pointer names.
bool world_open(job *job, const char *folder, baked_world *world);

// Its two halves.
bool world_read_pointer(job *job, const char *folder, digest_text *bake);
bool world_open_bake(job *job, const char *folder, const digest_text *bake, baked_world *world);

// Inflates an entry of a shard, whose name is relative to the bake, into exactly `contents`.
bool world_read_entry(job *job, const baked_world *world, const char *file, int entry, bytes contents);

// Inflates a tile into tile_size bytes.
bool world_read_tile(job *job, const baked_world *world, tile_id tile, uint8_t *contents);

bool world_read_heights(job *job, const baked_world *world, int level, int x, int y, height_tile *tile);

// Inflates one layer of a step into its layer_size bytes.
bool world_read_material(job *job, const baked_world *world, int step, int layer, uint8_t *contents);
