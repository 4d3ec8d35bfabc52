#include "store/orders.h"

#include "store/checkpoints.h"

enum { LONG_WORK = 100 }; // beside a look at the clock

// The submitter carries over from order to order unless it is marked as new.
static void wire_heading(wire *wire, order_kind *kind, bool is_new, submitter *submitter) {
    int32_t both = (int32_t)*kind * 2 + is_new;
    wire_int(wire, &both, 0, ORDER_KINDS * 2 - 1);
    *kind = both / 2;
    if (both % 2) {
        wire_u64(wire, &submitter->peer);
        wire_u64(wire, &submitter->author.person);
        wire_enum(wire, &submitter->author.role, ACCESS_ROLES);
        wire_i64(wire, &submitter->time_ms);
    }
}

static void wire_details(wire *wire, order *order) {
    switch (order->kind) {
    case ORDER_EDIT:
        wire_numbered_edit(wire, &order->numbered);
        wire->failed |= order->submitter.peer == 0;
        break;
    case ORDER_PERSON:
        wire_u64(wire, &order->person.id);
        wire_person(wire, &order->person);
        break;
    case ORDER_CHECKPOINT:
        wire_text(wire, order->checkpoint_name, sizeof order->checkpoint_name);
        break;
    case ORDER_RESTORE:
        wire_u64(wire, &order->restore.checkpoint);
        wire_area(wire, &order->restore.nodes);
        break;
    case ORDER_REVERT:
        wire_u64(wire, &order->revert.person);
        wire_i64(wire, &order->revert.since_ms);
        break;
    case ORDER_LINK:
    case ORDER_SHARED_LINK:
        wire_u64(wire, &order->link.number);
        wire_link(wire, &order->link);
        break;
    case ORDER_VISITOR:
        wire_visitor(wire, &order->visit.visitor);
        wire_bool(wire, &order->visit.is_news);
        break;
    case ORDER_LEFT:
        wire_u64(wire, &order->visit.visitor.id);
        break;
    default:
        break;
    }
}

static void journal_heading(ledger *ledger, order_kind kind, submitter submitter) {
    const struct submitter *last = &ledger->last_journalled;
    bool is_new = ledger->journal.at == 0 || last->peer != submitter.peer ||
                  last->author.role != submitter.author.role || last->time_ms != submitter.time_ms;
    wire_heading(&ledger->journal, &kind, is_new, &submitter);
    ledger->last_journalled = submitter;
}

void order_journal(ledger *ledger, order *order) {
    journal_heading(ledger, order->kind, order->submitter);
    wire_details(&ledger->journal, order);
}

void order_journal_edit(ledger *ledger, submitter submitter, numbered_edit *numbered) {
    journal_heading(ledger, ORDER_EDIT, submitter);
    wire_numbered_edit(&ledger->journal, numbered);
}

void order_carry_out(ledger *ledger, order *order) {
    uint64_t work_before = ledger->work;
    ledger_advance_clock(ledger, order->submitter.time_ms);
    switch (order->kind) {
    case ORDER_EDIT:
        order->refused = ledger_submit(ledger, order->submitter, &order->numbered);
        break;
    case ORDER_PERSON:
        person_save(ledger, &order->person);
        break;
    case ORDER_CHECKPOINT:
        checkpoint_take(ledger, order->checkpoint_name);
        break;
    case ORDER_RESTORE:
        checkpoint_restore(ledger, order->restore.checkpoint, order->restore.nodes);
        break;
    case ORDER_REVERT:
        order->changed_nothing = !revert_person(ledger, order->revert.person, order->revert.since_ms);
        break;
    case ORDER_LINK:
        link_save(ledger, &order->link);
        break;
    case ORDER_SHARED_LINK:
        link_offer_shared(ledger, order->link.role, &order->link);
        break;
    default:
        break;
    }
    order->work = ledger->work - work_before;
}

void orders_carry_out(ledger *ledger, wire reader, const turn *turn) {
    order order = {0};
    while (wire_has_more(&reader) && job_ok(ledger->job)) {
        wire_heading(&reader, &order.kind, false, &order.submitter);
        wire_details(&reader, &order);
        if (reader.failed) {
            record_fail_damaged(&ledger->records);
            return;
        }
        order_carry_out(ledger, &order);
        if (turn && order.work > LONG_WORK) {
            cluster_stay_alive(ledger->records.store->cluster);
        }
        if (ledger->observer.carried_out && job_ok(ledger->job)) {
            ledger->observer.carried_out(ledger->observer.user, turn, &order);
        }
    }
}
