// Digging and adding rock. The ground's heights stay as they are: two distance fields lie over them.
#include "world/brushes.h"

point_mm nearest_on_segment(point_mm from, point_mm to, int64_t x_mm, int64_t y_mm, int64_t z_mm,
                            bool in_plan) {
    int64_t along[3] = {to.x - from.x, to.y - from.y, to.z - from.z};
    int64_t rise = in_plan ? 0 : along[1];
    int64_t length_squared = along[0] * along[0] + rise * rise + along[2] * along[2];
    int64_t projected = (x_mm - from.x) * along[0] + (y_mm - from.y) * rise + (z_mm - from.z) * along[2];
    int32_t part = (int32_t)(CLAMP(projected, 0, length_squared) * ONE / MAX(length_squared, 1));
    return (point_mm){from.x + weighted(along[0], part), from.y + weighted(along[1], part),
                      from.z + weighted(along[2], part)};
}

static int64_t reach_mm(const land_grid *grid, const bore *bore) {
    return bore->radius_mm + CAVE_REACH / CAVE_CELL * grid->cell_mm;
}

rect bore_area(const land_grid *grid, const bore *bore) {
    int64_t reach = reach_mm(grid, bore);
    return land_nodes_over(grid, MIN(bore->from.x, bore->to.x) - reach, MIN(bore->from.z, bore->to.z) - reach,
                           MAX(bore->from.x, bore->to.x) + reach, MAX(bore->from.z, bore->to.z) + reach);
}

static int64_t distance_to_axis_mm(const land_grid *grid, const bore *bore, int x, int y, int z) {
    int64_t cell = grid->cell_mm;
    point_mm near = nearest_on_segment(bore->from, bore->to, x * cell, y * cell, z * cell, false);
    return length_mm(x * cell - near.x, y * cell - near.y, z * cell - near.z);
}

static void bore_node(cave_node *node, int64_t outside, bool digs) {
    int16_t depth = (int16_t)CLAMP(CAVE_REACH - outside, 0, 2 * CAVE_REACH);
    if (digs) {
        node->dug = MAX(node->dug, depth);
    } else {
        node->added = MAX(node->added, depth);
        node->dug = MIN(node->dug, 2 * CAVE_REACH - depth);
    }
}

static void bore_chunk(const land *land, const bore *bore, bool digs, rect piece, int level) {
    const land_grid *grid = &land->grid;
    chunk_place place = {piece.x / CAVE_SIDE, level, piece.y / CAVE_SIDE};
    int half = CAVE_SIDE / 2;
    int64_t from_middle = distance_to_axis_mm(grid, bore, place.x * CAVE_SIDE + half,
                                              level * CAVE_SIDE + half, place.z * CAVE_SIDE + half);
    if (from_middle > reach_mm(grid, bore) + CAVE_SIDE * grid->cell_mm) {
        return;
    }
    cave_node *chunk = NULL; // made by the first node that is in reach
    for (int y = 0; y < CAVE_SIDE; y++) {
        for (int z = piece.y; z < piece.y + piece.height; z++) {
            for (int x = piece.x; x < piece.x + piece.width; x++) {
                int64_t distance_mm = distance_to_axis_mm(grid, bore, x, level * CAVE_SIDE + y, z);
                if (distance_mm >= reach_mm(grid, bore)) {
                    continue;
                }
                if (!chunk && !(chunk = land->write(land->user, chunk_key(ITEM_CAVE, place)))) {
                    return;
                }
                bore_node(&chunk[(y * CAVE_SIDE + z % CAVE_SIDE) * CAVE_SIDE + x % CAVE_SIDE],
                          (distance_mm - bore->radius_mm) * CAVE_CELL / grid->cell_mm, digs);
            }
        }
    }
}

void bore_apply(const land *land, const bore *bore, bool digs) {
    int64_t reach = reach_mm(&land->grid, bore);
    int64_t chunk_mm = CAVE_SIDE * land->grid.cell_mm;
    int lowest = (int)divide_down(MIN(bore->from.y, bore->to.y) - reach, chunk_mm);
    int highest = (int)divide_down(MAX(bore->from.y, bore->to.y) + reach, chunk_mm);
    rect area = bore_area(&land->grid, bore);
    for (rect piece = {0}; area_next_piece(area, CAVE_SIDE, &piece);) {
        for (int level = lowest; level <= highest; level++) {
            bore_chunk(land, bore, digs, piece, level);
        }
    }
}
