#include "store/rebase.h"

#include "base/memory.h"
#include "store/baked_base.h"
#include "store/checkpoints.h"
#include "store/edit_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { NOTABLE_SHIFT_MM = 2000, MAX_LISTED_CONFLICTS = 50 };

typedef struct rebase {
    edit_folder folder;
    baked_base old_base, new_base;
    ledger *ledger;
    land before, after; // the same items over each base
    int conflicts;
} rebase;

static bool needs_rebase(job *job, const char *world_folder, digest base_hash, bool may_rebase,
                         digest *edited_on) {
    ON_EXIT(edit_folder_close) edit_folder folder = {0};
    if (!edit_folder_open_to_read(job, world_folder, &folder) ||
        !ledger_is_edited(job, folder.store, edited_on) || digest_equal(*edited_on, base_hash)) {
        return false;
    }
    return may_rebase ||
           job_fail(
               job, KNOLL_ERROR_INPUT,
               "%s: has edits that were made on another heightmap; run knoll bake with --rebase to move them "
               "onto this one, or bake to another folder",
               world_folder);
}

bool edits_check_base(job *job, const char *world_folder, digest base_hash, bool may_rebase) {
    if (path_is_folder(world_folder)) {
        needs_rebase(job, world_folder, base_hash, may_rebase, &(digest){0});
    }
    return job_ok(job);
}

static void conflict(rebase *rebase, const char *what, point_mm at, const char *problem) {
    if (++rebase->conflicts <= MAX_LISTED_CONFLICTS) {
        job_note(rebase->ledger->job, KNOLL_NOTE_WARNING, "rebase: %s near %.0f %.0f %s", what, at.x / 1000.0,
                 at.z / 1000.0, problem);
    }
}

// Reports an edit that kept its height while the ground around it moved, or that the world no longer holds.
static void check_place(rebase *rebase, const char *what, point_mm at, int32_t shift_mm) {
    const land_grid *grid = &rebase->after.grid;
    if (at.x > grid->extent_x_mm || at.z > grid->extent_z_mm) {
        conflict(rebase, what, at, "is now outside the world; it is kept, but not shown");
    } else if (abs(shift_mm) >= NOTABLE_SHIFT_MM) {
        conflict(rebase, what, at,
                 path_format("keeps its height, but the ground there %s by %.1f m",
                             shift_mm > 0 ? "rose" : "sank", abs(shift_mm) / 1000.0)
                     .text);
    }
}

static int32_t shift_at(rebase *rebase, point_mm at) {
    rect node = {at.x / rebase->after.grid.cell_mm, at.z / rebase->after.grid.cell_mm, 1, 1};
    int32_t before_mm = 0;
    int32_t after_mm = 0;
    land_base_heights(&rebase->before, node, &before_mm);
    land_base_heights(&rebase->after, node, &after_mm);
    return after_mm - before_mm;
}

static point_mm middle_of(const rebase *rebase, item_key key) {
    rect column = key_column(key);
    int side_mm = CHUNK_SIDE * rebase->after.grid.cell_mm;
    return (point_mm){.x = column.x * side_mm + side_mm / 2, .z = column.y * side_mm + side_mm / 2};
}

static void hold_flattened(rebase *rebase, item_key key) {
    rect nodes = area_of_squares(key_column(key), CHUNK_SIDE);
    int32_t before_mm[CHUNK_NODES];
    int32_t after_mm[CHUNK_NODES];
    const int32_t *anchors = land_item(&rebase->after, key);
    int32_t *deltas = shelf_write(&rebase->ledger->shelf, chunk_key(ITEM_HEIGHTS, key_place(key)));
    if (!deltas || !land_base_heights(&rebase->before, nodes, before_mm) ||
        !land_base_heights(&rebase->after, nodes, after_mm)) {
        return;
    }
    int32_t worst_mm = 0;
    for (int i = 0; i < CHUNK_NODES; i++) {
        int32_t held_mm = weighted(after_mm[i] - before_mm[i], anchors[i]);
        deltas[i] -= held_mm;
        worst_mm = abs(held_mm) > abs(worst_mm) ? held_mm : worst_mm;
    }
    if (abs(worst_mm) >= NOTABLE_SHIFT_MM) {
        check_place(rebase, "flattened ground", middle_of(rebase, key), worst_mm);
    }
}

