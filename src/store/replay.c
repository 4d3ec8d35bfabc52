#include "store/replay.h"

#include "base/memory.h"
#include "store/restore.h"

enum { DEEDS_A_WORK_UNIT = 8, WORK_AN_ITEM = 32 };

// How many restores of part of its area, each to a checkpoint after the one before, a replay goes behind.
// At worst its cost is the number of those to this power.
enum { MAX_RESTORE_DEPTH = 3 };

// One pass, over the objects or over some columns of ground.
typedef struct replay {
    ledger *ledger;
    const deed *newest; // not yet in the history

    // A restore brings back its checkpoint, less whatever has been taken back since the restore. That is
    // found by a replay inside the one that came to the restore.
    const deed *restore;
    const struct replay *outer;
    int depth;

    bool of_objects;
    rect columns;
    uint64_t epoch;
    deed_list deeds;

    key_table undone; // strokes
    deed *reverts;
    size_t revert_count;
    uint64_t moot_before; // the last restore that replaces everything

    land land;
    key_table items;
} replay;

static void replay_free(replay *replay) {
    deed_list_free(&replay->deeds);
    key_table_free(&replay->undone);
    memory_free(replay->reverts);
    key_table_free_all(&replay->items);
}

// ---- Which deeds: the window

// What happened between a checkpoint and its restore is nothing to the checkpoint.
static bool is_passed_over(const replay *replay, const deed *deed) {
    for (; replay->restore; replay = replay->outer) {
        if (deed->sequence > replay->restore->restore.checkpoint &&
            deed->sequence <= replay->restore->sequence) {
            return true;
        }
    }
    return false;
}

static bool spoils_epoch(const replay *replay, const deed *deed) {
    bool applies = deed->rewrote_from && (replay->of_objects ? deed->kind != DEED_EDIT
                                                             : areas_meet(deed->rebuilt, replay->columns));
    return applies && deed->rewrote_from <= replay->epoch &&
           replay->epoch > replay->ledger->header.rebased_at && !is_passed_over(replay, deed);
}

// Smoothing carries a change to all that it writes, and needs all that it reads. True if the columns grew.
static bool take_in_smoothing(replay *replay, const deed *deed) {
    if (deed->kind != DEED_EDIT || deed->edit.kind != EDIT_SMOOTH) {
        return false;
    }
    rect reach = area_in_squares(edit_reach(&replay->land.grid, &deed->edit), CHUNK_SIDE);
    if (!areas_meet(reach, replay->columns) || area_holds(replay->columns, reach)) {
        return false;
    }
    replay->columns = area_around_both(replay->columns, reach);
    return true;
}

// Goes back, and outward, until the items at the epoch and the deeds after it are all that matters.
static bool find_window(replay *replay, uint64_t from) {
    ledger *ledger = replay->ledger;
    for (bool needs_gathering = true, grew = false; needs_gathering || grew;) {
        if (needs_gathering) {
            replay->epoch = MAX(history_epoch_before(&ledger->history, from), ledger->header.rebased_at);
            deed_list_free(&replay->deeds);
            if (!history_gather(&ledger->history, replay->epoch, replay->of_objects ? NULL : &replay->columns,
                                &replay->deeds)) {
                return false;
            }
        }
        rect regions = area_in_squares(replay->columns, REGION_SIDE);
        needs_gathering = grew = false;
        for (size_t i = 0; i < replay->deeds.count; i++) {
            deed deed;
            deed_list_get(&replay->deeds, i, &deed);
            grew |= take_in_smoothing(replay, &deed);
            if (spoils_epoch(replay, &deed)) {
                from = MIN(from, deed.rewrote_from);
                needs_gathering = true;
            }
        }
        needs_gathering |= grew && !area_holds(regions, area_in_squares(replay->columns, REGION_SIDE));
        ledger->work += replay->deeds.count / DEEDS_A_WORK_UNIT;
    }
    return true;
}

static void each_deed(replay *replay, void (*visit)(struct replay *replay, deed *deed)) {
    deed deed;
    for (size_t i = 0; i < replay->deeds.count && job_ok(replay->ledger->job); i++) {
        deed_list_get(&replay->deeds, i, &deed);
        if (!is_passed_over(replay, &deed)) {
            visit(replay, &deed);
        }
    }
    deed = *replay->newest;
    visit(replay, &deed);
}

// ---- Which of them stand

bool deed_is_reverted_by(const deed *deed, const struct deed *revert) {
    return deed->kind != DEED_REVERT && deed->person == revert->person && deed->sequence < revert->sequence &&
           deed->time_ms >= revert->revert_since_ms;
}

static bool is_reverted(const replay *replay, const deed *deed) {
    for (size_t i = 0; i < replay->revert_count; i++) {
        if (deed_is_reverted_by(deed, &replay->reverts[i])) {
            return true;
        }
    }
    return false;
}

