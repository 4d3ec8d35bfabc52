// Reads the world's current bake through client/downloads.h, so any call may give nothing yet.
#pragma once

#include "client/host.h"
#include "formats/height_tile.h"
#include "formats/site_part.h"

// Follows the world's pointer. Returns a manifest once for each bake that needs a new start, else NULL.
const manifest *bake_poll(void);

// True once after that manifest has changed in place: to other rules, or to a bake that differs in little
// else.
bool bake_take_restyle(void);

// False while the pointer, or the manifest that it names, is on its way.
bool bake_is_current(void);

// Takes the rules of a manifest's file in place of the bake's, for as long as their layers are the same.
EXPORT(showRules) void bake_show_rules(uint8_t *file, size_t size);

// Those that the weights were baked with, and whether the manifest now has others.
const rule_set *bake_rules(void);
bool bake_has_live_rules(void);

// Reads the pointer again, to see whether the world has been baked anew.
EXPORT(refresh) void bake_refresh(void);

// For a static site that holds only some of the tiles. Call it before the first frame.
EXPORT(showPart)
void bake_show_part(double west_m, double north_m, double east_m, double south_m, double spacing_m);
const site_part *bake_shown_part(void);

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
