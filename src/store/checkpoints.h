// Taking back mistakes. A checkpoint only names an epoch, so it costs next to nothing.
// Like edits, these take effect with the next commit.
#pragma once

#include "store/ledger.h"

typedef struct checkpoint {
    uint64_t number; // from 1
    uint64_t sequence;
    int64_t time_ms;
    char name[NAME_BYTES]; // empty for an automatic one
} checkpoint;

// Returns its number, or 0 on failure.
uint64_t checkpoint_take(ledger *ledger, const char *name);

// The last checkpoint whose number is at most this.
bool checkpoint_find(ledger *ledger, uint64_t number, checkpoint *found);

// Each first takes a checkpoint, by which it can be taken back in turn.
void checkpoint_restore(ledger *ledger, uint64_t sequence, rect nodes);
bool revert_person(ledger *ledger, uint64_t person, int64_t since_ms); // false if there is nothing to revert
