// One HTTP response, written piece by piece as the connection takes it.
#pragma once

#include "server/server.h"

typedef struct response {
    int status;
    const char *type; // MIME
    bool immutable;   // the URL will never name other bytes; anything else is revalidated
    bool gzipped;
    const char *location, *cookie; // or NULL
    char etag[64];                 // with its quotes; empty for none
    const void *bytes;             // the body, unless it is in `file`
    bool from_file;
    int file;
    size_t size, sent;
} response;

response response_text(int status, const char *text); // the text must outlive the response

// These return what the library's callback should.
int response_begin(struct lws *connection, response *response);
int response_continue(struct lws *connection, response *response);

void response_close(response *response);
