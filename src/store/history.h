// The log of everything that was done, kept by region and for good. Replays read it; joiners never do.
#pragma once

#include "store/shelf.h"
#include "world/edit.h"

// The values are stored.
typedef enum deed_kind { DEED_EDIT, DEED_UNDO, DEED_REDO, DEED_RESTORE, DEED_REVERT, DEED_KINDS } deed_kind;

typedef struct deed {
    deed_kind kind;
    uint64_t sequence; // its place in the world's one order, from 1
    int64_t time_ms;   // since 1970
    uint64_t person;   // for a revert, the one whose deeds are taken back

    // The sequence number of a stroke's first edit: this edit's own stroke, or the one undone or redone.
    uint64_t stroke;

    // A deed that rewrote the past names the first deed whose effect it may have changed, and the columns
    // that it rebuilt. Items settled in between are then of no use as the start of a replay.
    uint64_t rewrote_from; // 0 for a plain edit
    rect rebuilt;

    union {
        edit edit;
        struct {
            uint64_t checkpoint; // its sequence number
            rect nodes;
        } restore;
        int64_t revert_since_ms;
    };
} deed;

typedef struct history {
    records *records;
    key_table unsettled; // region to a wire of deeds
    wire encoded;
} history;

void history_begin(history *history, records *records);
void history_free(history *history);

// Logs the deed in the regions of `columns`, and with the objects if it concerns them.
void history_add(history *history, deed *deed, rect columns, bool concerns_objects);

// Stores what was added, and records `sequence` as an epoch: a moment for which every item can be read.
bool history_settle(history *history, uint64_t sequence, int64_t time_ms);

// The last epoch of all, with its time.
uint64_t history_last_epoch(history *history, int64_t *time_ms);

// The last epoch before a deed, and the last before a time. 0, the unedited world, is always one.
uint64_t history_epoch_before(history *history, uint64_t sequence);
uint64_t history_epoch_before_time(history *history, int64_t time_ms);

// Deeds in order, each once.
typedef struct deed_list {
    wire encoded;
    struct deed_place {
        uint64_t sequence;
        size_t at;
    } *places;
    size_t count;
} deed_list;

// Fills an empty list with the deeds after an epoch: those of the regions of `columns`, or with NULL
// those that concern objects.
bool history_gather(history *history, uint64_t epoch, const rect *columns, deed_list *list);

void deed_list_get(const deed_list *list, size_t index, deed *deed);
void deed_list_free(deed_list *list);
