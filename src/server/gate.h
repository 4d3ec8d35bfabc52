// Who may ask: the checks that requests pass before they are answered or upgraded.
// Each returns NULL if the request may go on, or else the reason to give.
#pragma once

#include "server/server.h"

// The Host and Origin headers.
const char *gate_address_objection(struct lws *request);

// The link in the request's cookie or Authorization header.
const char *gate_link_objection(struct lws *request, access_link *link);

// The address, and where links are needed the link.
const char *gate_objection(struct lws *request, access_link *link);

const char *gate_token_objection(knoll_server *server, const char *token, access_link *link);

// Takes the server's address and cookie from the URL that people use. False if that is not an https URL.
bool gate_set_public_url(knoll_server *server, const char *url);

// Makes sure that each role has a link for anyone, and fills in the server's `links`.
bool gate_offer_links(knoll_server *server);
