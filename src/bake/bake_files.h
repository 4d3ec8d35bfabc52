// The files of a bake, as its manifest lists them. Whatever else is in its folder is not Knoll's.
#pragma once

#include "formats/world_folder.h"

// NULL-terminated, in the order of bake_part.
extern const char *const part_names[PART_COUNT + 1];

// What a part would take if deflating saved nothing.
uint64_t part_inflated_bytes(const manifest *manifest, bake_part part);

// Gives `to` the whole shards of a part of `from`, as hard links. True if that was all of them.
bool part_link(job *job, const baked_world *from, const baked_world *to, bake_part part);

// Empties a draft's folders for a part.
void part_clear(const baked_world *draft, bake_part part);

// Removes every bake in the world's folder but the two that are named.
void bakes_prune(const char *folder, const digest_text *keep, const digest_text *also_keep);
