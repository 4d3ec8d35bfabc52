// What a bake holds, and the pointer that names a world's current bake. See docs/world-format.md.
// Nothing here allocates or reads files, and it also builds as WASM. Decoders are safe on any bytes.
#pragma once

#include "base/hash.h"
#include "base/job.h"
#include "formats/georeference.h"
#include "formats/role.h"
#include "kernels/rules.h"
#include "knoll/masks.h"

#define POINTER_FILE "world.json"
#define BAKES_FOLDER "bakes"
#define MANIFEST_FILE "manifest.bin"

enum {
    WORLD_FORMAT_VERSION = 1,
    WORLD_MAX_SIDE = 1 << 24, // samples or texels
    LAYER_NAME_SIZE = 48,
    MANIFEST_MAX_BYTES = 32768,
    MAX_PLANT_LIBRARY_BYTES = 1 << 28,
    MAX_PLANT_TEXTURES = 256,
};

typedef struct grid_size {
    int width, height;
} grid_size;

typedef struct manifest_layer {
    char name[LAYER_NAME_SIZE]; // any text that is fit to be a file's name
    material_role role;
    float size_m;         // the side of one repeat
    float relief_m;       // from height 0 to height 1
    float tint[3];        // multiplies the albedo, in linear light
    float mean_albedo[3]; // in linear light, before the tint
    float mean_height;    // 0 to 1: the level that lies on the terrain
    float mean_roughness;
} manifest_layer;

// How layers become one surface, in pages and on screen.
typedef struct manifest_blend {
    float triplanar_sharpness;
    float height_blend; // the width of the change between layers, in material heights: 0 to 1
} manifest_blend;

// The packed masks are red: slope / 90 degrees; green: 0.5 + 0.5 * curvature / curvature_scale;
// blue: cavity; alpha: log2 of the upstream area in square metres, from flow_low to flow_high.
typedef struct manifest_packing {
    float curvature_scale, flow_low, flow_high;
} manifest_packing;

// The parts of a bake that are made, or kept from the bake before, as a whole.
typedef enum bake_part {
    PART_HEIGHTS,
    PART_MATERIALS,
    PART_MASKS,
    PART_WEIGHTS,
    PART_PAGES,
    PART_PLANTS,
    PART_CANOPY,
    PART_IMAGES,
    PART_COLOURS,
    PART_COUNT
} bake_part;

typedef struct manifest {
    // Sample (x, y) lies at (x * cell_x_m, y * cell_z_m).
    grid_size samples;
    double cell_x_m, cell_z_m;
    float lowest_m, highest_m;
    bool has_holes;
    digest base_hash; // of the heights and their grid alone: what edits are made against
    georeference place;

    // Texels that cover the extent, so texel (x, y) has its centre at (x + 0.5) * extent / width.
    grid_size texels;      // of weights, masks and occlusion
    grid_size page_texels; // 0 by 0 if no pages were baked

    int material_side; // a power of two
    manifest_layer layers[MAX_LAYERS];
    manifest_blend blend;
    float colour_strength; // see formats/colour_map.h; 0 in a world without one

    // See formats/plant_library.h. Both are 0 in a world without plants.
    int plant_library_bytes, plant_texture_count;

    // Frozen, so that edited ground is textured as the rest was.
    rule_set rules; // holds the number of layers
    int mask_image_count;
    knoll_mask_settings masks; // holds the sea level
    manifest_packing packing;

    digest part_keys[PART_COUNT]; // of everything that each part was made from
} manifest;

static inline double manifest_extent_x_m(const manifest *manifest) {
    return (manifest->samples.width - 1) * manifest->cell_x_m;
}

static inline double manifest_extent_z_m(const manifest *manifest) {
    return (manifest->samples.height - 1) * manifest->cell_z_m;
}

// Whether they have the same layers, and as many mask images.
bool manifests_take_same_rules(const manifest *one, const manifest *other);

// Returns the size, or 0 if a value is out of its range.
size_t manifest_encode(const manifest *manifest, uint8_t file[MANIFEST_MAX_BYTES]);

// Every count and index in the result is in range, and every number finite. `name` is for messages.
bool manifest_decode(job *job, const char *name, bytes file, manifest *manifest);

typedef struct pointer_text {
    char text[128];
} pointer_text;

pointer_text pointer_encode(const digest_text *bake);

// Gives the name of the bake's folder in BAKES_FOLDER.
bool pointer_decode(job *job, const char *name, bytes file, digest_text *bake);
