// The one true copy of an edited world: it orders edits, applies them and makes them durable.
//
// A commit appends the edits themselves to a journal, which is one small sequential write. Now and then
// the ledger settles: in one transaction it stores the changed items, the history and the peers, and
// clears the journal. Opening replays whatever journal a crash has left.
//
// In a cluster the journal is shared, and an order is carried out only once it comes back from there.
//
// Once its job has failed, a ledger's memory is ahead of its store. Close it and open another.
#pragma once

#include "store/cluster.h"
#include "store/history.h"
#include "store/peers.h"

enum { WORLD_KEY_BYTES = 32 };

// The bake that lies under the edits.
typedef struct ledger_base {
    digest hash;
    land_grid grid;
    sample_reader *read_samples;
    void *samples_user;
    layer_names layers; // the recipe's
} ledger_base;

typedef enum ledger_mode {
    LEDGER_WRITE,
    LEDGER_READ,
    LEDGER_REBASE, // writes, and does not mind another base
    LEDGER_FOLLOW, // a node's: it changes only by its cluster's turns, and never commits
} ledger_mode;

typedef struct order order;

typedef struct ledger_observer {
    void (*ground_edited)(void *user, edit *edit, rect columns);
    // An item that changed in any other way. `before` is given for objects.
    void (*item_changed)(void *user, item_key key, const void *before);
    void (*carried_out)(void *user, const turn *turn, const order *order); // from a cluster's journal
    void *user;
} ledger_observer;

typedef struct ledger_header {
    uint8_t key[WORLD_KEY_BYTES]; // identities and links are derived from it
    digest base_hash;
    int32_t cell_mm;     // it stays through a rebase, whatever the new heightmap would have had
    uint64_t rebased_at; // an epoch that no replay goes behind
    layer_names layers;
} ledger_header;

typedef struct submitter {
    uint64_t peer;
    author author;
    int64_t time_ms;
} submitter;

typedef struct ledger {
    job *job;
    land land;
    ledger_header header;
    ledger_observer observer; // optional
    uint64_t sequence;        // of the last deed
    int64_t time_ms;          // the latest yet given, so that history is in order whatever the clock does
    uint64_t work;            // done since opening, in units of about a microsecond

    records records;
    shelf shelf;
    history history;
    peers peers;
    int32_t object_counts[ITEM_KINDS];

    wire journal; // not yet in the store
    submitter last_journalled;
    uint64_t journal_records, work_at_settling;
    bool is_recovering, is_following; // its own journal, and a cluster's
    int64_t last_checkpoint_ms;
} ledger;

// Fails if the store holds edits that were made on another base. The store must outlive the ledger.
ledger *ledger_open(job *job, store *store, const ledger_base *base, ledger_mode mode);
void ledger_close(ledger *ledger);

// Whether anything was ever done, without opening a ledger. If so, on which base.
bool ledger_is_edited(job *job, store *store, digest *base_hash);

// What opening it on this base would change in its header. It fails where opening would.
typedef enum ledger_fit { LEDGER_FITS, LEDGER_LACKS_LAYERS, LEDGER_HAS_OTHER_BASE } ledger_fit;
ledger_fit ledger_fit_of(job *job, store *store, const ledger_base *base);

// Carries out the cluster's new turns.
bool ledger_follow(ledger *ledger);

// Applies the edit unless the peer has sent it before. Pointers into the ledger do not outlast this.
refusal ledger_submit(ledger *ledger, submitter submitter, numbered_edit *numbered);

// Makes everything so far durable.
bool ledger_commit(ledger *ledger);

// These take effect with the next commit. Resting also gives back memory.
bool ledger_settle(ledger *ledger);
bool ledger_rest(ledger *ledger);
bool ledger_save_header(ledger *ledger);

// Whether it is worth its cost by now. A ledger that follows leaves it to a turn, so that all settle alike.
bool ledger_is_due_to_settle(const ledger *ledger);

// Keeps memory and the journal within bounds. Submitting calls it; so should a long run of reads.
void ledger_tidy(ledger *ledger);

// Brings coarse chunks up to date, and tells the observer.
void ledger_summarise(ledger *ledger);

void ledger_advance_clock(ledger *ledger, int64_t time_ms);

// Replaces an item, and tells the observer.
void ledger_install(ledger *ledger, item_key key, const void *item);

// What applying an edit adds to `work`.
uint64_t edit_work(const land_grid *grid, const edit *edit);
