#include "plain_world.h"

#include "base/memory.h"

#include <string.h>

static const void *read_item(void *user, item_key key) {
    return key_table_get(&((plain_world *)user)->items, key);
}

static void *write_item(void *user, item_key key) {
    plain_world *world = user;
    return key_table_obtain(world->job, &world->items, key, item_size(key_kind(key)));
}

void plain_world_begin(plain_world *world, job *job, const land *like) {
    *world = (plain_world){
        job, {like->grid, like->read_samples, like->samples_user, read_item, write_item, world}};
}

void plain_world_free(plain_world *world) {
    key_table_free_all(&world->items);
}

static bool is_reverted(const deed *deeds, size_t count, size_t index) {
    for (size_t later = index + 1; later < count; later++) {
        if (deeds[later].kind == DEED_REVERT && deeds[later].person == deeds[index].person &&
            deeds[later].revert_since_ms <= deeds[index].time_ms) {
            return true;
        }
    }
    return false;
}

static bool stands(const deed *deeds, size_t count, size_t index) {
    bool is_undone = false;
    for (size_t later = index + 1; later < count; later++) {
        bool toggles = deeds[later].kind == DEED_UNDO || deeds[later].kind == DEED_REDO;
        if (toggles && deeds[later].stroke == deeds[index].stroke && !is_reverted(deeds, count, later)) {
            is_undone = deeds[later].kind == DEED_UNDO;
        }
    }
    return deeds[index].kind == DEED_EDIT && !is_undone && !is_reverted(deeds, count, index);
}

static void apply_to_objects(plain_world *world, const deed *deed) {
    edit_apply_to_object(&world->land, &deed->edit, deed->person);
}

// Only the course that a road has in the end marks the ground.
static void apply_to_ground(plain_world *world, const deed *deed) {
    edit edit = deed->edit;
    const road *road = edit.kind == EDIT_ROAD ? read_item(world, edit_object(&edit)) : NULL;
    if (!road || road->version == deed->sequence) {
        edit_survey(&world->land, &edit);
        edit_apply_to_ground(&world->land, &edit);
    }
}

// Applies the deeds before `end`. Those from there to `count` can only take them back.
static void each_standing(plain_world *world, const deed *deeds, size_t end, size_t count,
                          void (*apply)(plain_world *world, const deed *deed)) {
    // A restore, which here is always of everything, makes moot all between its checkpoint and itself.
    size_t start = end;
    while (start > 0 && deeds[start - 1].kind != DEED_RESTORE) {
        start--;
    }
    if (start > 0) {
        size_t kept = deeds[start - 1].restore.checkpoint;
        SCOPED deed *rest = ALLOC(world->job, deed, count);
        memcpy(rest, deeds, kept * sizeof *deeds);
        memcpy(rest + kept, deeds + start, (count - start) * sizeof *deeds);
        each_standing(world, rest, kept, kept + count - start, apply);
    }
    for (size_t i = start; i < end; i++) {
        if (stands(deeds, count, i)) {
            apply(world, &deeds[i]);
        }
    }
}

void plain_world_live_through(plain_world *world, const deed *deeds, size_t count) {
    each_standing(world, deeds, count, count, apply_to_objects);
    each_standing(world, deeds, count, count, apply_to_ground);
}
