// Who has edited, and the links that let people in. The store holds neither secrets nor tokens:
// both are checked against the world's key.
#pragma once

#include "store/ledger.h"

uint64_t person_of_secret(const ledger *ledger, const secret *secret);
uint64_t peer_of_nonce(const ledger *ledger, uint64_t person, uint64_t nonce);

typedef struct person {
    uint64_t id;
    char name[NAME_BYTES];
    uint64_t link;   // the last that they came by, or 0
    int64_t time_ms; // when they last began to edit
} person;

void wire_person(wire *wire, person *person); // without its id
bool person_save(ledger *ledger, person *person);
bool people_each(ledger *ledger, void (*visit)(void *user, const person *person), void *user);

typedef struct access_link {
    uint64_t number; // from 1
    access_role role;
    bool is_revoked;
    char label[NAME_BYTES];
} access_link;

// The link's number and 128 bits that cannot be guessed.
typedef struct link_token {
    char text[64];
} link_token;

void wire_link(wire *wire, access_link *link); // without its number
bool store_has_links(job *job, store *store);

// A link whose number is 0 is given the next.
bool link_save(ledger *ledger, access_link *link);
bool link_find(ledger *ledger, uint64_t number, access_link *link);

// The link that anyone may be given for a role, which is made if need be. It is left revoked if there is
// none.
void link_offer_shared(ledger *ledger, access_role role, access_link *link);

link_token link_token_of(const ledger *ledger, uint64_t number);

// 0 unless the token is this world's. Its link may have been revoked.
uint64_t link_number_of_token(const ledger *ledger, const char *token);
