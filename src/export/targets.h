// The export targets. Each has a file here, and a line in EXPORT_TARGETS.
#pragma once

#include "base/printer.h"
#include "export/preview.h"
#include "export/record.h"

typedef struct export_work {
    job *job;
    const knoll_export_desc *desc;
    const char *target;
    const export_source *source;
    const export_record *record;

    // All of these are committed if the target succeeds.
    staging *output;
    json_t *description; // terrain.json, which is all that the import scripts know of the world
    printer *text;       // README.txt: the numbers to enter
    export_preview *preview;
} export_work;

#define EXPORT_TARGETS(X) X(images) X(terrain3d) X(unity) X(unreal) X(gltf) X(web)

// Each begins its own stages of the job.
#define DECLARE_EXPORT(name) bool export_##name(const export_work *work);
EXPORT_TARGETS(DECLARE_EXPORT)

// The layer's object in the description.
static inline json_t *layer_description(const export_work *work, int layer) {
    return json_array_get(json_object_get(work->description, "layers"), layer);
}

// Where to write what will become FOLDER + NAME in the output. `folder` is empty or ends in a slash.
static inline path export_path(const export_work *work, const char *folder, const char *name) {
    path whole = path_format("%s%s", folder, name);
    return staging_path(work->output, whole.text);
}

static inline bool export_png(const export_work *work, const char *folder, const char *name,
                              const image *picture) {
    path staged = export_path(work, folder, name);
    return image_write_png(work->job, staged.text, picture);
}
