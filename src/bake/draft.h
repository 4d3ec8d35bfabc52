// A bake in the making, in a hidden folder beside the finished ones. Only one job may hold it.
// Among ranks the leader keeps it, and the others only write shards and pictures into it.
#pragma once

#include "base/staging.h"
#include "formats/world_folder.h"

typedef struct draft {
    job *job;
    path folder; // the world's
    bool created_folder;
    bool may_rebase; // edits made on other heights are moved onto these
    bool is_fresh;   // nothing is kept from earlier bakes
    int lock;        // a descriptor; -1 until it is held

    bool has_current;
    baked_world current; // what the pointer names
    baked_world world;   // the draft, whose manifest the caller fills in

    staging beside; // what goes into the world's folder with it, such as its pictures

    bool kept[PART_COUNT]; // taken whole from the current bake
    bool worth_resuming, warned_of_space;
} draft;

// Refuses a folder where a bake would replace something that Knoll did not write.
// NULL after failing the job.   ON_EXIT(draft_close) draft *draft = draft_open(job, folder);
draft *draft_open(job *job, const char *folder);

// For a manifest with only its samples, texels and count of layers: checks that the disk should hold the
// parts that no earlier bake can give.
bool draft_check_space_early(draft *draft);

// Call it once the manifest has its sizes and keys. Unless it is fresh, takes over the shards of the current
// bake, and of an interrupted one, whose keys are the same. Then checks that the rest should fit the disk.
bool draft_begin(draft *draft);

// Makes the draft the world's current bake. The bake that it replaces stays, for those who are still
// reading it; older ones are removed.
bool draft_publish(draft *draft);

// Removes an unpublished draft, unless it is large enough to resume.
void draft_close(draft **address);
