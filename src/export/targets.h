// The export targets. Each has a file here, and a line in EXPORT_TARGETS.
#pragma once

#include "base/staging.h"
#include "formats/world_folder.h"
#include "knoll/export.h"

typedef struct export_work {
    job *job;
    const knoll_export_desc *desc;
    const baked_world *world;
    staging *output; // committed if the target succeeds
} export_work;

#define EXPORT_TARGETS(X) X(images)

// Each begins its own stages of the job.
#define DECLARE_EXPORT(name) bool export_##name(const export_work *work);
EXPORT_TARGETS(DECLARE_EXPORT)