static void note_revert(replay *replay, deed *deed) {
    if (deed->kind == DEED_REVERT &&
        RESERVE(replay->ledger->job, replay->reverts, replay->revert_count + 1)) {
        replay->reverts[replay->revert_count++] = *deed;
    }
}

static void note_undo(replay *replay, deed *deed) {
    if (deed->kind == DEED_UNDO && !is_reverted(replay, deed)) {
        key_table_add(replay->ledger->job, &replay->undone, deed->stroke);
    } else if (deed->kind == DEED_REDO && !is_reverted(replay, deed)) {
        key_table_remove(&replay->undone, deed->stroke);
    }
}

static bool is_after_end(const replay *replay, const deed *deed) {
    return replay->restore && deed->sequence > replay->restore->restore.checkpoint;
}

static void note_restore(replay *replay, deed *deed) {
    rect world = replay->land.grid.nodes;
    rect nodes =
        replay->of_objects ? world : area_overlap(world, area_of_squares(replay->columns, CHUNK_SIDE));
    if (deed->kind == DEED_RESTORE && !is_after_end(replay, deed) && area_holds(deed->restore.nodes, nodes)) {
        replay->moot_before = deed->sequence;
    }
}

static uint64_t course_at(const replay *replay, item_key key, uint64_t epoch) {
    road past;
    return shelf_read_past(&replay->ledger->shelf, key, epoch, &past) ? past.version : 0;
}

// The objects are replayed first, so a road's item says which of its courses stands. But a restored area
// has the checkpoint's course of a road that crossed its edge, whatever has become of the item.
static uint64_t standing_course(const replay *replay, item_key key) {
    for (; replay->restore; replay = replay->outer) {
        uint64_t restored = course_at(replay, key, replay->restore->restore.checkpoint);
        if (restored != course_at(replay, key, replay->restore->sequence)) {
            return restored;
        }
    }
    const road *road = land_item(&replay->ledger->land, key);
    return road ? road->version : 0;
}

static bool stands(const replay *replay, const deed *deed) {
    if (deed->edit.kind == EDIT_ROAD && !replay->of_objects) {
        return standing_course(replay, edit_object(&deed->edit)) == deed->sequence;
    }
    return !key_table_find(&replay->undone, deed->stroke) && !is_reverted(replay, deed);
}

// ---- Applying them to a copy

static void *write_copy(void *user, item_key key) {
    replay *replay = user;
    if (!replay->of_objects && !areas_meet(key_column(key), replay->columns)) {
        return NULL;
    }
    void *item = key_table_get(&replay->items, key);
    if (!item &&
        (item = key_table_obtain(replay->ledger->job, &replay->items, key, item_size(key_kind(key))))) {
        shelf_read_past(&replay->ledger->shelf, key, replay->epoch, item);
        replay->ledger->work += WORK_AN_ITEM;
    }
    return item;
}

// Whatever has changed since the epoch has a copy, so the rest can be read as it is now.
static const void *read_copy(void *user, item_key key) {
    replay *replay = user;
    const void *item = key_table_get(&replay->items, key);
    return item ? item : land_item(&replay->ledger->land, key);
}

static void each_item(replay *replay, shelf_visitor *visit, void *user) {
    if (replay->of_objects) {
        shelf_each_object(&replay->ledger->shelf, visit, user);
    } else {
        shelf_each_chunk(&replay->ledger->shelf, replay->columns, visit, user);
    }
}

static void copy_if_changed(void *user, const shelf_entry *entry) {
    replay *replay = user;
    if ((entry->is_dirty || entry->version > replay->epoch) && key_kind(entry->key) != ITEM_COARSE) {
        write_copy(replay, entry->key);
    }
}

typedef struct restoring {
    replay *replay;
    const struct replay *inner;
} restoring;

static void restore_entry(void *user, const shelf_entry *entry) {
    const restoring *restoring = user;
    replay *replay = restoring->replay;
    const deed *deed = restoring->inner->restore;
    uint64_t checkpoint = deed->restore.checkpoint;
    const any_item *replayed = key_table_get(&restoring->inner->items, entry->key);
    bool may_differ = replayed || entry->version > checkpoint || key_table_find(&replay->items, entry->key);
    any_item past;
    if (may_differ && key_kind(entry->key) != ITEM_COARSE &&
        (replayed || shelf_read_past(&replay->ledger->shelf, entry->key, checkpoint, &past))) {
        restore_item(&replay->land, entry->key, replayed ?: &past, deed->restore.nodes);
    }
}

static bool run(replay *replay, uint64_t from);

static void apply_restore(replay *outer, const deed *deed) {
    ON_EXIT(replay_free) replay inner = {outer->ledger, outer->newest, deed, outer};
    inner.depth = outer->depth + (deed->sequence != outer->moot_before);
    inner.of_objects = outer->of_objects;
    inner.columns = outer->columns;
    uint64_t checkpoint = deed->restore.checkpoint;
    bool is_replayed = deed->sequence != outer->newest->sequence && inner.depth <= MAX_RESTORE_DEPTH &&
                       checkpoint >= outer->ledger->header.rebased_at;
    if ((outer->of_objects || areas_meet(deed->rebuilt, outer->columns)) &&
        (!is_replayed || run(&inner, MIN(checkpoint + 1, outer->newest->rewrote_from)))) {
        each_item(outer, restore_entry, &(restoring){outer, &inner});
    }
}

