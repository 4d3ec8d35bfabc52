// Routes HTTP requests.
#include "server/gate.h"
#include "server/site.h"
#include "server/studio.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { COOKIE_SECONDS = 365 * 24 * 60 * 60 };

typedef struct exchange {
    response response;
    char text[4096]; // for a response that is made to order
} exchange;

static bool takes_gzip(struct lws *request) {
    char encodings[256];
    return lws_hdr_copy(request, encodings, sizeof encodings, WSI_TOKEN_HTTP_ACCEPT_ENCODING) > 0 &&
           strstr(encodings, "gzip");
}

// Trades the token for a cookie, so that it leaves the address bar and a copied view grants nothing.
static response join(knoll_server *server, const char *token, exchange *exchange) {
    access_link link;
    const char *objection = gate_token_objection(server, token, &link);
    if (objection) {
        return response_text(HTTP_STATUS_FORBIDDEN, objection);
    }
    snprintf(exchange->text, sizeof exchange->text,
             "%s=%s; Path=%s; Max-Age=%d; Secure; HttpOnly; SameSite=Lax", server->cookie_name, token,
             strchr(server->url + strlen("https://"), '/'), COOKIE_SECONDS);
    response moved = response_text(HTTP_STATUS_SEE_OTHER, "");
    moved.location = "../";
    moved.cookie = exchange->text;
    return moved;
}

static response health(const knoll_server *server) {
    return room_trouble(server->hosting.room)[0]
               ? response_text(HTTP_STATUS_SERVICE_UNAVAILABLE, "Edits cannot be saved.\n")
               : response_text(HTTP_STATUS_OK, "ok\n");
}

static response metrics(knoll_server *server, exchange *exchange) {
    return (response){.status = HTTP_STATUS_OK,
                      .type = "text/plain; version=0.0.4",
                      .bytes = exchange->text,
                      .size = metrics_format(server, exchange->text, sizeof exchange->text)};
}

static response answer(struct lws *request, const char *name, exchange *exchange) {
    knoll_server *server = server_of(request);
    if (!lws_hdr_total_length(request, WSI_TOKEN_GET_URI) &&
        !lws_hdr_total_length(request, WSI_TOKEN_HEAD_URI)) {
        return response_text(HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET and HEAD are answered.\n");
    }
    // A load balancer asks by address, and has no link.
    if (strcmp(name, "health") == 0) {
        return health(server);
    }
    bool is_link = server->public_host[0] && strncmp(name, LINK_PATH, strlen(LINK_PATH)) == 0;
    access_link link;
    // Prometheus asks each node by its address too, but has a link.
    bool is_metrics = strcmp(name, "metrics") == 0;
    const char *objection = is_link                                ? gate_address_objection(request)
                            : is_metrics && server->public_host[0] ? gate_link_objection(request, &link)
                                                                   : gate_objection(request, &link);
    if (objection) {
        return response_text(HTTP_STATUS_FORBIDDEN, objection);
    }
    if (is_link) {
        return join(server, name + strlen(LINK_PATH), exchange);
    }
    return is_metrics ? metrics(server, exchange) : site_file(server, name, takes_gzip(request));
}

// The library would otherwise take a WebSocket with no subprotocol, or HTTP/2, as this protocol's.
static int confirm_upgrade(struct lws *request, const char *upgrade) {
    char protocol[32];
    access_link link;
    bool is_ours = strcasecmp(upgrade, "websocket") == 0 &&
                   lws_hdr_copy(request, protocol, sizeof protocol, WSI_TOKEN_PROTOCOL) > 0 &&
                   (strcmp(protocol, SOCKET_PROTOCOL) == 0 || strcmp(protocol, STUDIO_PROTOCOL) == 0);
    if (is_ours && !gate_objection(request, &link)) {
        return 0;
    }
    return lws_return_http_status(request, HTTP_STATUS_FORBIDDEN, NULL) ? -1 : 1;
}

static int on_http(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in, size_t) {
    exchange *current = user;
    const char *text = in;
    switch (reason) {
    case LWS_CALLBACK_WSI_CREATE:
        server_of(connection)->connections++;
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        server_of(connection)->connections--;
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return confirm_upgrade(connection, text);
    case LWS_CALLBACK_HTTP:
        current->response = answer(connection, text + (text[0] == '/'), current);
        return response_begin(connection, &current->response);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return current ? response_continue(connection, &current->response) : 0;
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
        if (current) {
            response_close(&current->response);
        }
        return 0;
    default:
        return 0;
    }
}

const struct lws_protocols http_protocol = {
    .name = "http",
    .callback = on_http,
    .per_session_data_size = sizeof(exchange),
    .tx_packet_size = WRITE_PIECE_BYTES,
};
