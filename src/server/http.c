// Routes HTTP requests.
#include "server/gate.h"
#include "server/site.h"

#include <string.h>

static bool takes_gzip(struct lws *request) {
    char encodings[256];
    return lws_hdr_copy(request, encodings, sizeof encodings, WSI_TOKEN_HTTP_ACCEPT_ENCODING) > 0 &&
           strstr(encodings, "gzip");
}

static response answer(struct lws *request, const char *url_path) {
    const char *objection = gate_objection(request);
    if (objection) {
        return response_text(HTTP_STATUS_FORBIDDEN, objection);
    }
    if (!lws_hdr_total_length(request, WSI_TOKEN_GET_URI) &&
        !lws_hdr_total_length(request, WSI_TOKEN_HEAD_URI)) {
        return response_text(HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET and HEAD are answered.\n");
    }
    return site_file(server_of(request), url_path + (url_path[0] == '/'), takes_gzip(request));
}

static int on_http(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in, size_t) {
    response *current = user;
    switch (reason) {
    case LWS_CALLBACK_WSI_CREATE:
        server_of(connection)->connections++;
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        server_of(connection)->connections--;
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return -1;
    case LWS_CALLBACK_HTTP:
        *current = answer(connection, in);
        return response_begin(connection, current);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return current ? response_continue(connection, current) : 0;
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
        if (current) {
            response_close(current);
        }
        return 0;
    default:
        return 0;
    }
}

const struct lws_protocols http_protocol = {
    .name = "http",
    .callback = on_http,
    .per_session_data_size = sizeof(response),
    .tx_packet_size = WRITE_PIECE_BYTES,
};
