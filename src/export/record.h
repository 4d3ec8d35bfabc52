// What an export leaves in its folder for the next one: the files that are Knoll's, and the layers' ids.
#pragma once

#include "base/staging.h"
#include "formats/manifest.h"

#include <jansson.h>

typedef struct export_record {
    job *job;
    const char *folder, *target;
    json_t *earlier; // NULL in a new folder
    // For each of the manifest's layers: the id that its name had last time, or else the lowest free one.
    int layer_ids[MAX_LAYERS];
    int id_count; // the highest and one; a layer that has left the recipe leaves a gap
} export_record;

// Fails if the folder holds another target. Close it even after a failure.
bool record_open(job *job, const char *folder, const char *target, const manifest *manifest,
                 export_record *record);
void record_close(export_record *record);

// Every file under a folder, by its relative name, as the keys of an object that the caller owns.
json_t *folder_list_files(job *job, const char *folder);

// Commits the output, unless that would replace a file that no export wrote. Then removes what the last
// export wrote and this one did not.
bool record_commit(const export_record *record, const manifest *manifest, staging *output);
