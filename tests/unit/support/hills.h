// A base for tests of edits: integers only, so that it is the same in WASM.
#pragma once

#include "world/land.h"

enum { HILLS_SAMPLES = 48, HILLS_SPACING_UM = 30870000 };

static inline bool hills_read(void *, rect samples, int32_t *heights_mm) {
    for (int i = 0; i < samples.width * samples.height; i++) {
        int x = samples.x + i % samples.width;
        int z = samples.y + i / samples.width;
        heights_mm[i] = 10000 + 700 * x - 300 * z + (x * x * 7919 + z * z * 104729 + x * z * 31) % 9001;
    }
    return true;
}
