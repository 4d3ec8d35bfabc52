// Where a bake's tiles lie and what they hold. See docs/world-format.md.
// Nothing here allocates, inflates or reads files, and it also builds as WASM.
#pragma once

#include "formats/manifest.h"
#include "knoll/compress.h"

// Each is a pyramid. Level 0 is the finest, and the last level is a single tile.
typedef enum tile_set {
    TILES_HEIGHTS,   // formats/height_tile.h
    TILES_WEIGHTS,   // WEIGHT_MAPS maps of BC7; see kernels/weight_blocks.h
    TILES_MASKS,     // one map of BC7; see manifest_packing
    TILES_OCCLUSION, // one map of BC4: the share of the sky that is hidden
    TILES_PAGES,     // two maps of BC7, the colour and the surface, with a material's channels
    TILES_EXACT,     // the weights without loss, which only exports read
    TILES_IMAGES,    // a map of BC4 for each mask image
    TILES_COLOURS,   // one map of BC7: the colour map, in sRGB
    TILE_SET_COUNT,
} tile_set;

// Also their folders. NULL-terminated.
extern const char *const tile_set_names[TILE_SET_COUNT + 1];

enum {
    TILE_SIDE = 256, // texels, or cells between heights
    PAGE_SIDE = 128,
    // A map has this many of its neighbours' texels on every side, as the very same blocks.
    // Past the world's edge the last blocks repeat.
    TILE_BORDER = 4,
    SHARD_SIDE = 512, // a file holds the tiles of this many texels or cells each way
    SHARD_MAX_ENTRIES = 16,
};

typedef struct tile_id {
    tile_set set;
    int level, x, y;
} tile_id;

static inline int tile_side(tile_set set) {
    return set == TILES_PAGES ? PAGE_SIDE : TILE_SIDE;
}

// 0 for a set that the bake lacks.
int tile_levels(const manifest *manifest, tile_set set);

// In texels, or in cells for heights. Each is exactly 2^level times as wide as those of level 0,
// so the last may hang over the east or south edge.
grid_size level_size(const manifest *manifest, tile_set set, int level);
grid_size level_tiles(const manifest *manifest, tile_set set, int level);

// An inflated tile that is not of heights is its maps, one after another, each as blocks in reading
// order over tile_side + 2 * TILE_BORDER texels each way. An exact one has instead a byte plane a layer,
// with no border.
int tile_maps(const manifest *manifest, tile_set set);
knoll_texture_format tile_format(tile_set set);
int tile_block_bytes(tile_set set);
size_t tile_map_size(tile_set set);

// The exact size of an inflated tile.
size_t tile_size(const manifest *manifest, tile_set set);

// A file, relative to the bake's folder, and an entry in it.
typedef struct shard_place {
    char file[48];
    int entry;
} shard_place;

shard_place tile_place(tile_id tile);

// Finds an entry, which is a zlib stream: what a browser's DecompressionStream calls "deflate".
// Exact tiles are Zstandard frames, which take a fifth of the time to write.
// False if the shard is damaged or lacks that entry. Safe on any bytes.
bool shard_entry(bytes shard, int entry, bytes *stream);

// A shard is this, and then the streams. An entry ends where the next begins.
typedef struct shard_header {
    char magic[4];
    uint32_t version;
    uint32_t ends[SHARD_MAX_ENTRIES]; // counted from the end of the header
} shard_header;

shard_header shard_header_empty(void);

// The material arrays come in steps, so that a first view needs only the small step 0, which holds
// every mip of at most MATERIAL_FIRST_SIDE. Each later step is the next larger mip. A step is one
// shard with an entry a layer: for each of its mips from the largest, the colour and then the
// surface, as BC7. The channels are those of materials/materials.h.
enum { MATERIAL_FIRST_SIDE = 64, MATERIAL_MAPS = 2 };

typedef struct material_step {
    char file[48];
    int first_level, level_count; // mips, where 0 has material_side and the last is 1 by 1
    size_t layer_size;            // inflated
} material_step;

int material_step_count(const manifest *manifest);
material_step material_step_of(const manifest *manifest, int step);

// The bytes of one map of one layer.
size_t material_map_size(const manifest *manifest, int level);
