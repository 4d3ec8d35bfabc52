#include "materials/download.h"

#include "base/library.h"
#include "base/memory.h"

#include <curl/curl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ATTEMPTS = 3, RETRY_WAIT_US = 250000, MAX_REDIRECTS = 5, PATIENCE_S = 30 };

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_getinfo) X(curl_easy_cleanup) \
    X(curl_easy_strerror)
// clang-format on

// The header wraps these two in macros, which would hide the pointers to them.
#undef curl_easy_setopt
#undef curl_easy_getinfo

typedef struct curl_api {
    CURL_FUNCTIONS(LIBRARY_POINTER)
} curl_api;

typedef struct transfer {
    job *job;
    bytes body;
    size_t limit_bytes;
    long status;
} transfer;

static size_t receive(char *data, size_t, size_t size, void *context) {
    transfer *transfer = context;
    bytes *body = &transfer->body;
    if (size > transfer->limit_bytes - body->size ||
        !RESERVE(transfer->job, body->data, body->size + size + 1)) {
        return 0;
    }
    memcpy(body->data + body->size, data, size);
    body->size += size;
    return size;
}

static int abort_if_cancelled(void *context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return !job_advance(context, 0);
}

static CURLcode attempt(const curl_api *api, const char *url, transfer *transfer) {
    CURL *curl = api->curl_easy_init();
    if (!curl) {
        return CURLE_FAILED_INIT;
    }
    char agent[64];
    snprintf(agent, sizeof agent, "Knoll/%s", knoll_version());
    api->curl_easy_setopt(curl, CURLOPT_URL, url);
    api->curl_easy_setopt(curl, CURLOPT_USERAGENT, agent);
    api->curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR,
                          strncmp(url, "http:", 5) == 0 ? "http,https" : "https");
    api->curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    api->curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    api->curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    api->curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    api->curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)PATIENCE_S);
    api->curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)PATIENCE_S);
    api->curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    api->curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    api->curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    api->curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_cancelled);
    api->curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer->job);
    api->curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    transfer->body.size = 0;
    CURLcode result = api->curl_easy_perform(curl);
    api->curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->status);
    api->curl_easy_cleanup(curl);
    return result;
}

static bool may_pass(CURLcode result, long status) {
    return result == CURLE_PARTIAL_FILE || result == CURLE_RECV_ERROR || result == CURLE_GOT_NOTHING ||
           result == CURLE_HTTP2_STREAM || status >= 500;
}

bool download(job *job, const char *subject, const char *url, size_t limit_bytes, bytes *body) {
    curl_api api;
    if (!library_load(job, CURL_SONAME, "downloading", CURL_FUNCTIONS(LIBRARY_NAME), &api)) {
        return false;
    }
    transfer transfer = {.job = job, .limit_bytes = limit_bytes};
    CURLcode result = attempt(&api, url, &transfer);
    for (int tried = 1; tried < ATTEMPTS && may_pass(result, transfer.status) && job_ok(job); tried++) {
        usleep((useconds_t)(RETRY_WAIT_US * tried));
        result = attempt(&api, url, &transfer);
    }

    if (result == CURLE_WRITE_ERROR) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: %s sends more than the %zu bytes expected; try again later",
                 subject, url, limit_bytes);
    } else if (result != CURLE_OK && result != CURLE_HTTP_RETURNED_ERROR) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: %s: %s; check the connection and try again", subject, url,
                 api.curl_easy_strerror(result));
    } else if (transfer.status != 200) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: %s answers with status %ld; %s", subject, url, transfer.status,
                 transfer.status == 404 ? "check the spelling" : "try again later");
    }
    if (job_ok(job)) {
        *body = transfer.body;
    } else {
        memory_free(transfer.body.data);
    }
    return job_ok(job);
}
