// Cuts a region into equal tiles of a size that an engine takes, from corner to corner.
#pragma once

#include "export/targets.h"

// A legal size this much coarser than what is wanted will do: 1025 heights go to 1009, not to 2017.
#define SPACING_SLACK 1.03

enum { MAX_TILES = 4096 };

// Neighbours share an edge of heights.
typedef struct tiling {
    int cells; // each way in a tile
    int across, down;
    point_grid grid;
} tiling;

// `legal_cells` rises and ends in 0. Without a tile_size, tiles have at most `usual_cells`.
bool tiling_fit(const export_work *work, const int *legal_cells, int usual_cells, tiling *tiling);

static inline int tiling_count(const tiling *tiling) {
    return tiling->across * tiling->down;
}

// The same tiles on another grid, for their texels.
tiling tiling_with_cells(const export_source *source, const tiling *tiling, int cells);

// The points of one tile, counted in reading order, and those of all.
rect tiling_points(const tiling *tiling, int tile);
rect tiling_all_points(const tiling *tiling);

// Empty for a lone tile, and otherwise such as "tiles/c2_r0/": columns east and rows south.
path tile_folder(int across, int down, int tile);
