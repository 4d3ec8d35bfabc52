#include "server/gate.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define HTTPS "https://"
#define BEARER "Bearer "

// Any port will do, since a tunnel may change it. The name is what DNS rebinding cannot forge.
static bool names_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]", NULL};
    char name[MAX_HOST_BYTES];
    lws_strncpy(name, host, sizeof name);
    char *colon = strrchr(name, ':');
    if (colon && !strchr(colon, ']')) {
        *colon = '\0';
    }
    return text_find(name, names) >= 0;
}

static bool is_public_host(const knoll_server *server, const char *host) {
    return server->public_host[0] && strcasecmp(host, server->public_host) == 0;
}

static bool comes_from_own_page(struct lws *request, const char *host) {
    if (lws_hdr_total_length(request, WSI_TOKEN_ORIGIN) == 0) {
        return true;
    }
    char origin[MAX_HOST_BYTES];
    const char *slashes =
        lws_hdr_copy(request, origin, sizeof origin, WSI_TOKEN_ORIGIN) > 0 ? strstr(origin, "://") : NULL;
    const char *origin_host = slashes ? slashes + strlen("://") : "";
    return strcasecmp(origin_host, host) == 0 || is_public_host(server_of(request), origin_host);
}

// A proxy may pass on the public name, or the address by which it reaches us.
const char *gate_address_objection(struct lws *request) {
    char host[MAX_HOST_BYTES];
    if (lws_hdr_copy(request, host, sizeof host, WSI_TOKEN_HOST) <= 0 ||
        !(names_loopback(host) || is_public_host(server_of(request), host))) {
        return "This server does not answer to that name.\n";
    }
    return comes_from_own_page(request, host) ? NULL : "Pages from other sites may not use this world.\n";
}

// Without links everyone is an admin, which must not reach the users of a proxy that nobody declared.
static bool was_forwarded(struct lws *request) {
    return lws_hdr_total_length(request, WSI_TOKEN_X_FORWARDED_FOR) > 0 ||
           lws_hdr_total_length(request, WSI_TOKEN_HTTP_X_REAL_IP) > 0 ||
           lws_hdr_custom_length(request, "forwarded:", strlen("forwarded:")) > 0;
}

const char *gate_token_objection(knoll_server *server, const char *token, access_link *link) {
    room *room = server->hosting.room;
    ledger *ledger = room_ledger(room);
    // A true token without its link was made on another node a moment ago.
    uint64_t number = ledger ? link_number_of_token(ledger, token) : 0;
    bool works =
        number &&
        (link_find(ledger, number, link) || (room_catch_up(room) && link_find(ledger, number, link))) &&
        !link->is_revoked;
    return works                            ? NULL
           : ledger && job_ok(&server->job) ? "This world needs a link that works; ask its admin for one.\n"
                                            : "This server cannot check links for now; try again.\n";
}

const char *gate_link_objection(struct lws *request, access_link *link) {
    knoll_server *server = server_of(request);
    char header[sizeof BEARER + sizeof(link_token)];
    if (lws_hdr_copy(request, header, sizeof header, WSI_TOKEN_HTTP_AUTHORIZATION) > 0 &&
        strncasecmp(header, BEARER, strlen(BEARER)) == 0) {
        return gate_token_objection(server, header + strlen(BEARER), link);
    }
    bool has_cookie =
        lws_http_cookie_get(request, server->cookie_name, header, &(size_t){sizeof header}) == 0;
    return gate_token_objection(server, has_cookie ? header : "", link);
}

const char *gate_objection(struct lws *request, access_link *link) {
    knoll_server *server = server_of(request);
    const char *objection = gate_address_objection(request);
    if (objection) {
        return objection;
    }
    if (!server->public_host[0]) {
        *link = (access_link){.role = ACCESS_ADMIN};
        return was_forwarded(request) ? "To serve through a proxy, give knoll serve --url and --proxy.\n"
                                      : NULL;
    }
    return gate_link_objection(request, link);
}

bool gate_set_public_url(knoll_server *server, const char *url) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/[]%";
    const char *host = strncmp(url, HTTPS, strlen(HTTPS)) == 0 ? url + strlen(HTTPS) : "";
    int length = (int)strcspn(host, "/");
    if (length == 0 || strlen(url) >= MAX_HOST_BYTES || url[strspn(url, plain)]) {
        return job_fail(&server->job, KNOLL_ERROR_ARGUMENT, "%s: --url must look like https://example.org/",
                        url);
    }
    snprintf(server->url, sizeof server->url, "%s%s", url, url[strlen(url) - 1] == '/' ? "" : "/");
    // Browsers leave the usual port out of their headers.
    int usual = (int)strlen(":443");
    length -= length > usual && strncmp(host + length - usual, ":443", usual) == 0 ? usual : 0;
    snprintf(server->public_host, sizeof server->public_host, "%.*s", length, host);
    // Cookies do not tell ports apart, so worlds that share a host need names of their own.
    digest sum = {0};
    digest_add_text(&sum, server->url);
    snprintf(server->cookie_name, sizeof server->cookie_name, "knoll_%.8s", digest_format(sum).text);
    return true;
}

bool gate_offer_links(knoll_server *server) {
    room *room = server->hosting.room;
    const ledger *ledger = room_ledger(room);
    for (access_role role = ACCESS_VIEW; ledger && role < ACCESS_ROLES; role++) {
        order order = {ORDER_SHARED_LINK, .link = {.role = role}};
        if (room_carry_out(room, &order) && room_commit(room) && !order.link.is_revoked) {
            snprintf(server->links[role], sizeof server->links[role], "%s" LINK_PATH "%s", server->url,
                     link_token_of(ledger, order.link.number).text);
        }
    }
    return job_ok(&server->job);
}
