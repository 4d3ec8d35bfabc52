// The second socket, for what needs a bake: news of the watched recipe, the rules panel, and the lab's
// downloads. See docs/iterating.md.
#pragma once

#include "server/server.h"

#define STUDIO_PROTOCOL "knoll-studio"

// If the desc has a recipe, bakes it and goes on watching it. A first bake that fails is an error only if
// it leaves no world to show.
bool studio_open(knoll_server *server, const knoll_serve_desc *desc);

// Stop it before the loop's last run, and close it after. Both take a server that has none.
void studio_stop(knoll_server *server);
void studio_close(knoll_server *server);

// studio_socket.c

extern const struct lws_protocols studio_protocol;

typedef struct studio_guest studio_guest;

// What the socket calls. `text` is a whole message.
void studio_join(knoll_server *server, studio_guest *guest);
void studio_leave(knoll_server *server, studio_guest *guest);
void studio_receive(knoll_server *server, studio_guest *guest, bytes text);

// What it offers. A guest that falls behind is dropped, and starts anew when it connects again.
bool guest_is_admin(const studio_guest *guest);
void guest_send(studio_guest *guest, bytes message, enum lws_write_protocol kind);
