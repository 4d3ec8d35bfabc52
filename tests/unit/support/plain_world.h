// The edited world as its definition has it, with none of the ledger's machinery: start from nothing and
// apply, in order, every edit that stands.
#pragma once

#include "store/history.h"

typedef struct plain_world {
    job *job;
    land land;
    key_table items;
} plain_world;

// Empty, over the base of `like`. It must not move afterwards.
void plain_world_begin(plain_world *world, job *job, const land *like);
void plain_world_free(plain_world *world);

// `deeds[i]` has the sequence number i + 1. Strokes are told apart by `stroke` alone.
void plain_world_live_through(plain_world *world, const deed *deeds, size_t count);
