// A world's edits as one file, for a page that has no server. It holds no people and no history.
// See docs/editor.md. It also builds as WASM.
#pragma once

#include "world/key_table.h"
#include "world/land.h"

// In the world folder of a static export.
#define STILL_FILE "edits.bin"

// A file is its beginning and then any number of items. Write every kind; those that a viewer has no use
// for are left out, as are empty items and the owners of locks.
void still_write_beginning(wire *writer, const land_grid *grid, const layer_names *layers);
void still_write_item(wire *writer, item_key key, const void *item);

typedef struct still {
    land land; // set its read_samples yourself
    layer_names layers;
    key_table items;
} still;

// Safe on any bytes. The still must not move afterwards. Free it even after a failure.
bool still_read(job *job, bytes file, still *still);
void still_free(still *still);
