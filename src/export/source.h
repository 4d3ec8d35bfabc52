// What every target reads: a region of a world, with one moment of its edits, on any grid.
#pragma once

#include "export/cave_holes.h"
#include "knoll/export.h"

// It points into itself, so it must not be moved once opened.
typedef struct export_source {
    job *job;
    baked_world world;
    edited_ground edits;
    cave_holes caves;
    bool is_edited; // the region is sculpted or painted

    knoll_region region;
    double extent_x_m, extent_z_m; // of the region
    // What was asked for, or else what keeps the detail: between heights, and between weights.
    double spacing_x_m, spacing_z_m;
    double texel_x_m, texel_z_m;
} export_source;

// Close it even after a failure.
bool source_open(job *job, const knoll_export_desc *desc, export_source *source);
void source_close(export_source *source);

// Finds the caves and chooses the spacing, as all that follows needs. 0 asks for no spacing.
bool source_fit(export_source *source, double asked_spacing_m);

static inline int source_layer_count(const export_source *source) {
    return source->world.manifest.rules.layer_count;
}

static inline bool source_may_have_holes(const export_source *source) {
    return source->world.manifest.has_holes || source->caves.has_caves;
}

static inline bool source_has_colours(const export_source *source) {
    return source->world.manifest.colour_strength > 0;
}

// From corner to corner of the region in so many cells: their corners, or their centres.
point_grid source_corners(const export_source *source, double cells_x, double cells_z);
point_grid source_centres(const export_source *source, double cells_x, double cells_z);

enum { PATCH_SIDE = 128 };

// Runs on any thread. It may change the patch. False only after failing the job.
typedef bool patch_receiver(void *user, const ground_patch *patch);

typedef struct ground_walk {
    point_grid grid;
    rect area;
    int parts; // ground_parts
    int apron; // points that can be read around each patch
    patch_receiver *receive;
    void *user;
} ground_walk;

// Hands over the area in patches of at most PATCH_SIDE. Only the bake's tiles under it are read, and a
// point's values do not depend on the area. Not for use inside parallel_for. Past the world's edge the last
// values repeat.
bool source_walk(const export_source *source, const ground_walk *walk);

// About how far walks over so many points advance the job's stage.
uint64_t walk_steps(double points);

// The lowest and highest of an area's heights.
bool source_height_range(const export_source *source, point_grid grid, rect area, height_range *range);
