// The bake with the edits over it, read on grids of any coarseness. It also builds as WASM.
// Calls that return false lack a tile, or have failed the job.
#pragma once

#include "formats/tiles.h"
#include "world/land.h"

// Point (column, row) lies at (x_m + column * step_x_m, z_m + row * step_z_m). Values are in packed rows.
typedef struct sample_grid {
    double x_m, z_m, step_x_m, step_z_m;
    int columns, rows;
} sample_grid;

typedef struct ground_source {
    const manifest *manifest;

    // A height_tile, or for another set the inflated tile. NULL if it is not at hand. The pointer need
    // last only until the next call.
    const void *(*tile)(void *user, tile_id tile);
    void *user;

    // Coarse chunks stand in for absent fine ones.
    const land *land;
    const layer_names *painted_layers;
} ground_source;

// Point (x, y) is node (x, y) * 2^level.
typedef struct node_grid {
    int level;
    rect points;
} node_grid;

enum { COARSEST_NODE_LEVEL = 14 };

static inline double node_spacing_m(const ground_source *source, int level) {
    return source->land->grid.cell_mm * 1e-3 * (1 << level);
}

static inline sample_grid node_places(const ground_source *source, node_grid grid) {
    double step_m = node_spacing_m(source, grid.level);
    rect points = grid.points;
    return (sample_grid){points.x * step_m, points.y * step_m, step_m, step_m, points.width, points.height};
}

static inline rect nodes_under(node_grid grid) {
    return area_of_squares(grid.points, 1 << grid.level);
}

// baked_ground.c

// As a sample_reader, for a level of the baked heights.
bool source_samples(const ground_source *source, int level, rect samples, int32_t *heights_mm);

bool source_base_heights(const ground_source *source, node_grid grid, int32_t *heights_mm);

// One map of a set, filtered, from 0 to 1.
typedef VECTOR(float, 4) texel_channels;
bool source_texels(job *job, const ground_source *source, tile_set set, int map, sample_grid grid,
                   texel_channels *texels);

// The square root of the upstream area, out of a texel of the masks.
float baked_stream_width(const manifest *manifest, texel_channels masks);

// The distance to the sea is not baked, so it is judged from the height and its rise a metre each way.
float judged_shore_m(const manifest *manifest, float height_m, float east, float south);

// Whether any rule reads a mask_id, or MASK_COUNT + the number of a mask image.
bool rules_read_mask(const rule_set *rules, int mask);

// edited_nodes.c

// Reads single nodes, quickly when they come in runs. Start with only the land. It must not outlast the
// land's pointers. Beyond the world the nodes on its edge repeat.
typedef struct node_reader {
    const land *land;
    chunk_place column;
    uint32_t known_kinds; // a bit for each of the column's items that has been looked up
    const void *items[ITEM_COARSE + 1];
} node_reader;

int32_t node_delta_mm(node_reader *reader, int x, int z);
paint_node node_paint(node_reader *reader, int x, int z);
int32_t node_plants(node_reader *reader, int x, int z);

// Both return whether any is not zero.
bool source_deltas(const ground_source *source, node_grid grid, int32_t *deltas_mm);
bool source_add_deltas(const ground_source *source, const sample_grid *grid, float *heights_m);
