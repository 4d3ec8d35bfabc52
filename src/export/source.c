#include "export/source.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "export/baked_ground.h"
#include "export/colours.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

// Edits make the default grid finer only up to this many cells a side: one stroke on a vast world
// should not ask for billions of heights.
enum { MOST_CELLS_FOR_EDITS = 8192 };

#define WIDEST_SPACING_FOR_CAVES_M 64.0

static bool choose_region(export_source *source, const knoll_export_desc *desc) {
    const manifest *manifest = &source->world.manifest;
    knoll_region whole = {0, 0, manifest_extent_x_m(manifest), manifest_extent_z_m(manifest)};
    knoll_region asked = desc->region;
    bool is_whole = asked.west_m == 0 && asked.north_m == 0 && asked.east_m == 0 && asked.south_m == 0;
    knoll_region region =
        is_whole ? whole
                 : (knoll_region){MAX(0, asked.west_m), MAX(0, asked.north_m),
                                  MIN(whole.east_m, asked.east_m), MIN(whole.south_m, asked.south_m)};
    source->region = region;
    source->extent_x_m = region.east_m - region.west_m;
    source->extent_z_m = region.south_m - region.north_m;
    if (!(source->extent_x_m > 0 && source->extent_z_m > 0)) {
        return job_fail(source->job, KNOLL_ERROR_INPUT,
                        "%s: the region holds none of the world, which is 0,0,%.9g,%.9g", desc->world,
                        whole.east_m, whole.south_m);
    }
    if (asked.west_m < 0 || asked.north_m < 0 || asked.east_m > whole.east_m + 1 ||
        asked.south_m > whole.south_m + 1) {
        job_note(source->job, KNOLL_NOTE_WARNING,
                 "the region leaves the world, and is cut to %.9g,%.9g,%.9g,%.9g", region.west_m,
                 region.north_m, region.east_m, region.south_m);
    }
    return true;
}

static double spacing_for_edits(const export_source *source) {
    const manifest *manifest = &source->world.manifest;
    double cell_m = source->edits.land->grid.cell_mm / 1000.0;
    double finest_m = fmax(source->extent_x_m, source->extent_z_m) / MOST_CELLS_FOR_EDITS;
    if (fmin(finest_m, fmax(manifest->cell_x_m, manifest->cell_z_m)) > cell_m) {
        job_note(source->job, KNOLL_NOTE_WARNING,
                 "the edits lie %g m apart, which is too fine for so much ground; to keep all their detail, "
                 "export a --region of at most %g m, or give --spacing %g",
                 cell_m, cell_m * MOST_CELLS_FOR_EDITS, cell_m);
    }
    return fmax(cell_m, finest_m);
}

static void choose_spacing(export_source *source, double asked_m) {
    const manifest *manifest = &source->world.manifest;
    if (asked_m > 0) {
        source->spacing_x_m = source->spacing_z_m = source->texel_x_m = source->texel_z_m = asked_m;
        return;
    }
    double edits_m = source->is_edited || source->caves.has_caves ? spacing_for_edits(source) : INFINITY;
    source->spacing_x_m = fmin(manifest->cell_x_m, edits_m);
    source->spacing_z_m = fmin(manifest->cell_z_m, edits_m);
    source->texel_x_m = fmin(manifest_extent_x_m(manifest) / manifest->texels.width, edits_m);
    source->texel_z_m = fmin(manifest_extent_z_m(manifest) / manifest->texels.height, edits_m);
}

bool source_open(job *job, const knoll_export_desc *desc, export_source *source) {
    source->job = job;
    return world_open(job, desc->world, &source->world) && choose_region(source, desc) &&
           edited_ground_open(job, desc->world, &source->world, &source->edits);
}

bool source_fit(export_source *source, double asked_spacing_m) {
    job *job = source->job;
    knoll_region region = source->region;
    rect nodes = land_nodes_over(&source->edits.land->grid, llround(region.west_m * 1000),
                                 llround(region.north_m * 1000), llround(region.east_m * 1000),
                                 llround(region.south_m * 1000));
    if (!cave_holes_find(&source->edits, nodes, &source->caves)) {
        return false;
    }
    source->is_edited = edited_ground_touches(&source->edits, nodes);
    choose_spacing(source, asked_spacing_m);
    if (source->caves.has_caves &&
        fmax(source->spacing_x_m, source->spacing_z_m) > WIDEST_SPACING_FOR_CAVES_M) {
        job_note(
            job, KNOLL_NOTE_WARNING,
            "caves are left out, as heights more than %g m apart cannot show their mouths; export a --region",
            WIDEST_SPACING_FOR_CAVES_M);
        cave_holes_free(&source->caves);
        source->caves.has_caves = false;
    }
    return job_ok(job);
}

