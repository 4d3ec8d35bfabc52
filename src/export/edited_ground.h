// Lays one moment of a world's edits over patches of its baked ground.
#pragma once

#include "export/patch.h"
#include "store/snapshot.h"

typedef struct edited_ground {
    job *job;
    const baked_world *world;
    snapshot *snapshot;
    const land *land;
    struct edit_worker *workers; // NULL if no ground was ever sculpted or painted
} edited_ground;

// Close it even after a failure.
bool edited_ground_open(job *job, const char *folder, const baked_world *world, edited_ground *edits);
void edited_ground_close(edited_ground *edits);

// Whether any of these nodes is sculpted or painted.
bool edited_ground_touches(const edited_ground *edits, rect nodes);

// Changes the heights and the weights of a whole patch, not of a view.
bool edited_ground_apply(const edited_ground *edits, int worker, const ground_patch *patch);
