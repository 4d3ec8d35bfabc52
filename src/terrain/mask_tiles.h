// Masks for a rectangle of any grid over a surveyed terrain.
//
// Each mask is worked out on the pyramid level that suits its radius and the grid's spacing, and
// then interpolated with a cubic. A point's value does not depend on the rectangle around it, so
// any tiling gives the same bytes, on any device.
#pragma once

#include "kernels/run/compute.h"
#include "terrain/survey.h"

// Point (x, y) lies at origin + (x, y) * spacing.
typedef struct mask_grid {
    double origin_x_m, origin_z_m, spacing_x_m, spacing_z_m;
} mask_grid;

// The field's own samples; and the centres of `width` by `height` texels that cover its extent.
mask_grid mask_grid_of_samples(const heightfield *field);
mask_grid mask_grid_of_texels(const heightfield *field, int width, int height);

// With this side a tile's masks stay in a CPU's cache. A GPU wants about 1024.
enum { MASK_TILE_SIDE = 128, MASK_TILE_MAX_SIDE = 4096 };

typedef struct mask_tiles_desc {
    const survey *survey;
    mask_grid grid;
    uint32_t wanted; // MASK_BITs, among those of the survey
    int side;        // no rectangle will be wider or higher
} mask_tiles_desc;

typedef struct mask_tiles mask_tiles;

// For all of a job's workers. It is freed with the device's buffers. NULL after failing the job.
mask_tiles *mask_tiles_create(job *job, compute_device *device, const mask_tiles_desc *desc);

// A float plane for each mask_id. Planes that were not wanted hold anything.
typedef struct mask_tile {
    compute_buffer buffer;
    int stride, plane; // elements from row to row, and from plane to plane
} mask_tile;

// Queues the kernels on the worker's queue. The masks stay on the device, for the next kernel,
// until this worker fills another tile. `area` may reach past the map's edges, where the ground
// continues. For statistics, fill small windows of the real grid: a coarse grid is smoothed.
bool mask_tiles_fill(mask_tiles *tiles, int worker, rect area, mask_tile *tile);

// The same, and then waits until mask_tile_values can read them.
bool mask_tiles_fetch(mask_tiles *tiles, int worker, rect area, mask_tile *tile);

static inline float *mask_tile_values(const mask_tile *tile, mask_id mask) {
    return (float *)tile->buffer.host + (size_t)mask * (size_t)tile->plane;
}

// The estimate that compute_run asks for.
double mask_core_seconds(uint32_t wanted, double point_count);
