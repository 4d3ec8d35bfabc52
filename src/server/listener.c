#include "server/server.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { USUAL_PORT = 8080, PAUSE_MS = 250 };

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static void admit(uv_poll_t *arrivals, int status, int events);

static void listen_again(uv_timer_t *timer) {
    knoll_server *server = timer->loop->data;
    uv_poll_start(&server->arrivals, UV_READABLE, admit);
}

static void admit(uv_poll_t *arrivals, int, int) {
    knoll_server *server = arrivals->loop->data;
    int socket = -1;
    while ((socket = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0) {
        if (server->connections >= MAX_CONNECTIONS) {
            close(socket);
            continue;
        }
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        lws_adopt_socket_vhost(server->vhost, socket); // which closes it on failure
    }
    // Without a descriptor to spare, the waiting connection would keep the loop spinning.
    if (errno == EMFILE || errno == ENFILE) {
        uv_poll_stop(arrivals);
        uv_timer_start(&server->listen_again, listen_again, PAUSE_MS, 0);
    }
}

static bool bind_port(int listener, socket_address *address, int port) {
    address->v4.sin_port = htons(port); // the same place in both families
    return bind(listener, &address->any, sizeof *address) == 0;
}

int listener_open(knoll_server *server, const char *address, int port) {
    socket_address local = {0};
    if (uv_ip4_addr(address, 0, &local.v4) != 0 && uv_ip6_addr(address, 0, &local.v6) != 0) {
        return job_fail(&server->job, KNOLL_ERROR_ARGUMENT,
                        "%s: not an IP address; 0.0.0.0 or :: means every one of this machine's", address);
    }
    int listener = socket(local.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool bound = port == KNOLL_PORT_USUAL
                     ? bind_port(listener, &local, USUAL_PORT) || bind_port(listener, &local, 0)
                     : bind_port(listener, &local, port);
    if (!bound || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, &local.any, &(socklen_t){sizeof local}) != 0) {
        job_fail(&server->job, KNOLL_ERROR_OUTPUT, "cannot listen on %s port %d: %s; choose another --port",
                 address, MAX(port, 0), strerror(errno));
        close(listener);
        return 0;
    }
    server->listener = listener;
    uv_timer_init(&server->loop, &server->listen_again);
    uv_poll_init_socket(&server->loop, &server->arrivals, listener);
    uv_poll_start(&server->arrivals, UV_READABLE, admit);
    return ntohs(local.v4.sin_port);
}

void listener_close(knoll_server *server) {
    if (server->listener >= 0) {
        uv_close((uv_handle_t *)&server->arrivals, NULL);
        uv_close((uv_handle_t *)&server->listen_again, NULL);
        close(server->listener);
    }
}
