#include "cli/remote.h"

#include "base/files.h"
#include "base/memory.h"
#include "server/room.h"

#include <libwebsockets.h>
#include <string.h>

struct remote {
    job *job;
    replica *replica;
    path name; // for messages, so without the token
    path authorization;
    struct lws_context *context;
    struct lws *connection;
    bool is_open;
    wire incoming;
    size_t outgoing_size; // of a frame that waits in `outgoing`
    uint8_t outgoing[LWS_PRE + MAX_CLIENT_FRAME_BYTES];
};

static void prepare_frame(remote *remote) {
    bytes frame =
        remote->is_open && !remote->outgoing_size ? replica_next_frame(remote->replica) : (bytes){0};
    if (frame.size) {
        memcpy(remote->outgoing + LWS_PRE, frame.data, frame.size);
        remote->outgoing_size = frame.size;
        lws_callback_on_writable(remote->connection);
    }
}

static int send_frame(remote *remote) {
    size_t size = remote->outgoing_size;
    remote->outgoing_size = 0;
    if (size && lws_write(remote->connection, remote->outgoing + LWS_PRE, size, LWS_WRITE_BINARY) < 0) {
        return -1;
    }
    prepare_frame(remote);
    return 0;
}

static int take_piece(remote *remote, const void *data, size_t size) {
    wire_append(&remote->incoming, data, size);
    if (!lws_is_final_fragment(remote->connection) || lws_remaining_packet_payload(remote->connection)) {
        return 0;
    }
    bool understood = replica_receive(remote->replica, remote->incoming.data, remote->incoming.at);
    remote->incoming.at = 0;
    replica_update(remote->replica, NULL, NULL);
    return understood ? 0 : -1;
}

static void fail_closed(remote *remote) {
    const char *trouble = replica_status_of(remote->replica)->trouble.text;
    remote->is_open = false;
    job_fail(remote->job, KNOLL_ERROR_OUTPUT, "%s: %s", remote->name.text,
             trouble[0] ? trouble : "the connection was lost; lines without an ok may not have been applied");
}

static void fail_to_connect(remote *remote, struct lws *connection, const char *cause) {
    if (lws_http_client_http_response(connection) == HTTP_STATUS_FORBIDDEN) {
        job_fail(remote->job, KNOLL_ERROR_INPUT,
                 "%s: the server refused; ask its admin for a link that works", remote->name.text);
    }
    job_fail(remote->job, KNOLL_ERROR_INPUT,
             "%s: cannot connect (%s); give the URL or link that knoll serve printed", remote->name.text,
             cause ? cause : "no answer");
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *, void *in, size_t size) {
    remote *remote = connection ? lws_context_user(lws_get_context(connection)) : NULL;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER: {
        const char *value = remote->authorization.text;
        uint8_t **at = in;
        return value[0] &&
               lws_add_http_header_by_token(connection, WSI_TOKEN_HTTP_AUTHORIZATION, (const uint8_t *)value,
                                            (int)strlen(value), at, *at + size);
    }
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        fail_to_connect(remote, connection, in);
        return 0;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        remote->is_open = true;
        replica_connect(remote->replica);
        prepare_frame(remote);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return send_frame(remote);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return take_piece(remote, in, size);
    case LWS_CALLBACK_CLIENT_CLOSED:
        fail_closed(remote);
        return 0;
    default:
        return 0;
    }
}

static const struct lws_protocols protocols[] = {
    {.name = SOCKET_PROTOCOL, .callback = on_event, .rx_buffer_size = MAX_CLIENT_FRAME_BYTES},
    {0},
};

// Leaves `name` as the world's own URL, with a slash at its end.
static void take_url(remote *remote, const char *url) {
    path world = path_format("%.*s", (int)strcspn(url, "?#"), url);
    char *link = strstr(world.text, "/" LINK_PATH);
    if (link) {
        remote->authorization = path_format("Bearer %s", link + strlen("/" LINK_PATH));
        *link = '\0';
    }
    remote->name = path_format("%s%s", world.text, path_has_extension(world.text, "/") ? "" : "/");
}

static bool dial(remote *remote, const char *authority_file) {
    path parts = remote->name;
    struct lws_client_connect_info target = {
        .protocol = SOCKET_PROTOCOL, .pwsi = &remote->connection, .alpn = "http/1.1"};
    const char *scheme = NULL;
    const char *folder = NULL;
    if (!strstr(parts.text, "://") ||
        lws_parse_uri(parts.text, &scheme, &target.address, &target.port, &folder) ||
        (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0)) {
        return job_fail(remote->job, KNOLL_ERROR_ARGUMENT, "%s: is not an http or https URL",
                        remote->name.text);
    }
    bool is_secure = strcmp(scheme, "https") == 0;
    const char *authority = strstr(remote->name.text, "://") + strlen("://");
    path host = path_format("%.*s", (int)strcspn(authority, "/"), authority);
    path socket_path = path_format("%s" SOCKET_PATH, strchr(authority, '/'));

    lws_set_log_level(0, NULL);
    remote->context = lws_create_context(&(struct lws_context_creation_info){
        .options = is_secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .client_ssl_ca_filepath = authority_file,
        .http_proxy_address = "", // the library would send even loopback through $http_proxy
        .pt_serv_buf_size = MAX_CLIENT_FRAME_BYTES,
        .fd_limit_per_thread = 8,
        .uid = -1,
        .gid = -1,
        .user = remote,
    });
    target.context = remote->context;
    target.host = host.text;
    target.path = socket_path.text;
    target.ssl_connection = is_secure ? LCCSCF_USE_SSL : 0;
    return (remote->context && lws_client_connect_via_info(&target)) ||
           job_fail(remote->job, KNOLL_ERROR_INPUT, "%s: cannot connect; is knoll serve running?",
                    remote->name.text);
}

remote *remote_open(job *job, replica *replica, const char *url, const char *authority_file) {
    remote *remote = ALLOC(job, struct remote, 1);
    if (!remote) {
        return NULL;
    }
    remote->job = job;
    remote->replica = replica;
    remote->incoming = wire_writer(job);
    take_url(remote, url);
    dial(remote, authority_file);
    while (!replica_welcome(replica) && remote_service(remote, true)) {
    }
    if (!job_ok(job)) {
        remote_close(remote);
        return NULL;
    }
    return remote;
}

bool remote_service(remote *remote, bool waits) {
    if (job_ok(remote->job)) {
        prepare_frame(remote);
        lws_service(remote->context, waits ? 0 : -1);
    }
    const replica_status *status = replica_status_of(remote->replica);
    if (status->state == REPLICA_ONLINE && status->trouble.text[0] && status->progress.saved < status->made) {
        fail_closed(remote);
    }
    return job_ok(remote->job);
}

void remote_close(remote *remote) {
    if (remote) {
        // Our own closing is no failure.
        job quiet;
        job_begin(&quiet, NULL);
        remote->job = &quiet;
        lws_context_destroy(remote->context);
        wire_free(&remote->incoming);
        memory_free(remote);
    }
}
