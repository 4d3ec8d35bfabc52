// All that a server asks of its ledger, as data. A journal is a run of orders, refused or not, so that
// carrying them out again gives the same state. A server of its own journals only edits; a node journals all.
#pragma once

#include "store/people.h"

// The values are stored. The comments name the member of `order` that each uses.
typedef enum order_kind {
    ORDER_EDIT,        // numbered
    ORDER_PERSON,      // person
    ORDER_CHECKPOINT,  // checkpoint_name
    ORDER_RESTORE,     // restore
    ORDER_REVERT,      // revert
    ORDER_LINK,        // link: a new one, or one that is revoked
    ORDER_SHARED_LINK, // link.role

    // Nodes tell each other of their visitors. The ledger passes these on and keeps nothing.
    ORDER_VISITOR,   // visit
    ORDER_LEFT,      // visit.visitor.id
    ORDER_ROLL_CALL, // a new node asks to hear of all
    ORDER_KINDS,
} order_kind;

struct order {
    order_kind kind;
    submitter submitter;
    union {
        numbered_edit numbered;
        person person;
        char checkpoint_name[NAME_BYTES];
        struct {
            uint64_t checkpoint; // its sequence number
            rect nodes;
        } restore;
        struct {
            uint64_t person;
            int64_t since_ms;
        } revert;
        access_link link;
        struct {
            visitor visitor;
            bool is_news;
        } visit;
    };

    // What became of it. A new link is also given its number.
    refusal refused;
    bool changed_nothing; // a revert
    uint64_t work;
};

// Each adds to the ledger's journal.
void order_journal(ledger *ledger, order *order);
void order_journal_edit(ledger *ledger, submitter submitter, numbered_edit *numbered);

void order_carry_out(ledger *ledger, order *order);

// Carries out a journal's orders, and tells the observer of each. `turn` is NULL for the ledger's own.
void orders_carry_out(ledger *ledger, wire reader, const turn *turn);
