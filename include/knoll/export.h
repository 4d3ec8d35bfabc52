// Writes a world out for other programs. See docs/exporting.md.
#pragma once

#include "knoll/common.h"

typedef struct knoll_export_desc {
    const char *world;  // a world's folder
    const char *target; // one of knoll_export_target's names
    const char *output; // a folder; files in it that the export does not write are left alone
    knoll_run_desc run;
} knoll_export_desc;

// To "images".
KNOLL_API knoll_export_desc knoll_export_defaults(void);

// The name of each target from 0, and then NULL.
KNOLL_API const char *knoll_export_target(int index);

// After a failure or a cancellation, earlier files are as they were.
KNOLL_API bool knoll_export(const knoll_export_desc *desc, knoll_error *error);
