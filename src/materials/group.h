// Sorts the pictures of one folder or zip file into texture sets.
#pragma once

#include "materials/container.h"
#include "materials/naming.h"

typedef struct found_set {
    material_source source; // with only its container and maps filled in
    words name;             // from its files or, if that says more, from its folder
} found_set;

typedef struct found_sets {
    found_set *at;
    int count;
} found_sets;

// Appends each set that has a colour map, and warns of those that have none. If `only` names one of
// the files, appends just the set of that file, and prefers that file to others with the same map.
bool group_into_sets(job *job, const char *container, const container_listing *files, const char *only,
                     found_sets *sets);
