#include "world/edit.h"

#include "world/brushes.h"

#include <string.h>

static bool is_dab(edit_kind kind) {
    return kind <= EDIT_PLANTS;
}

static bool is_bore(edit_kind kind) {
    return kind == EDIT_DIG || kind == EDIT_FILL;
}

static bool names_object(edit_kind kind) {
    return kind >= EDIT_ROAD && kind <= EDIT_SETTING;
}

const char *refusal_text(refusal refusal) {
    static const char *const texts[REFUSALS] = {
        [REFUSED_NOT] = "accepted",
        [REFUSED_RANGE] = "a value is out of range",
        [REFUSED_OUTSIDE] = "that is outside the world",
        [REFUSED_TOO_LARGE] = "that is too large for one edit",
        [REFUSED_NO_LAYER] = "the world has no such layer",
        [REFUSED_ID_TAKEN] = "another prop has that id",
        [REFUSED_NO_OBJECT] = "nothing has that id",
        [REFUSED_LOCKED] = "the prop is locked; its locker or an admin can unlock it",
        [REFUSED_TOO_MANY] = "the world is at its limit of 100,000 props or 2,000 roads",
        [REFUSED_NO_STROKE] = "there is nothing to undo or redo",
        [REFUSED_VIEW_ONLY] = "this link is for viewing; ask for an edit link",
        [REFUSED_BACKLOG] = "edits must wait until the server is reached",
    };
    return texts[refusal];
}

static void wire_dab(wire *wire, dab *dab) {
    wire_int(wire, &dab->x_mm, -MAX_COORDINATE_MM, MAX_COORDINATE_MM);
    wire_int(wire, &dab->z_mm, -MAX_COORDINATE_MM, MAX_COORDINATE_MM);
    wire_int(wire, &dab->radius_mm, 1, MAX_COORDINATE_MM);
    wire_int(wire, &dab->hardness, 0, FULL);
    wire_int(wire, &dab->strength, 0, FULL);
    wire_int(wire, &dab->value, -MAX_HEIGHT_MM, MAX_HEIGHT_MM);
}

void wire_edit(wire *wire, edit *edit) {
    wire_enum(wire, &edit->kind, EDIT_KINDS);
    if (names_object(edit->kind)) {
        wire_u64(wire, &edit->id);
    }
    if (is_dab(edit->kind)) {
        wire_dab(wire, &edit->dab);
    } else if (is_bore(edit->kind)) {
        wire_point(wire, &edit->bore.from);
        wire_point(wire, &edit->bore.to);
        wire_int(wire, &edit->bore.radius_mm, 1, MAX_COORDINATE_MM);
    } else if (edit->kind == EDIT_ROAD) {
        wire_road(wire, &edit->road);
    } else if (edit->kind == EDIT_SETTING) {
        wire_int(wire, &edit->value, INT32_MIN, INT32_MAX);
    } else if (edit->kind == EDIT_PLACE || edit->kind == EDIT_MOVE) {
        wire_pose(wire, &edit->prop.pose);
        if (edit->kind == EDIT_PLACE) {
            wire_text(wire, edit->prop.model, sizeof edit->prop.model);
        }
    }
}

static bool is_inside(const land_grid *grid, int32_t x_mm, int32_t z_mm) {
    return x_mm >= 0 && x_mm <= grid->extent_x_mm && z_mm >= 0 && z_mm <= grid->extent_z_mm;
}

static refusal check_dab(const land_grid *grid, const layer_names *layers, edit_kind kind, const dab *dab) {
    if (!is_inside(grid, dab->x_mm, dab->z_mm)) {
        return REFUSED_OUTSIDE;
    }
    if (dab->radius_mm > MAX_BRUSH_RADIUS_CELLS * grid->cell_mm) {
        return REFUSED_TOO_LARGE;
    }
    if (kind == EDIT_PAINT && (dab->value < 0 || dab->value > layers->count)) {
        return REFUSED_NO_LAYER;
    }
    return kind == EDIT_PLANTS && (dab->value < -FULL || dab->value > FULL) ? REFUSED_RANGE : REFUSED_NOT;
}

static refusal check_bore(const land_grid *grid, const bore *bore) {
    point_mm from = bore->from;
    point_mm to = bore->to;
    if (!is_inside(grid, from.x, from.z) || !is_inside(grid, to.x, to.z)) {
        return REFUSED_OUTSIDE;
    }
    bool fits =
        bore->radius_mm <= MAX_CAVE_RADIUS_CELLS * grid->cell_mm &&
        length_mm(to.x - from.x, to.y - from.y, to.z - from.z) <= MAX_CAVE_LENGTH_CELLS * grid->cell_mm;
    return fits ? REFUSED_NOT : REFUSED_TOO_LARGE;
}

static refusal check_road(const land_grid *grid, const layer_names *layers, const road *now,
                          const road *road) {
    if (road->point_count == 0) {
        return now && now->point_count ? REFUSED_NOT : REFUSED_NO_OBJECT;
    }
    if (road->point_count == 1) {
        return REFUSED_RANGE;
    }
    int64_t total_mm = 0;
    for (int i = 0; i < road->point_count; i++) {
        point_mm before = road->points[MAX(i - 1, 0)];
        point_mm point = road->points[i];
        if (!is_inside(grid, point.x, point.z)) {
            return REFUSED_OUTSIDE;
        }
        total_mm += length_mm(point.x - before.x, 0, point.z - before.z);
    }
    if (total_mm > MAX_ROAD_LENGTH_CELLS * grid->cell_mm ||
        road->half_width_mm + road->shoulder_mm > MAX_ROAD_REACH_CELLS * grid->cell_mm) {
        return REFUSED_TOO_LARGE;
    }
    return road->layer > layers->count ? REFUSED_NO_LAYER : REFUSED_NOT;
}