static void move_item(rebase *rebase, item_key key, key_table *cave_columns) {
    item_kind kind = key_kind(key);
    const void *item = land_item(&rebase->after, key);
    if (items_equal(kind, item, NULL)) {
        return;
    }
    if (kind == ITEM_ANCHORS) {
        hold_flattened(rebase, key);
    } else if (kind == ITEM_PROP) {
        const prop_pose *pose = &((const prop *)item)->pose;
        check_place(rebase, path_format("prop %" PRIu64, key_id(key)).text, pose->at,
                    pose->grounded ? 0 : shift_at(rebase, pose->at));
    } else if (kind == ITEM_HEIGHTS &&
               !areas_meet(key_column(key), area_in_squares(rebase->after.grid.nodes, CHUNK_SIDE))) {
        check_place(rebase, "sculpted ground", middle_of(rebase, key), 0);
    } else if (kind == ITEM_CAVE) {
        rect column = key_column(key);
        item_key once = chunk_key(ITEM_CAVE, (chunk_place){.x = column.x, .z = column.y});
        if (!key_table_find(cave_columns, once) && key_table_add(rebase->ledger->job, cave_columns, once)) {
            check_place(rebase, "a cave", middle_of(rebase, key), shift_at(rebase, middle_of(rebase, key)));
        }
    }
}

static bool move_edits(rebase *rebase) {
    ledger *ledger = rebase->ledger;
    ledger_advance_clock(ledger, (int64_t)time(NULL) * 1000);
    uint64_t checkpoint = checkpoint_take(ledger, "before-rebase");
    ledger->header.rebased_at = ++ledger->sequence;
    ledger->header.base_hash = rebase->new_base.base.hash;

    ON_EXIT(key_table_free) key_table cave_columns = {0};
    for (uint32_t i = 0, count = ledger->shelf.count; i < count && job_ok(ledger->job); i++) {
        move_item(rebase, ledger->shelf.entries[i].key, &cave_columns);
        ledger_tidy(ledger);
    }
    if (!ledger_save_header(ledger) || !ledger_settle(ledger) || !ledger_commit(ledger)) {
        return false;
    }
    job_note(ledger->job, KNOLL_NOTE_INFO,
             "rebased the edits: %d conflicts%s; checkpoint %" PRIu64 " has them as they were",
             rebase->conflicts, rebase->conflicts > MAX_LISTED_CONFLICTS ? " (not all are listed)" : "",
             checkpoint);
    return true;
}

// Without the old bake nothing can be held in place, and the new one stands in for it.
static void find_old_base(job *job, rebase *rebase, const char *world_folder, digest edited_on) {
    baked_world old;
    bool is_there = world_open(job, world_folder, &old) && digest_equal(old.manifest.base_hash, edited_on);
    job_recover(job);
    if (!is_there) {
        job_note(job, KNOLL_NOTE_WARNING,
                 "rebase: the old bake is gone, so flattened ground follows the new heights");
    }
    baked_base_begin(job, &rebase->old_base, world_folder, is_there ? &old : &rebase->new_base.world);
}

static bool run_rebase(job *job, rebase *rebase, const char *world_folder, digest edited_on) {
    find_old_base(job, rebase, world_folder, edited_on);
    const ledger_base *old = &rebase->old_base.base;
    const ledger_base *new = &rebase->new_base.base;
    if (!edit_folder_open_to_write(job, world_folder, &rebase->folder) ||
        !(rebase->ledger = ledger_open(job, rebase->folder.store, old, LEDGER_REBASE))) {
        return false;
    }
    rebase->before = rebase->after = rebase->ledger->land;
    rebase->after.grid = land_grid_with_cell(new->grid, rebase->before.grid.cell_mm);
    rebase->after.samples_user = new->samples_user;
    return move_edits(rebase);
}

bool edits_adopt_base(job *job, const char *world_folder, const baked_world *next, bool may_rebase) {
    digest edited_on;
    if (!needs_rebase(job, world_folder, next->manifest.base_hash, may_rebase, &edited_on)) {
        return job_ok(job);
    }
    SCOPED rebase *rebase = ALLOC(job, struct rebase, 1);
    if (!rebase) {
        return false;
    }
    baked_base_begin(job, &rebase->new_base, world_folder, next);
    run_rebase(job, rebase, world_folder, edited_on);
    ledger_close(rebase->ledger);
    edit_folder_close(&rebase->folder);
    baked_base_free(&rebase->old_base);
    baked_base_free(&rebase->new_base);
    return job_ok(job);
}
