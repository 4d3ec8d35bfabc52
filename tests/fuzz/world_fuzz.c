// Every parser of the bytes that a browser fetches.
#include "formats/height_tile.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_manifest(const manifest *manifest) {
    static uint8_t encoded[MANIFEST_MAX_BYTES];
    assert(manifest_encode(manifest, encoded) > 0);
    for (tile_set set = 0; set < TILE_SET_COUNT; set++) {
        int levels = tile_levels(manifest, set);
        grid_size root = level_tiles(manifest, set, MAX(levels - 1, 0));
        assert(root.width * root.height == MIN(levels, 1) && (levels == 0 || tile_size(manifest, set) > 0));
    }
    assert(material_step_of(manifest, material_step_count(manifest) - 1).first_level == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bytes file = {(uint8_t *)data, size};
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 1});
    static manifest decoded;
    if (manifest_decode(&job, MANIFEST_FILE, file, &decoded)) {
        check_manifest(&decoded);
    }
    pointer_decode(&job, POINTER_FILE, file, &(digest_text){0});

    for (int entry = 0; entry < SHARD_MAX_ENTRIES; entry++) {
        bytes stream;
        assert(!shard_entry(file, entry, &stream) ||
               (stream.data > data && stream.size <= size - (stream.data - data)));
    }

    static uint8_t packed[sizeof(height_tile) * 2];
    static height_tile tile;
    if (size > 0 && data[0] == 0) {
        memset(packed, 0, sizeof packed);
        memcpy(packed, data, MIN(size, sizeof packed));
        height_tile_unpack((bytes){packed, height_tile_size(true)}, true, &tile);
    }
    return 0;
}