static refusal check_prop(const land_grid *grid, author author, const prop *now, const edit *edit) {
    const prop_pose *pose = &edit->prop.pose;
    if (edit->kind == EDIT_PLACE || edit->kind == EDIT_MOVE) {
        if (!is_inside(grid, pose->at.x, pose->at.z)) {
            return REFUSED_OUTSIDE;
        }
        if (pose->scale == 0 || (edit->kind == EDIT_PLACE && !edit->prop.model[0])) {
            return REFUSED_RANGE;
        }
    }
    bool exists = now && now->model[0];
    if (edit->kind == EDIT_PLACE) {
        return exists ? REFUSED_ID_TAKEN : REFUSED_NOT;
    }
    if (!exists) {
        return REFUSED_NO_OBJECT;
    }
    bool is_locker = now->locker == author.person;
    bool may_pass = (edit->kind == EDIT_UNLOCK && (is_locker || author.role == ACCESS_ADMIN)) ||
                    (edit->kind == EDIT_LOCK && is_locker);
    return now->locker && !may_pass ? REFUSED_LOCKED : REFUSED_NOT;
}

refusal edit_check(const land *land, const layer_names *layers, author author, const edit *edit) {
    if (author.role == ACCESS_VIEW) {
        return REFUSED_VIEW_ONLY;
    }
    if (is_dab(edit->kind)) {
        return check_dab(&land->grid, layers, edit->kind, &edit->dab);
    }
    if (is_bore(edit->kind)) {
        return check_bore(&land->grid, &edit->bore);
    }
    if (!names_object(edit->kind)) {
        return REFUSED_NOT;
    }
    if (edit->id == 0 || edit->id > (edit->kind == EDIT_SETTING ? MAX_SETTING_ID : MAX_OBJECT_ID)) {
        return REFUSED_RANGE;
    }
    const void *now = land_item(land, edit_object(edit));
    if (edit->kind == EDIT_ROAD) {
        return check_road(&land->grid, layers, now, &edit->road);
    }
    return edit->kind == EDIT_SETTING ? REFUSED_NOT : check_prop(&land->grid, author, now, edit);
}

rect edit_area(const land_grid *grid, const edit *edit) {
    if (is_dab(edit->kind)) {
        return dab_area(grid, &edit->dab);
    }
    if (is_bore(edit->kind)) {
        return bore_area(grid, &edit->bore);
    }
    return edit->kind == EDIT_ROAD ? road_area(grid, &edit->road) : (rect){0};
}

rect edit_reach(const land_grid *grid, const edit *edit) {
    return edit->kind == EDIT_SMOOTH ? smooth_reach(grid, &edit->dab) : edit_area(grid, edit);
}

item_key edit_object(const edit *edit) {
    item_kind kind = edit->kind == EDIT_ROAD      ? ITEM_ROAD
                     : edit->kind == EDIT_SETTING ? ITEM_SETTING
                                                  : ITEM_PROP;
    return names_object(edit->kind) ? object_key(kind, edit->id) : 0;
}

bool edit_survey(const land *land, edit *edit) {
    return edit->kind != EDIT_SMOOTH || smooth_survey(land, &edit->dab);
}

bool edit_apply_to_ground(const land *land, const edit *edit) {
    if (is_dab(edit->kind)) {
        return dab_apply(land, edit->kind, &edit->dab);
    }
    if (is_bore(edit->kind)) {
        bore_apply(land, &edit->bore, edit->kind == EDIT_DIG);
    }
    return edit->kind != EDIT_ROAD || road_apply(land, &edit->road);
}

// In a replay the prop may be gone, because its placing was undone. Then nothing happens to it.
static void change_prop(prop *prop, const edit *edit, uint64_t person) {
    if (edit->kind == EDIT_PLACE) {
        *prop = (struct prop){.pose = edit->prop.pose};
        memcpy(prop->model, edit->prop.model, sizeof prop->model);
    } else if (edit->kind == EDIT_REMOVE || !prop->model[0]) {
        *prop = (struct prop){0};
    } else if (edit->kind == EDIT_MOVE) {
        prop->pose = edit->prop.pose;
    } else {
        prop->locker = edit->kind == EDIT_LOCK ? person : 0;
    }
}

void edit_apply_to_object(const land *land, const edit *edit, uint64_t person) {
    void *object = names_object(edit->kind) ? land->write(land->user, edit_object(edit)) : NULL;
    if (!object) {
        return;
    }
    if (edit->kind == EDIT_ROAD) {
        item_copy(ITEM_ROAD, object, &edit->road);
    } else if (edit->kind == EDIT_SETTING) {
        *(setting *)object = (setting){true, edit->value};
    } else {
        change_prop(object, edit, person);
    }
}

void edit_predict(const land *land, edit *edit, uint64_t person) {
    if (edit_survey(land, edit)) {
        edit_apply_to_ground(land, edit);
        edit_apply_to_object(land, edit, person);
    }
}
