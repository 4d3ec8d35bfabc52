// A replica's items, in two layers: those that the server has confirmed, and predictions over them.
#pragma once

#include "world/key_table.h"
#include "world/protocol.h"

typedef struct mirror {
    job *job;
    land confirmed, shown;
    watch watch; // as the server has acknowledged it
    key_table confirmed_items, predicted_items;
    key_table changed; // keys alone
    bool is_repredicting;
} mirror;

// The mirror must not move afterwards.
void mirror_begin(mirror *mirror, job *job, sample_reader *read_samples, void *samples_user);
void mirror_free(mirror *mirror);

// Forgets every confirmed item, and the watch.
void mirror_reset(mirror *mirror, land_grid grid);

void mirror_watch(mirror *mirror, watch watch);
void mirror_put(mirror *mirror, item_key key, const void *item);

// Drops the predictions and calls `predict` to make them again, on `shown`. Those that come out the same
// do not count as changed.
void mirror_repredict(mirror *mirror, void (*predict)(void *user), void *user);
