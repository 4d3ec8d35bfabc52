// Rewrites the past: undo, redo, a reshaped road, a restore and a revert all come here. The affected items
// are read as they were at an earlier epoch, and every deed since that still stands is applied again.
#pragma once

#include "store/ledger.h"

// Carries out the next deed and logs it. Its `rewrote_from` and `rebuilt` say what it changes directly, and
// grow to all that follows from that. Only an undo or redo can be refused, and then nothing has changed.
refusal replay_with(ledger *ledger, deed *deed, bool concerns_objects);

// Whether a revert takes back this deed.
bool deed_is_reverted_by(const deed *deed, const struct deed *revert);
