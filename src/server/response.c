#include "server/response.h"

#include <string.h>
#include <unistd.h>

enum { STALL_SECONDS = 30 };

#define PLAIN_TEXT "text/plain; charset=utf-8"

response response_text(int status, const char *text) {
    return (response){.status = status, .type = PLAIN_TEXT, .bytes = text, .size = strlen(text)};
}

static bool write_headers(struct lws *connection, const response *response) {
    const char *const headers[][2] = {
        {"cache-control:", response->immutable ? "private, max-age=31536000, immutable" : "no-cache"},
        {"etag:", response->etag},
        {"content-encoding:", response->gzipped ? "gzip" : ""},
        {"location:", response->location},
        {"set-cookie:", response->cookie},
        {"vary:", "accept-encoding"},
        {"x-content-type-options:", "nosniff"},
        {"cross-origin-resource-policy:", "same-origin"},
        {"content-security-policy:", "frame-ancestors 'self'"},
        {"referrer-policy:", "no-referrer"},
    };
    uint8_t *start = server_of(connection)->piece + LWS_PRE;
    uint8_t *at = start;
    uint8_t *end = start + WRITE_PIECE_BYTES;
    int failed =
        lws_add_http_common_headers(connection, response->status, response->type, response->size, &at, end);
    for (int i = 0; i < COUNT_OF(headers) && !failed; i++) {
        const char *value = headers[i][1];
        failed = value && value[0] &&
                 lws_add_http_header_by_name(connection, (const uint8_t *)headers[i][0],
                                             (const uint8_t *)value, strlen(value), &at, end);
    }
    return !failed && lws_finalize_write_http_header(connection, start, &at, end) == 0;
}

static bool is_cached(struct lws *connection, const response *response) {
    char known[256];
    return response->etag[0] &&
           lws_hdr_copy(connection, known, sizeof known, WSI_TOKEN_HTTP_IF_NONE_MATCH) > 0 &&
           strstr(known, response->etag);
}

static int go_on(struct lws *connection, response *response) {
    if (response->sent == response->size) {
        response_close(response);
        return lws_http_transaction_completed(connection) ? -1 : 0;
    }
    lws_set_timeout(connection, PENDING_TIMEOUT_HTTP_CONTENT, STALL_SECONDS);
    lws_callback_on_writable(connection);
    return 0;
}

int response_begin(struct lws *connection, response *response) {
    bool cached = is_cached(connection, response);
    if (cached) {
        response->status = HTTP_STATUS_NOT_MODIFIED;
    }
    if (cached || lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI) > 0) {
        response->sent = response->size;
    }
    return write_headers(connection, response) ? go_on(connection, response) : -1;
}

int response_continue(struct lws *connection, response *response) {
    size_t size = MIN(response->size - response->sent, (size_t)WRITE_PIECE_BYTES);
    if (size == 0) {
        return 0;
    }
    uint8_t *piece = server_of(connection)->piece + LWS_PRE;
    if (!response->from_file) {
        memcpy(piece, (const uint8_t *)response->bytes + response->sent, size);
    } else if (pread(response->file, piece, size, (off_t)response->sent) != (ssize_t)size) {
        return -1;
    }
    response->sent += size;
    enum lws_write_protocol part = response->sent == response->size ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP;
    return lws_write(connection, piece, size, part) < 0 ? -1 : go_on(connection, response);
}

void response_close(response *response) {
    if (response->from_file) {
        close(response->file);
    }
    *response = (struct response){0};
}
