// Smoothing draws the ground toward a quadratic B-spline over the mean heights of a few boxes. The boxes
// grow with the brush, so a wide one removes wide bumps. A slope is kept, and nothing can overshoot.
#include "world/brushes.h"

enum { MIDDLE = SMOOTH_SIDE / 2, BOXES = SMOOTH_SIDE * SMOOTH_SIDE };

typedef struct boxes {
    int side;   // odd, so that a box has a node at its centre
    rect nodes; // of them all, not cut to the world
} boxes;

static boxes boxes_of(const land_grid *grid, const dab *dab) {
    int side = DIVIDE_UP(dab->radius_mm, grid->cell_mm * (MIDDLE - 1)) | 1;
    int half = MIDDLE * side + side / 2;
    int x = (dab->x_mm + grid->cell_mm / 2) / grid->cell_mm;
    int z = (dab->z_mm + grid->cell_mm / 2) / grid->cell_mm;
    return (boxes){side, area_between(x - half, z - half, x + half, z + half)};
}

rect smooth_reach(const land_grid *grid, const dab *dab) {
    return area_overlap(boxes_of(grid, dab).nodes, grid->nodes);
}

bool smooth_survey(const land *land, dab *dab) {
    boxes boxes = boxes_of(&land->grid, dab);
    rect reach = smooth_reach(&land->grid, dab);
    int64_t sums[BOXES] = {0};
    int32_t counts[BOXES] = {0};
    for (rect piece = {0}; area_next_piece(reach, CHUNK_SIDE, &piece);) {
        int32_t heights[CHUNK_NODES];
        if (!land_heights(land, piece, heights)) {
            return false;
        }
        int across[CHUNK_SIDE];
        for (int x = 0; x < piece.width; x++) {
            across[x] = (piece.x + x - boxes.nodes.x) / boxes.side;
        }
        for (int z = 0; z < piece.height; z++) {
            int row = (piece.y + z - boxes.nodes.y) / boxes.side * SMOOTH_SIDE;
            for (int x = 0; x < piece.width; x++) {
                sums[row + across[x]] += heights[z * piece.width + x];
                counts[row + across[x]]++;
            }
        }
    }
    // A box beyond the world's edge repeats the nearest one inside.
    rect filled = area_in_squares(
        (rect){reach.x - boxes.nodes.x, reach.y - boxes.nodes.y, reach.width, reach.height}, boxes.side);
    for (int i = 0; i < BOXES; i++) {
        int box = CLAMP(i / SMOOTH_SIDE, filled.y, filled.y + filled.height - 1) * SMOOTH_SIDE +
                  CLAMP(i % SMOOTH_SIDE, filled.x, filled.x + filled.width - 1);
        dab->smooth_heights_mm[i] = (int32_t)divide_down(sums[box] + counts[box] / 2, counts[box]);
    }
    return true;
}

typedef struct spline_taps {
    int first;
    int64_t weights[3]; // they total ONE
} spline_taps;

static spline_taps spline_at(int nodes_in, int side) {
    int held = CLAMP(nodes_in, side, (SMOOTH_SIDE - 1) * side - 1);
    int64_t t = (2 * (held % side) + 1) * ONE / (2 * side);
    int64_t before = (ONE - t) * (ONE - t) / (2 * ONE);
    int64_t after = t * t / (2 * ONE);
    return (spline_taps){held / side - 1, {before, ONE - before - after, after}};
}

void smooth_targets(const land_grid *grid, const dab *dab, stamp *stamp) {
    boxes boxes = boxes_of(grid, dab);
    rect piece = stamp->piece;
    spline_taps across[CHUNK_SIDE];
    for (int x = 0; x < piece.width; x++) {
        across[x] = spline_at(piece.x + x - boxes.nodes.x, boxes.side);
    }
    for (int z = 0; z < piece.height; z++) {
        spline_taps down = spline_at(piece.y + z - boxes.nodes.y, boxes.side);
        int64_t row[SMOOTH_SIDE] = {0};
        for (int i = 0; i < 3 * SMOOTH_SIDE; i++) {
            row[i % SMOOTH_SIDE] +=
                down.weights[i / SMOOTH_SIDE] * dab->smooth_heights_mm[down.first * SMOOTH_SIDE + i];
        }
        for (int x = 0; x < piece.width; x++) {
            int64_t sum = ONE * ONE / 2;
            for (int i = 0; i < 3; i++) {
                sum += across[x].weights[i] * row[across[x].first + i];
            }
            stamp->targets_mm[z * piece.width + x] = (int32_t)(sum >> 2 * ONE_BITS);
        }
    }
}
