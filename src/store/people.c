#include "store/people.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHARED_LABEL "anyone"

typedef struct keyed_hash {
    uint64_t words[2];
} keyed_hash;

// The three uses hash inputs of three different lengths, so none can stand in for another.
static keyed_hash hash_with_key(const ledger *ledger, const void *data, size_t size) {
    keyed_hash hash;
    crypto_generichash((uint8_t *)&hash, sizeof hash, data, size, ledger->header.key,
                       sizeof ledger->header.key);
    return hash;
}

uint64_t person_of_secret(const ledger *ledger, const secret *secret) {
    return hash_with_key(ledger, secret, sizeof *secret).words[0] | 1;
}

uint64_t peer_of_nonce(const ledger *ledger, uint64_t person, uint64_t nonce) {
    uint64_t both[] = {person, nonce};
    return hash_with_key(ledger, both, sizeof both).words[0] | 1;
}

void wire_person(wire *wire, person *person) {
    wire_text(wire, person->name, sizeof person->name);
    wire_u64(wire, &person->link);
    wire_i64(wire, &person->time_ms);
}

static void person_layout(wire *wire, record_id id, void *value) {
    person *person = value;
    person->id = id.key;
    wire_person(wire, person);
}

bool person_save(ledger *ledger, person *person) {
    return record_put(&ledger->records, (record_id){REGION_PEOPLE, person->id}, person_layout, person);
}

typedef struct people_walk {
    ledger *ledger;
    void (*visit)(void *user, const person *person);
    void *user;
} people_walk;

static bool visit_person(void *user, record_id id) {
    const people_walk *walk = user;
    person person;
    if (!record_find(&walk->ledger->records, &id, AT_OR_BEFORE, person_layout, &person)) {
        return false;
    }
    walk->visit(walk->user, &person);
    return true;
}

bool people_each(ledger *ledger, void (*visit)(void *user, const person *person), void *user) {
    store *store = ledger->records.store;
    return store->list(store, REGION_PEOPLE, REGION_PEOPLE, visit_person,
                       &(people_walk){ledger, visit, user});
}

void wire_link(wire *wire, access_link *link) {
    wire_enum(wire, &link->role, ACCESS_ROLES);
    wire_bool(wire, &link->is_revoked);
    wire_text(wire, link->label, sizeof link->label);
}

static void link_layout(wire *wire, record_id id, void *value) {
    access_link *link = value;
    link->number = id.version;
    wire_link(wire, link);
}

bool store_has_links(job *job, store *store) {
    ON_EXIT(wire_free) wire link = wire_writer(job);
    return store->find(store, &(record_id){REGION_BOOKS, BOOK_LINKS}, AT_OR_AFTER, &link);
}

static bool find_link_up_to(ledger *ledger, uint64_t number, access_link *link) {
    record_id id = {REGION_BOOKS, BOOK_LINKS, MIN(number, LATEST_VERSION)};
    return record_find(&ledger->records, &id, AT_OR_BEFORE, link_layout, link);
}

bool link_find(ledger *ledger, uint64_t number, access_link *link) {
    return find_link_up_to(ledger, number, link) && link->number == number;
}

bool link_save(ledger *ledger, access_link *link) {
    access_link last;
    if (link->number == 0) {
        link->number = find_link_up_to(ledger, LATEST_VERSION, &last) ? last.number + 1 : 1;
    }
    return record_put(&ledger->records, (record_id){REGION_BOOKS, BOOK_LINKS, link->number}, link_layout,
                      link);
}

// Links that were revoked stay so; only the admin's is made again, lest nobody can get in.
void link_offer_shared(ledger *ledger, access_role role, access_link *link) {
    bool has_had_one = false;
    for (uint64_t number = 1; link_find(ledger, number, link); number++) {
        if (link->role == role && strcmp(link->label, SHARED_LABEL) == 0) {
            has_had_one = true;
            if (!link->is_revoked) {
                return;
            }
        }
    }
    *link =
        (access_link){.role = role, .is_revoked = has_had_one && role != ACCESS_ADMIN, .label = SHARED_LABEL};
    if (!link->is_revoked) {
        link_save(ledger, link);
    }
}

link_token link_token_of(const ledger *ledger, uint64_t number) {
    keyed_hash hash = hash_with_key(ledger, &number, sizeof number);
    link_token token = {0};
    snprintf(token.text, sizeof token.text, "%" PRIu64 "-%016" PRIx64 "%016" PRIx64, number, hash.words[0],
             hash.words[1]);
    return token;
}

uint64_t link_number_of_token(const ledger *ledger, const char *token) {
    link_token given = {0};
    snprintf(given.text, sizeof given.text, "%s", token);
    uint64_t number = strtoull(given.text, NULL, 10);
    link_token expected = link_token_of(ledger, number);
    return sodium_memcmp(&given, &expected, sizeof given) == 0 ? number : 0;
}
