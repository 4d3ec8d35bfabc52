#include "server/server.h"

#include "base/memory.h"
#include "formats/world_folder.h"

#include <stdio.h>
#include <stdlib.h>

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

static bool start_library(knoll_server *server) {
    lws_set_log_level(0, NULL);
    server->protocols[0] = http_protocol;
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = (void *[]){&server->loop},
        .pcontext = &server->context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = server->protocols,
        .uid = -1,
        .gid = -1,
        .user = server,
    };
    server->context = lws_create_context(&info);
    server->vhost = server->context ? lws_create_vhost(server->context, &info) : NULL;
    return server->vhost || job_fail(&server->job, KNOLL_ERROR_LIBRARY,
                                     "libwebsockets did not start; install libwebsockets-evlib-uv");
}

static void stop_loop(uv_async_t *request) {
    uv_stop(request->loop);
}

static bool start(knoll_server *server, const knoll_serve_desc *desc) {
    if (!find_world(server, desc->world)) {
        return false;
    }
    int port = listener_open(server, "127.0.0.1", desc->port);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/", port);
    return port && start_library(server);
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
    uv_close((uv_handle_t *)&server->stop_request, NULL);
    // On a loop of ours, the library first asks for its handles to close and is freed after they have.
    lws_context_destroy(server->context);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    lws_context_destroy(server->context);
    uv_loop_close(&server->loop);
    memory_free(server);
}
