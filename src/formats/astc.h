// libastcenc for C callers: its own header compiles only as C++.
#pragma once

#include "knoll/compress.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ASTC_FUNCTIONS(X) \
    X(astcenc_config_init) \
    X(astcenc_context_alloc) \
    X(astcenc_compress_image) \
    X(astcenc_compress_reset) \
    X(astcenc_context_free) \
    X(astcenc_get_error_string)
#define ASTC_ADDRESS(function) void *function; // NOLINT(bugprone-macro-parentheses)

// Filled by library_load.
typedef struct astc_api {
    ASTC_FUNCTIONS(ASTC_ADDRESS)
} astc_api;

// Serves one thread at a time.
typedef struct astcenc_context astc_encoder;

// Both return NULL, or the library's word for what went wrong. Blocks are 4x4.
const char *astc_open(const astc_api *api, knoll_quality quality, bool is_srgb, astc_encoder **encoder);
const char *astc_encode(const astc_api *api, astc_encoder *encoder, knoll_pixels pixels, uint8_t *blocks,
                        size_t size);

void astc_close(const astc_api *api, astc_encoder *encoder);

#ifdef __cplusplus
}
#endif
