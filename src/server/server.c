#include "server/server.h"

#include "base/memory.h"
#include "server/gate.h"
#include "server/studio.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Other programs on localhost leave their cookies in our requests, so headers can be long.
enum { MAX_HEADER_BYTES = 32000, READ_PIECE_BYTES = 64 << 10 };

#define LOOPBACK "127.0.0.1"

static_assert((int)KNOLL_ROLE_ADMIN == ACCESS_ADMIN && (int)KNOLL_ROLE_EDIT == ACCESS_EDIT,
              "one set of roles");

knoll_serve_desc knoll_serve_defaults(void) {
    return (knoll_serve_desc){.port = KNOLL_PORT_USUAL};
}

static bool find_world(knoll_server *server, const char *folder) {
    if (!folder) {
        return job_fail(&server->job, KNOLL_ERROR_ARGUMENT, "no world folder is given");
    }
    baked_world baked;
    return world_open(&server->job, folder, &baked) &&
           (realpath(folder, server->world.text) || file_fail(&server->job, KNOLL_ERROR_INPUT, folder));
}

// Anything but plain loopback must be encrypted, by us or by a proxy, and needs the URL that people use.
static bool check_exposure(job *job, const knoll_serve_desc *desc) {
    bool has_tls = desc->certificate || desc->key;
    bool is_wide = desc->address && strcmp(desc->address, LOOPBACK) != 0;
    if (has_tls && !(desc->certificate && desc->key)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "--certificate and --key go together");
    }
    if ((is_wide || desc->url) && !has_tls && !desc->is_behind_proxy) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "serving other machines needs TLS: give --certificate and --key, or --proxy if one "
                        "in front provides it");
    }
    if ((has_tls || desc->is_behind_proxy) && !desc->url) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "give --url, the https address that people will use");
    }
    const char *files[] = {desc->certificate, desc->key};
    for (int i = 0; has_tls && i < COUNT_OF(files); i++) {
        if (access(files[i], R_OK) != 0) {
            return file_fail(job, KNOLL_ERROR_INPUT, files[i]);
        }
    }
    return true;
}

static bool start_library(knoll_server *server, const knoll_serve_desc *desc) {
    lws_set_log_level(0, NULL);
    server->protocols[0] = http_protocol;
    server->protocols[1] = socket_protocol;
    server->protocols[2] = studio_protocol;
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (desc->key ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = desc->certificate,
        .ssl_private_key_filepath = desc->key,
        .alpn = "http/1.1",
        .max_http_header_data = MAX_HEADER_BYTES,
        .pt_serv_buf_size = READ_PIECE_BYTES,
        .foreign_loops = (void *[]){&server->loop},
        .pcontext = &server->context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = server->protocols,
        .uid = -1,
        .gid = -1,
        .user = server,
    };
    server->context = lws_create_context(&info);
    if (!server->context) {
        return job_fail(&server->job, KNOLL_ERROR_LIBRARY,
                        "libwebsockets did not start; install libwebsockets-evlib-uv");
    }
    server->vhost = lws_create_vhost(server->context, &info);
    if (!server->vhost && desc->key) {
        return job_fail(&server->job, KNOLL_ERROR_INPUT, "%s and %s: are not a PEM certificate and its key",
                        desc->certificate, desc->key);
    }
    return server->vhost || job_fail(&server->job, KNOLL_ERROR_MEMORY, "libwebsockets ran out of memory");
}

static void stop_loop(uv_async_t *request) {
    uv_stop(request->loop);
}

static bool start(knoll_server *server, const knoll_serve_desc *desc) {
    room_desc room = {.wake = socket_wake, .url = desc->url ? server->url : NULL};
    if (!check_exposure(&server->job, desc) || (desc->url && !gate_set_public_url(server, desc->url)) ||
        !studio_open(server, desc) || !find_world(server, desc->world) ||
        !hosting_open(&server->job, &server->hosting, &server->loop, server->world.text, desc->store, room)) {
        return false;
    }
    server->port = listener_open(server, desc->address ? desc->address : LOOPBACK, desc->port);
    if (!desc->url) {
        snprintf(server->url, sizeof server->url, "http://" LOOPBACK ":%d/", server->port);
    }
    return server->port && start_library(server, desc) && (!desc->url || gate_offer_links(server));
}

knoll_server *knoll_server_open(const knoll_serve_desc *desc, knoll_error *error) {
    job opening;
    job_begin(&opening, &desc->run);
    knoll_server *server = memory_detach(ALLOC(&opening, knoll_server, 1));
    if (server && uv_loop_init(&server->loop) != 0) {
        job_fail(&opening, KNOLL_ERROR_MEMORY, "no event loop could be made; raise the open file limit");
        memory_free(server);
    }
    if (!job_end(&opening, error)) {
        return NULL;
    }

    job_begin(&server->job, &desc->run);
    server->listener = -1;
    server->loop.data = server;
    uv_async_init(&server->loop, &server->stop_request, stop_loop);
    if (!start(server, desc)) {
        job_end(&server->job, error);
        knoll_server_close(server);
        return NULL;
    }
    return server;
}

const char *knoll_server_url(const knoll_server *server) {
    return server->url;
}

int knoll_server_port(const knoll_server *server) {
    return server->port;
}

const char *knoll_server_link(const knoll_server *server, knoll_role role) {
    return server->links[role][0] ? server->links[role] : NULL;
}

void knoll_server_run(knoll_server *server) {
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

void knoll_server_stop(knoll_server *server) {
    uv_async_send(&server->stop_request);
}

void knoll_server_close(knoll_server *server) {
    if (!server) {
        return;
    }
    listener_close(server);
    studio_stop(server);
    hosting_stop(&server->hosting);
    uv_close((uv_handle_t *)&server->stop_request, NULL);
    // On a loop of ours, the library first asks for its handles to close and is freed after they have.
    lws_context_destroy(server->context);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    lws_context_destroy(server->context);
    studio_close(server);
    hosting_close(&server->hosting);
    uv_loop_close(&server->loop);
    memory_free(server);
}
