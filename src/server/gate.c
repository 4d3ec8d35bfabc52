#include "server/gate.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

enum { MAX_HOST_BYTES = 300 };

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

static bool comes_from_own_page(struct lws *request, const char *host) {
    if (lws_hdr_total_length(request, WSI_TOKEN_ORIGIN) == 0) {
        return true;
    }
    char origin[MAX_HOST_BYTES];
    const char *slashes =
        lws_hdr_copy(request, origin, sizeof origin, WSI_TOKEN_ORIGIN) > 0 ? strstr(origin, "://") : NULL;
    return slashes && strcasecmp(slashes + strlen("://"), host) == 0;
}

const char *gate_objection(struct lws *request) {
    char host[MAX_HOST_BYTES];
    if (lws_hdr_copy(request, host, sizeof host, WSI_TOKEN_HOST) <= 0 || !names_loopback(host)) {
        return "This server answers only to localhost.\n";
    }
    return comes_from_own_page(request, host) ? NULL : "Pages from other sites may not use this world.\n";
}
