// The parsers of a bake's files, which a browser fetches. plants_fuzz.c has the plant library.
#include "formats/height_tile.h"
#include "kernels/run/block_codec.h"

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

// Tiles, pages and materials are blocks. The input's last bytes are decoded, so that a read past them shows.
static void check_blocks(bytes file, knoll_texture_format format) {
    enum { WIDTH = 7, HEIGHT = 5 };
    uint8_t rgba[WIDTH * HEIGHT * 4];
    size_t size = blocks_size(format, WIDTH, HEIGHT);
    if (size <= file.size) {
        blocks_decode(format, file.data + file.size - size, WIDTH, HEIGHT, rgba);
        assert(format == KNOLL_FORMAT_BC7 || rgba[3] == UINT8_MAX);
    }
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

    check_blocks(file, KNOLL_FORMAT_BC7);
    check_blocks(file, KNOLL_FORMAT_BC4);

    static uint8_t packed[sizeof(height_tile) * 2];
    static height_tile tile;
    if (size > 0 && data[0] == 0) {
        memset(packed, 0, sizeof packed);
        memcpy(packed, data, MIN(size, sizeof packed));
        height_tile_unpack((bytes){packed, height_tile_size(true)}, true, &tile);
    }
    return 0;
}
