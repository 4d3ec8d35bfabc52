#include "store/restore.h"

#include <string.h>

static bool lies_in(const land_grid *grid, item_kind kind, const any_item *object, rect nodes) {
    if (kind == ITEM_SETTING) {
        return area_holds(nodes, grid->nodes);
    }
    if (items_equal(kind, object, NULL) || area_holds(nodes, grid->nodes)) {
        return true;
    }
    point_mm at = object->prop.pose.at;
    return area_holds(nodes, kind == ITEM_ROAD ? road_area(grid, &object->road)
                                               : (rect){at.x / grid->cell_mm, at.z / grid->cell_mm, 1, 1});
}

static void restore_chunk(const land *land, item_key key, const uint32_t *past, rect nodes) {
    int side = key_kind(key) == ITEM_CAVE ? CAVE_SIDE : CHUNK_SIDE;
    chunk_place place = key_place(key);
    rect piece = area_overlap(nodes, area_of_squares((rect){place.x, place.z, 1, 1}, side));
    uint32_t *chunk = area_is_empty(piece) ? NULL : land->write(land->user, key);
    for (int level = 0; chunk && level < CHUNK_NODES; level += side * side) {
        for (int z = piece.y; z < piece.y + piece.height; z++) {
            int start = level + z % side * side + piece.x % side;
            memcpy(chunk + start, past + start, sizeof *chunk * piece.width);
        }
    }
}

void restore_item(const land *land, item_key key, const any_item *past, rect nodes) {
    item_kind kind = key_kind(key);
    if (!kind_is_object(kind)) {
        restore_chunk(land, key, past->words, nodes);
        return;
    }
    bool applies =
        lies_in(&land->grid, kind, past, nodes) && lies_in(&land->grid, kind, land_item(land, key), nodes);
    void *object = applies ? land->write(land->user, key) : NULL;
    if (object) {
        item_copy(kind, object, past);
    }
}
