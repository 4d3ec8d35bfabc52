// The lines of `knoll edit` that are edits.
#pragma once

#include "server/words.h"
#include "world/protocol.h"

// clang-format off
#define SCRIPT_EDITS(X) \
    X(raise, "X Z RADIUS METRES", EDIT_RAISE, read_amount) \
    X(lower, "X Z RADIUS METRES", EDIT_RAISE, read_depth) \
    X(flatten, "X Z RADIUS HEIGHT", EDIT_FLATTEN, read_amount) \
    X(smooth, "X Z RADIUS", EDIT_SMOOTH, read_dab) \
    X(paint, "X Z RADIUS LAYER", EDIT_PAINT, read_paint) \
    X(unpaint, "X Z RADIUS", EDIT_PAINT, read_dab) \
    X(plant, "X Z RADIUS DENSITY", EDIT_PLANTS, read_density) \
    X(dig, "X Y Z RADIUS [X Y Z]", EDIT_DIG, read_bore) \
    X(fill, "X Y Z RADIUS [X Y Z]", EDIT_FILL, read_bore) \
    X(road, "ID WIDTH SHOULDER LAYER|- X Y Z X Y Z...", EDIT_ROAD, read_road) \
    X(unroad, "ID", EDIT_ROAD, read_id) \
    X(place, "ID MODEL X Y Z [YAW [SCALE]]", EDIT_PLACE, read_place) \
    X(move, "ID X Y Z [YAW [SCALE]]", EDIT_MOVE, read_move) \
    X(remove, "ID", EDIT_REMOVE, read_id) \
    X(lock, "ID", EDIT_LOCK, read_id) \
    X(unlock, "ID", EDIT_UNLOCK, read_id) \
    X(set, "wind-direction|wind-strength|wind-gusts|gust-speed VALUE", EDIT_SETTING, read_setting) \
    X(undo, "", EDIT_UNDO, read_nothing) \
    X(redo, "", EDIT_REDO, read_nothing)
// clang-format on

typedef struct script {
    words words;
    const layer_names *layers;
    int32_t strength, hardness;

    // For a Y given as "ground".
    int32_t (*ground_at)(void *user, int32_t x_mm, int32_t z_mm);
    void *user;
} script;

// Reads the operands of the edit with this index in SCRIPT_EDITS. A mistake fails the words.
bool script_read_edit(script *script, int index, edit *edit);
