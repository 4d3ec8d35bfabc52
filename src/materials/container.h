// A folder or a zip file, seen as a list of named files.
#pragma once

#include "base/files.h"

// Folders are searched this many levels down.
enum { CONTAINER_MAX_DEPTH = 3, CONTAINER_MAX_FILES = 20000 };

typedef struct container_entry {
    char name[512]; // relative, with forward slashes
} container_entry;

typedef struct container_listing {
    container_entry *at;
    int count;
} container_listing;

bool container_is_zip(const char *name);

// The pictures and zip files in it, sorted, leaving out what is hidden and folders of previews.
// A zip file is always listed to its full depth.
bool container_list(job *job, const char *container, int depth, container_listing *listing);
void container_listing_free(container_listing *listing);

bool container_has(job *job, const char *container, const char *name);

// Free `contents->data` with memory_free.
bool container_read(job *job, const char *container, const char *name, bytes *contents);
