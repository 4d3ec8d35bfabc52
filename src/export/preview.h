// A picture of what the engine will have. A target shows it the very patches that it writes, after its
// own limits have been put on them, and they are interpolated as an engine does.
#pragma once

#include "base/staging.h"
#include "export/source.h"

typedef struct export_preview {
    const export_source *source;
    ground_patch padded, pixels; // the second is a view of the first

} export_preview;

// Free it even after a failure.
bool export_preview_begin(const export_source *source, export_preview *preview);
void export_preview_free(export_preview *preview);

// Takes the parts that the patch has. It needs an apron of one. Safe on any thread.
void export_preview_take(export_preview *preview, const ground_patch *patch);

bool export_preview_write(export_preview *preview, staging *output);
