// What a bake must settle with a world's edits before it replaces the heights under them.
#pragma once

#include "formats/world_folder.h"

// Fails if the world's edits were made on other heights than these, unless they may be rebased.
// It changes nothing, so a bake can call it as soon as it knows the hash.
bool edits_check_base(job *job, const char *world_folder, digest base_hash, bool may_rebase);

// Call it once the new bake can be read, just before the pointer swaps. It does the same check, and then
// moves the edits to the new heights if they differ: flattened ground, roads and caves keep their height
// above the sea, and the rest follows the ground. Each conflict is a warning.
bool edits_adopt_base(job *job, const char *world_folder, const baked_world *next, bool may_rebase);
