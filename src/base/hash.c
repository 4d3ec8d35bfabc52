#include "base/hash.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static digest digest_of(const void *data, size_t size) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(data, size));
    digest result;
    memcpy(result.bytes, canonical.digest, DIGEST_BYTES);
    return result;
}

void digest_add(digest *digest, const void *data, size_t size) {
    struct digest pair[] = {*digest, digest_of(data, size)};
    *digest = digest_of(pair, sizeof pair);
}

void digest_add_text(digest *digest, const char *text) {
    digest_add(digest, text, strlen(text));
}

digest_text digest_format(digest digest) {
    digest_text result;
    for (int i = 0; i < DIGEST_BYTES; i++) {
        snprintf(result.text + 2 * i, 3, "%02x", digest.bytes[i]);
    }
    return result;
}
