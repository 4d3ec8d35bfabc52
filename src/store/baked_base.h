// A bake as the ground under a ledger.
#pragma once

#include "formats/world_folder.h"
#include "store/ledger.h"

typedef struct baked_base {
    job *job;
    path world_folder;
    baked_world world;
    ledger_base base;
    key_table tiles; // in millimetres
} baked_base;

// `base` must be zeroed or freed, and must not move afterwards.
void baked_base_begin(job *job, baked_base *base, const char *world_folder, const baked_world *world);

// Drops the cached tiles. The base can still be used.
void baked_base_free(baked_base *base);

// Whether edits on the one would mean the same on the other: the same heights and the same layers.
bool manifests_take_same_edits(const manifest *one, const manifest *other);
