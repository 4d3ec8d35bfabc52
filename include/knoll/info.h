// What a heightmap, material folder, texture or world holds. See docs/info.md.
#pragma once

#include "knoll/heightmap.h"

typedef struct knoll_info_desc {
    const char *path;
    bool json;                      // one JSON object, in place of lines for people
    knoll_heightmap_desc heightmap; // used if the path is one
    knoll_run_desc run;             // notes go into the result, not to its callback
} knoll_info_desc;

KNOLL_API knoll_info_desc knoll_info_defaults(void);

// Returns UTF-8 text to release with free(), or NULL after filling in `error`.
KNOLL_API char *knoll_info(const knoll_info_desc *desc, knoll_error *error);
