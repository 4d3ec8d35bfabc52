#include "client/canopy.h"

#include "client/bake_reader.h"
#include "client/part.h"
#include "plants/canopy.h"
#include "render/canopy.h"
#include "world/areas.h"

#include <string.h>

enum {
    SQUARES_A_SIDE = DIVIDE_UP(MAX_CANOPY_SIDE, CANOPY_SQUARE_SIDE),
    SQUARES = SQUARES_A_SIDE * SQUARES_A_SIDE
};

static struct {
    digest key;
    bool is_edited[SQUARES]; // it outlasts bakes, as edits do
    bool is_current[SQUARES];
} canopy;

void canopy_start(void) {
    canopy.key = (digest){};
}

// A texel's slope and layers come from as far as two texels away.
static int square_at(double metres, double extent_m, int texel_count, int further) {
    return (int)CLAMP(metres / extent_m * texel_count + 2 * further, 0, texel_count - 1) / CANOPY_SQUARE_SIDE;
}

void canopy_outdate(const manifest *world, map_area area) {
    grid_size size = canopy_size(world);
    double east_m = manifest_extent_x_m(world);
    double south_m = manifest_extent_z_m(world);
    rect squares = area_between(
        square_at(area.west_m, east_m, size.width, -1), square_at(area.north_m, south_m, size.height, -1),
        square_at(area.east_m, east_m, size.width, 1), square_at(area.south_m, south_m, size.height, 1));
    for (rect square = {}; area_next_piece(squares, 1, &square);) {
        canopy.is_edited[square.y * SQUARES_A_SIDE + square.x] = true;
        canopy.is_current[square.y * SQUARES_A_SIDE + square.x] = false;
    }
}

bool canopy_is_outdated(const manifest *world) {
    return !digest_equal(canopy.key, world->part_keys[PART_CANOPY]);
}

int canopy_load(const manifest *world) {
    grid_size size = canopy_size(world);
    const uint8_t *texels = bake_whole(CANOPY_FILE, (size_t)4 * size.width * size.height);
    if (!texels) {
        return ACTIVITY_WAITING;
    }
    canopy_show(texels, size);
    canopy.key = world->part_keys[PART_CANOPY];
    memset(canopy.is_current, false, sizeof canopy.is_current);
    return ACTIVITY_CHANGED;
}

int canopy_follow_edits(const scatter_source *source) {
    grid_size size = canopy_size(source->ground.manifest);
    for (rect square = {};
         area_next_piece((rect){0, 0, size.width, size.height}, CANOPY_SQUARE_SIDE, &square);) {
        int index = square.y / CANOPY_SQUARE_SIDE * SQUARES_A_SIDE + square.x / CANOPY_SQUARE_SIDE;
        if (!canopy.is_edited[index] || canopy.is_current[index]) {
            continue;
        }
        uint8_t texels[CANOPY_SQUARE_SIDE * CANOPY_SQUARE_SIDE][4];
        if (!canopy_draw(source, square, texels, square.width)) {
            return ACTIVITY_WAITING;
        }
        canopy_replace(texels[0], square);
        canopy.is_current[index] = true;
        return ACTIVITY_CHANGED | ACTIVITY_WORKING;
    }
    return 0;
}