void source_close(export_source *source) {
    cave_holes_free(&source->caves);
    edited_ground_close(&source->edits);
}

point_grid source_corners(const export_source *source, double cells_x, double cells_z) {
    return (point_grid){source->region.west_m, source->region.north_m, source->extent_x_m / cells_x,
                        source->extent_z_m / cells_z};
}

point_grid source_centres(const export_source *source, double cells_x, double cells_z) {
    point_grid grid = source_corners(source, cells_x, cells_z);
    return (point_grid){grid_x_m(grid, 0.5), grid_z_m(grid, 0.5), grid.step_x_m, grid.step_z_m};
}

typedef struct walker {
    const export_source *source;
    const ground_walk *walk;
    int parts;
    baked_ground baked;
} walker;

static bool apply_edits(const export_source *source, int worker, const ground_patch *patch) {
    if (!patch->gains) {
        return edited_ground_apply(&source->edits, worker, patch);
    }
    size_t size = (size_t)patch->layer_count * patch->plane;
    SCOPED uint8_t *baked_weights = ALLOC(source->job, uint8_t, size);
    if (!baked_weights) {
        return false;
    }
    memcpy(baked_weights, patch->weights, size);
    bool applied = edited_ground_apply(&source->edits, worker, patch);
    colours_find_gains(&source->world.manifest, baked_weights, patch);
    return applied;
}

static bool walk_patch(void *context, int index, int worker) {
    const walker *walker = context;
    const export_source *source = walker->source;
    const ground_walk *walk = walker->walk;
    rect area = tile_area(walk->area.width, walk->area.height, PATCH_SIDE, index);
    area.x += walk->area.x;
    area.y += walk->area.y;
    ON_EXIT(patch_free) ground_patch whole = {0};
    if (!patch_create(source->job, walk->grid, rect_grown(area, walk->apron), walker->parts,
                      source_layer_count(source), &whole) ||
        !baked_ground_fill(&walker->baked, &whole) ||
        !(walk->parts & GROUND_AS_BAKED || apply_edits(source, worker, &whole))) {
        return false;
    }
    if (whole.holes) {
        cave_holes_mark(&source->caves, &whole);
    }
    ground_patch inner = patch_part(&whole, area);
    return walk->receive(walk->user, &inner);
}

bool source_walk(const export_source *source, const ground_walk *walk) {
    walker walker = {source, walk, walk->parts};
    if (!source_has_colours(source)) {
        walker.parts &= ~(GROUND_COLOURS | GROUND_GAINS);
    } else if (walk->parts & GROUND_GAINS) {
        walker.parts |= GROUND_COLOURS | GROUND_WEIGHTS;
    }
    bool walked = baked_ground_load(source->job, &source->world, walk->grid,
                                    rect_grown(walk->area, walk->apron), walker.parts, &walker.baked) &&
                  parallel_for(source->job, tile_count(walk->area.width, walk->area.height, PATCH_SIDE),
                               walk_patch, &walker);
    baked_ground_free(&walker.baked);
    return walked;
}

uint64_t walk_steps(double points) {
    return (uint64_t)(1.5 * points / (PATCH_SIDE * PATCH_SIDE)) + 1;
}

typedef struct range_finder {
    pthread_mutex_t lock;
    height_range *range;
} range_finder;

static bool widen_range(void *user, const ground_patch *patch) {
    range_finder *finder = user;
    height_range own = {INFINITY, -INFINITY};
    for (int at = 0; at < patch->plane; at++) {
        own =
            (height_range){MIN(own.lowest_m, patch->heights_m[at]), MAX(own.highest_m, patch->heights_m[at])};
    }
    pthread_mutex_lock(&finder->lock);
    *finder->range = (height_range){MIN(own.lowest_m, finder->range->lowest_m),
                                    MAX(own.highest_m, finder->range->highest_m)};
    pthread_mutex_unlock(&finder->lock);
    return true;
}

bool source_height_range(const export_source *source, point_grid grid, rect area, height_range *range) {
    enum { BLOCK_SIDE = 16 * PATCH_SIDE };
    *range = (height_range){INFINITY, -INFINITY};
    range_finder finder = {PTHREAD_MUTEX_INITIALIZER, range};
    bool found = job_stage(source->job, "range", walk_steps((double)area.width * area.height));
    for (rect block = {0}; found && area_next_piece(area, BLOCK_SIDE, &block);) {
        found = source_walk(source, &(ground_walk){grid, block, GROUND_HEIGHTS, 0, widen_range, &finder});
    }
    return found;
}
