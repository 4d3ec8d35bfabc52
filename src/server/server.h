// What the parts of the server share. All of them run on the one thread of its event loop.
#pragma once

#include "base/files.h"
#include "knoll/serve.h"
#include "server/hosting.h"

#include <libwebsockets.h>
#include <uv.h>

enum {
    MAX_CONNECTIONS = 4000,
    MAX_HOST_BYTES = 256,
    URL_BYTES = 512,
    WRITE_PIECE_BYTES = 128 << 10, // the most that one connection writes before the next has a turn
};

typedef struct studio studio;

struct knoll_server {
    job job;
    path world; // absolute, with links resolved
    char url[URL_BYTES];
    hosting hosting;
    studio *studio;

    // Where links are needed; otherwise empty.
    char public_host[MAX_HOST_BYTES];
    char cookie_name[32];
    char links[ACCESS_ROLES][URL_BYTES];

    uv_loop_t loop;
    uv_async_t stop_request;
    uv_poll_t arrivals;
    uv_timer_t listen_again;
    int listener, port;
    int connections;
    struct lws_protocols protocols[4]; // ends with zeros
    struct lws_context *context;
    struct lws_vhost *vhost;

    uint8_t piece[LWS_PRE + WRITE_PIECE_BYTES]; // lws_write puts its framing before the data
};

static inline knoll_server *server_of(struct lws *connection) {
    return lws_context_user(lws_get_context(connection));
}

// listener.c. The socket is ours, not the library's, so that a failure has its cause in words.
// Returns the port, or 0 after failing the server's job.
int listener_open(knoll_server *server, const char *address, int port);
void listener_close(knoll_server *server);

// http.c
extern const struct lws_protocols http_protocol;

// socket.c
extern const struct lws_protocols socket_protocol;
void socket_wake(void *connection);

// metrics.c
size_t metrics_format(knoll_server *server, char *text, size_t capacity);
