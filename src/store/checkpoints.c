#include "store/checkpoints.h"

#include "store/replay.h"

#include <stdio.h>

enum { WORK_A_CHECKPOINT = 10000 }; // so that one peer cannot take more than a few dozen a second

static void checkpoint_layout(wire *wire, record_id id, void *value) {
    checkpoint *checkpoint = value;
    checkpoint->number = id.version;
    wire_u64(wire, &checkpoint->sequence);
    wire_i64(wire, &checkpoint->time_ms);
    wire_text(wire, checkpoint->name, sizeof checkpoint->name);
}

bool checkpoint_find(ledger *ledger, uint64_t number, checkpoint *found) {
    record_id id = {REGION_BOOKS, BOOK_CHECKPOINTS, MIN(number, LATEST_VERSION)};
    return record_find(&ledger->records, &id, AT_OR_BEFORE, checkpoint_layout, found);
}

uint64_t checkpoint_take(ledger *ledger, const char *name) {
    checkpoint last;
    record_id id = {REGION_BOOKS, BOOK_CHECKPOINTS,
                    checkpoint_find(ledger, LATEST_VERSION, &last) ? last.number + 1 : 1};
    checkpoint taken = {.sequence = ledger->sequence, .time_ms = ledger->time_ms};
    snprintf(taken.name, sizeof taken.name, "%s", name);
    ledger->last_checkpoint_ms = ledger->time_ms;
    ledger->work += WORK_A_CHECKPOINT;
    return ledger_settle(ledger) && record_put(&ledger->records, id, checkpoint_layout, &taken) ? id.version
                                                                                                : 0;
}

// These deeds are in no journal, so they are settled at once.
static void carry_out(ledger *ledger, deed *deed, const char *checkpoint_name) {
    checkpoint_take(ledger, checkpoint_name);
    replay_with(ledger, deed, true);
    ledger_settle(ledger);
}

void checkpoint_restore(ledger *ledger, uint64_t sequence, rect nodes) {
    deed restore = {.kind = DEED_RESTORE,
                    .sequence = ledger->sequence + 1,
                    .time_ms = ledger->time_ms,
                    .rewrote_from = ledger->sequence + 1,
                    .rebuilt = area_in_squares(nodes, CHUNK_SIDE),
                    .restore = {sequence, nodes}};
    carry_out(ledger, &restore, "before-restore");
}

// Widens the revert to the deeds of one log that it takes back.
static void survey_log(ledger *ledger, uint64_t epoch, const rect *columns, deed *revert) {
    ON_EXIT(deed_list_free) deed_list deeds = {0};
    bool gathered = history_gather(&ledger->history, epoch, columns, &deeds);
    for (size_t i = 0; gathered && i < deeds.count; i++) {
        deed deed;
        deed_list_get(&deeds, i, &deed);
        if (deed_is_reverted_by(&deed, revert)) {
            rect touched = deed.rewrote_from
                               ? deed.rebuilt
                               : area_in_squares(edit_area(&ledger->land.grid, &deed.edit), CHUNK_SIDE);
            revert->rebuilt = area_around_both(revert->rebuilt, touched);
            revert->rewrote_from =
                MIN(revert->rewrote_from, deed.rewrote_from ? deed.rewrote_from : deed.sequence);
        }
    }
}

bool revert_person(ledger *ledger, uint64_t person, int64_t since_ms) {
    deed revert = {.kind = DEED_REVERT,
                   .sequence = ledger->sequence + 1,
                   .time_ms = ledger->time_ms,
                   .person = person,
                   .rewrote_from = ledger->sequence + 1,
                   .revert_since_ms = since_ms};
    uint64_t epoch = MAX(history_epoch_before_time(&ledger->history, since_ms), ledger->header.rebased_at);
    survey_log(ledger, epoch, NULL, &revert);
    rect world = area_in_squares(ledger->land.grid.nodes, CHUNK_SIDE);
    for (rect region = {0}; area_next_piece(world, REGION_SIDE, &region);) {
        survey_log(ledger, epoch, &region, &revert);
    }
    if (revert.rewrote_from == revert.sequence) {
        return false;
    }
    carry_out(ledger, &revert, "before-revert");
    return true;
}
