// One moment of a world's edits, to read at leisure, also while the world is served.
//
//     snapshot *edits = snapshot_open(job, folder, &baked);
//     land_heights(snapshot_land(edits), nodes, heights_mm);
#pragma once

#include "formats/world_folder.h"
#include "world/edit.h"

typedef struct snapshot snapshot;

// A world that was never edited gives one with no items. Fails if the edits were made on other heights.
snapshot *snapshot_open(job *job, const char *world_folder, const baked_world *world);
void snapshot_close(snapshot *snapshot); // NULL is allowed

// Any threads may read it at once, and pointers to items last until the snapshot is closed. An item that
// cannot be read fails the job.
const land *snapshot_land(const snapshot *snapshot);

const layer_names *snapshot_layers(const snapshot *snapshot);

// The keys of every item of a kind, in increasing order. Some may be all zeros again, after an undo or a
// removal. Free `*keys` with memory_free.
bool snapshot_keys(const snapshot *snapshot, item_kind kind, item_key **keys, size_t *count);
