// Shows rules that are not baked yet, by running the bake's kernel on the masks that the bake stored.
#pragma once

#include "client/cover_tiles.h"

// Changes the plain weights of some blocks of a cover tile, whose level counts from the bake's finest.
// False while something that it needs is on its way.
bool live_rules_apply(const manifest *world, tile_key baked, rect blocks, cover_texels *cover);
