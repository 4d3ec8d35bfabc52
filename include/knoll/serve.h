// Serves a baked world to browsers, and keeps what people do to it.
#pragma once

#include "knoll/bake.h"

typedef struct knoll_serve_desc {
    const char *world; // the folder that a bake wrote
    int port;          // 0: any free one; KNOLL_PORT_USUAL: 8080, or any free one if that is taken

    // Where edits are kept: "sqlite:" for the world's own folder, or a postgresql:// URL that several servers
    // can share. NULL: wherever they are now, which at first is the folder.
    const char *store;

    // Optional: a recipe to bake into `world` first, and again whenever it or its inputs change. Its
    // `output` and `rebase` are ignored, and its strings must outlive the server.
    const knoll_bake_desc *bake;

    // By default only this machine is served, and whoever is on it is an admin. To serve others, give
    // the https URL that they will use, and TLS or a proxy that provides it. Everyone then needs a link.
    const char *address; // to listen on; NULL: 127.0.0.1
    const char *url;
    const char *certificate, *key; // PEM files
    bool is_behind_proxy;

    knoll_run_desc run; // its memory limit and notes apply
} knoll_serve_desc;

enum { KNOLL_PORT_USUAL = -1 };

typedef enum knoll_role { KNOLL_ROLE_VIEW, KNOLL_ROLE_EDIT, KNOLL_ROLE_ADMIN } knoll_role;

typedef struct knoll_server knoll_server;

KNOLL_API knoll_serve_desc knoll_serve_defaults(void);

// The server is listening when this returns, and answers once it runs. NULL on failure.
// libwebsockets makes the process ignore SIGPIPE.
KNOLL_API knoll_server *knoll_server_open(const knoll_serve_desc *desc, knoll_error *error);

// Where to point a browser. It lasts as long as the server.
KNOLL_API const char *knoll_server_url(const knoll_server *server);

KNOLL_API int knoll_server_port(const knoll_server *server);

// The link that anyone may be given for a role, as of opening. NULL if it is revoked, or none is needed.
KNOLL_API const char *knoll_server_link(const knoll_server *server, knoll_role role);

// Serves on the calling thread until knoll_server_stop.
KNOLL_API void knoll_server_run(knoll_server *server);

// Safe on any thread, and in a signal handler.
KNOLL_API void knoll_server_stop(knoll_server *server);

// Frees the server, whether or not it ran. NULL is allowed.
KNOLL_API void knoll_server_close(knoll_server *server);

// Copies one moment of a world's edits, also while it is served, into the folder `output`.
// To go back to it, put that folder in the place of WORLD/edits while no server runs.
KNOLL_API bool knoll_backup(const char *world, const char *output, knoll_error *error);

// Moves a world's edits, whole, to a store named as in knoll_serve_desc. No server may be running.
KNOLL_API bool knoll_move(const char *world, const char *store, knoll_error *error);
