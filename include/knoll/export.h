// Writes a world out for other programs. See docs/exporting.md.
#pragma once

#include "knoll/common.h"
#include "knoll/compress.h"

// In world space: metres east of the west edge, and south of the north edge.
typedef struct knoll_region {
    double west_m, north_m, east_m, south_m;
} knoll_region;

typedef struct knoll_export_desc {
    const char *world;  // a world's folder; it may be served meanwhile
    const char *target; // one of knoll_export_target's names
    const char *output; // a folder; only what an earlier export wrote there is replaced

    knoll_region region;       // all zeros: the whole world
    double spacing_m;          // between heights; 0: the heightmap's, or the edits' where there are some
    int tile_size;             // the most heights on a side of one tile; 0: the target's own limit
    int max_plants;            // -1: the target's own limit
    knoll_container container; // of the textures of "images": KTX2 or DDS

    knoll_run_desc run;
} knoll_export_desc;

// To "images", in KTX2.
KNOLL_API knoll_export_desc knoll_export_defaults(void);

// The name of each target from 0, and then NULL.
KNOLL_API const char *knoll_export_target(int index);

// The numbers to enter in the engine come as notes. After a failure or a cancellation, earlier files
// are as they were.
KNOLL_API bool knoll_export(const knoll_export_desc *desc, knoll_error *error);
