// 128-bit names for contents (XXH3). They tell data apart; they do not resist forgery.
#pragma once

#include "base/basics.h"

enum { DIGEST_BYTES = 16, DIGEST_DIGITS = 2 * DIGEST_BYTES };

typedef struct digest {
    uint8_t bytes[DIGEST_BYTES];
} digest;

typedef struct digest_text {
    char text[DIGEST_DIGITS + 1];
} digest_text;

// Folds more data into a digest, which starts as all zeros. Order and boundaries count.
void digest_add(digest *digest, const void *data, size_t size);
void digest_add_text(digest *digest, const char *text);

// For a value whose type has no padding.
#define DIGEST_ADD(digest, value) digest_add(digest, &(value), sizeof(value))

static inline bool digest_equal(digest a, digest b) {
    return __builtin_memcmp(a.bytes, b.bytes, DIGEST_BYTES) == 0;
}

// Lower-case hexadecimal.
digest_text digest_format(digest digest);
