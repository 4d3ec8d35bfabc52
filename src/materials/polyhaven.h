// Texture sets from Poly Haven's public API, downloaded once into the user's cache.
#pragma once

#include "base/files.h"

typedef struct polyhaven_asset {
    path folder;  // holds the set's maps and nothing else that is a picture
    float size_m; // of the longer side; 0 if the service gives none
} polyhaven_asset;

// Uses no network if the set is cached and whole. Notes the credit that the service asks for.
// KNOLL_POLYHAVEN_URL names another server with the same interface.
bool polyhaven_fetch(job *job, const char *id, polyhaven_asset *asset);
