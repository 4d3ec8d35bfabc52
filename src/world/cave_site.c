#include "world/cave_site.h"

#include <limits.h>

static const cave_node *chunk_at(const cave_site *site, int x, int level, int z) {
    chunk_place place = {site->west / CAVE_SIDE + x, level, site->north / CAVE_SIDE + z};
    return level < site->lowest || level > site->highest ? NULL
                                                         : land_item(site->land, chunk_key(ITEM_CAVE, place));
}

void cave_site_move(cave_site *site, int level) {
    if (site->bottom == (level - 1) * CAVE_SIDE) {
        return;
    }
    site->bottom = (level - 1) * CAVE_SIDE;
    for (int y = 0; y < SITE_CHUNKS; y++) {
        for (int z = 0; z < SITE_CHUNKS; z++) {
            for (int x = 0; x < SITE_CHUNKS; x++) {
                site->chunks[y][z][x] = chunk_at(site, x, level - 1 + y, z);
            }
        }
    }
}

// Follows one line of nodes down through the middle level, from the sky to the first rock.
static void descend(cave_site *site, int x, int z) {
    int32_t *under_sky = &site->under_sky[z][x];
    for (int y = 2 * CAVE_SIDE - 1; y >= CAVE_SIDE && site->bottom + y >= *under_sky - 1; y--) {
        bool is_top = site->bottom + y == *under_sky - 1;
        if (!is_top && !cave_site_node(site, x, y, z).added) {
            continue;
        }
        if (cave_site_distance(site, x, y, z) < 0) {
            *under_sky = site->bottom + y + 1;
            return;
        }
        *under_sky -= is_top;
    }
}

static void find_sky(cave_site *site) {
    for (int level = site->highest; level >= site->lowest; level--) {
        cave_site_move(site, level);
        for (rect piece = {0}; area_next_piece((rect){0, 0, SITE_SIDE, SITE_SIDE}, CAVE_SIDE, &piece);) {
            bool has_chunk = site->chunks[1][piece.y / CAVE_SIDE][piece.x / CAVE_SIDE];
            for (int i = 0; has_chunk && i < CAVE_SIDE * CAVE_SIDE; i++) {
                descend(site, piece.x + i % CAVE_SIDE, piece.y + i / CAVE_SIDE);
            }
        }
    }
}

bool cave_site_survey(cave_site *site, const land *land, const key_table *stacks, int stack_x, int stack_z) {
    site->land = land;
    site->west = (stack_x - 1) * CAVE_SIDE;
    site->north = (stack_z - 1) * CAVE_SIDE;
    site->bottom = site->lowest = INT_MAX;
    site->highest = INT_MIN;
    for (rect at = {0};
         area_next_piece((rect){stack_x - 1, stack_z - 1, SITE_CHUNKS, SITE_CHUNKS}, 1, &at);) {
        const cave_stack *stack = key_table_get(stacks, cave_stack_key(at.x, at.y));
        if (stack) {
            site->lowest = MIN(site->lowest, stack->lowest);
            site->highest = MAX(site->highest, stack->highest);
        }
    }
    if (!land_heights(land, (rect){site->west, site->north, SITE_SIDE, SITE_SIDE},
                      (int32_t *)site->ground_mm)) {
        return false;
    }
    for (int z = 0; z < SITE_SIDE; z++) {
        for (int x = 0; x < SITE_SIDE; x++) {
            site->above_ground[z][x] =
                (int32_t)__builtin_ceil((double)site->ground_mm[z][x] / land->grid.cell_mm);
            site->under_sky[z][x] = site->above_ground[z][x];
        }
    }
    find_sky(site);
    return true;
}

node_span cave_site_ground_span(const cave_site *site, int x, int z) {
    node_span span = {INT_MAX, INT_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int above = site->above_ground[z + corner / 2][x + corner % 2];
        span = (node_span){MIN(span.low, above - 1), MAX(span.high, above)};
    }
    return span;
}

static bool moves_surface(cave_site *site, int x, node_span span, int z) {
    for (int level = span.low; level <= span.high; level++) {
        if (level < site->bottom || level >= site->bottom + SITE_SIDE) {
            cave_site_move(site, (int)divide_down(level, CAVE_SIDE));
        }
        int y = level - site->bottom;
        if (cave_site_distance(site, x, y, z) != cave_site_above_ground(site, x, y, z)) {
            return true;
        }
    }
    return false;
}

bool cave_site_cuts(cave_site *site, int x, int z) {
    if (site->lowest > site->highest) {
        return false;
    }
    node_span span = cave_site_ground_span(site, x, z);
    span.low = MAX(span.low, site->lowest * CAVE_SIDE);
    span.high = MIN(span.high, (site->highest + 1) * CAVE_SIDE - 1);
    for (int corner = 0; corner < 4; corner++) {
        int node_x = x + corner % 2;
        int node_z = z + corner / 2;
        if (site->under_sky[node_z][node_x] > site->above_ground[node_z][node_x] ||
            moves_surface(site, node_x, span, node_z)) {
            return true;
        }
    }
    return false;
}