static void apply_deed(replay *replay, deed *deed) {
    const land *land = &replay->land;
    if (deed->sequence < replay->moot_before || is_after_end(replay, deed)) {
        return;
    }
    if (deed->kind == DEED_RESTORE) {
        apply_restore(replay, deed);
    }
    if (deed->kind != DEED_EDIT || !stands(replay, deed)) {
        return;
    }
    if (replay->of_objects) {
        edit_apply_to_object(land, &deed->edit, deed->person);
    } else if (areas_meet(area_in_squares(edit_area(&land->grid, &deed->edit), CHUNK_SIDE),
                          replay->columns) &&
               edit_survey(land, &deed->edit)) {
        edit_apply_to_ground(land, &deed->edit);
        replay->ledger->work += edit_work(&land->grid, &deed->edit);
    }
}

static bool run(replay *replay, uint64_t from) {
    replay->land = replay->ledger->land;
    replay->land.read = read_copy;
    replay->land.write = write_copy;
    replay->land.user = replay;
    if (!find_window(replay, from)) {
        return false;
    }
    each_item(replay, copy_if_changed, replay);
    each_deed(replay, note_revert);
    each_deed(replay, note_undo);
    each_deed(replay, note_restore);
    each_deed(replay, apply_deed);
    return job_ok(replay->ledger->job);
}

// ---- Taking the result

static bool differs(const replay *replay, const key_slot *copy) {
    return !items_equal(key_kind(copy->key), copy->value, land_item(&replay->ledger->land, copy->key));
}

static bool breaks_a_lock(const replay *replay) {
    for (EACH_SLOT(copy, &replay->items)) {
        const prop *now =
            key_kind(copy->key) == ITEM_PROP ? land_item(&replay->ledger->land, copy->key) : NULL;
        if (now && now->locker && now->locker != replay->newest->person && differs(replay, copy)) {
            return true;
        }
    }
    return false;
}

static void take_in_course(const land_grid *grid, const road *road, deed *deed) {
    if (road && road->point_count) {
        deed->rebuilt = area_around_both(deed->rebuilt, area_in_squares(road_area(grid, road), CHUNK_SIDE));
        deed->rewrote_from = MIN(deed->rewrote_from, road->version);
    }
}

static void install(replay *replay, deed *deed) {
    const land *now = &replay->ledger->land;
    for (EACH_SLOT(copy, &replay->items)) {
        if (!differs(replay, copy)) {
            continue;
        }
        // A restore brings back the ground under a road by itself.
        if (key_kind(copy->key) == ITEM_ROAD && deed->kind != DEED_RESTORE) {
            take_in_course(&now->grid, land_item(now, copy->key), deed);
            take_in_course(&now->grid, copy->value, deed);
        }
        ledger_install(replay->ledger, copy->key, copy->value);
        memory_free(copy->value);
        copy->value = NULL;
    }
}

static void rebuild_ground(ledger *ledger, deed *deed) {
    ON_EXIT(replay_free) replay ground = {.ledger = ledger, .newest = deed, .columns = deed->rebuilt};
    if (!area_is_empty(ground.columns) && run(&ground, deed->rewrote_from)) {
        install(&ground, deed);
    }
    deed->rebuilt = ground.columns;
}

// A restore follows a checkpoint, so no smoothing ties its regions together, and memory need hold only one.
static void restore_ground(ledger *ledger, const deed *restore) {
    deed part = *restore;
    for (rect piece = {0}; job_ok(ledger->job) && area_next_piece(restore->rebuilt, REGION_SIDE, &piece);) {
        part.rebuilt = piece;
        rebuild_ground(ledger, &part);
        if (ledger->shelf.cached_chunks > REGION_SIDE * REGION_SIDE) {
            ledger_summarise(ledger);
            shelf_settle(&ledger->shelf, restore->sequence);
            shelf_evict(&ledger->shelf);
        }
    }
}

refusal replay_with(ledger *ledger, deed *deed, bool concerns_objects) {
    ON_EXIT(replay_free) replay objects = {.ledger = ledger, .newest = deed, .of_objects = true};
    if (concerns_objects && run(&objects, deed->rewrote_from)) {
        if ((deed->kind == DEED_UNDO || deed->kind == DEED_REDO) && breaks_a_lock(&objects)) {
            return REFUSED_LOCKED;
        }
        install(&objects, deed);
    }
    if (deed->kind == DEED_RESTORE) {
        restore_ground(ledger, deed);
    } else {
        rebuild_ground(ledger, deed);
    }
    history_add(&ledger->history, deed, deed->rebuilt, concerns_objects);
    ledger->sequence = deed->sequence;
    return REFUSED_NOT;
}
