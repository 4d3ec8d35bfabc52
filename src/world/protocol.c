#include "world/protocol.h"

enum { MAX_AREA_COORDINATE = 1 << 26, MAX_SAMPLES_SIDE = 1 << 24, TURN_MILLIDEG = 360 * 1000 };

void wire_put_tag(wire *writer, int tag) {
    wire_int(writer, &tag, 0, 0);
}

static void wire_limited_area(wire *wire, rect *area, int max_side) {
    wire_int(wire, &area->x, -MAX_AREA_COORDINATE, MAX_AREA_COORDINATE);
    wire_int(wire, &area->y, -MAX_AREA_COORDINATE, MAX_AREA_COORDINATE);
    wire_int(wire, &area->width, 0, max_side);
    wire_int(wire, &area->height, 0, max_side);
}

void wire_area(wire *wire, rect *area) {
    wire_limited_area(wire, area, MAX_AREA_COORDINATE);
}

void wire_sentence(wire *wire, sentence *sentence) {
    wire_text(wire, sentence->text, sizeof sentence->text);
}

void wire_hello(wire *wire, hello *hello) {
    wire_int(wire, &hello->version, 0, INT32_MAX);
    if (hello->version == PROTOCOL_VERSION) {
        wire_bytes(wire, &hello->secret, sizeof hello->secret);
        wire_u64(wire, &hello->nonce);
        wire_text(wire, hello->name, sizeof hello->name);
    }
}

void wire_numbered_edit(wire *wire, numbered_edit *numbered) {
    wire_u64(wire, &numbered->number);
    wire_u64(wire, &numbered->stroke);
    wire_edit(wire, &numbered->edit);
}

void wire_surveyed_edit(wire *wire, edit *edit) {
    wire_edit(wire, edit);
    if (edit->kind == EDIT_SMOOTH) {
        wire_grid(wire, (uint32_t *)edit->dab.smooth_heights_mm, SMOOTH_SIDE, SMOOTH_SIDE);
    }
}

void wire_watch(wire *wire, watch *watch) {
    for (int i = 0; i < WATCH_AREAS; i++) {
        wire_limited_area(wire, &watch->columns[i], MAX_WATCH_SIDE);
    }
    wire_bool(wire, &watch->wants_far);
}

void wire_presence(wire *wire, presence *presence) {
    wire_point(wire, &presence->eye);
    wire_int(wire, &presence->yaw_millideg, -TURN_MILLIDEG, TURN_MILLIDEG);
    wire_int(wire, &presence->pitch_millideg, -TURN_MILLIDEG, TURN_MILLIDEG);
    wire_point(wire, &presence->brush);
    wire_int(wire, &presence->brush_radius_mm, 0, MAX_COORDINATE_MM);
    wire_int(wire, &presence->tool, 0, UINT8_MAX);
}

void wire_visitor(wire *wire, visitor *visitor) {
    wire_u64(wire, &visitor->id);
    wire_u64(wire, &visitor->person);
    wire_text(wire, visitor->name, sizeof visitor->name);
    wire_presence(wire, &visitor->presence);
    wire->failed |= visitor->id == 0;
}

void wire_refused(wire *wire, refused_edit *refused) {
    wire_u64(wire, &refused->number);
    wire_enum(wire, &refused->why, REFUSALS);
}

void wire_progress(wire *wire, peer_progress *progress) {
    wire_u64(wire, &progress->saved);
    wire_int(wire, &progress->undoable, 0, UNDO_DEPTH);
    wire_int(wire, &progress->redoable, 0, UNDO_DEPTH);
}

void wire_land_grid(wire *wire, land_grid *grid) {
    wire_int(wire, &grid->samples_x, 2, MAX_SAMPLES_SIDE);
    wire_int(wire, &grid->samples_z, 2, MAX_SAMPLES_SIDE);
    wire_i64(wire, &grid->spacing_x_um);
    wire_i64(wire, &grid->spacing_z_um);
    wire_int(wire, &grid->cell_mm, FINEST_CELL_MM, COARSEST_CELL_MM);
    *grid = land_grid_with_cell(
        land_grid_of(grid->samples_x, grid->samples_z, grid->spacing_x_um, grid->spacing_z_um),
        grid->cell_mm);
}

void wire_welcome(wire *wire, welcome *welcome) {
    wire_bytes(wire, &welcome->secret, sizeof welcome->secret);
    wire_u64(wire, &welcome->peer);
    wire_u64(wire, &welcome->author.person);
    wire_enum(wire, &welcome->author.role, ACCESS_ROLES);
    wire_progress(wire, &welcome->progress);
    wire_refused(wire, &welcome->last_refused);
    wire_bytes(wire, &welcome->base_hash, sizeof welcome->base_hash);
    wire_land_grid(wire, &welcome->grid);
    wire_layer_names(wire, &welcome->layers);
}

void wire_answer(wire *wire, answer_line *answer) {
    wire_enum(wire, &answer->part, ANSWER_PARTS);
    wire_sentence(wire, &answer->sentence);
}

bool watch_keeps(const watch *watch, const land_grid *grid, item_key key, const void *item) {
    const prop *prop = item;
    switch (key_kind(key)) {
    case ITEM_ANCHORS:
        return false;
    case ITEM_COARSE:
        return watch->wants_far;
    case ITEM_PROP:
        return prop && prop->model[0] && watch_meets(watch, land_column_at(grid, prop->pose.at));
    case ITEM_ROAD:
    case ITEM_SETTING:
        return true;
    default:
        return watch_meets(watch, key_column(key));
    }
}
