// A bake's plants: models, materials and scatter rules, as arrays that a GPU can take unchanged.
// See docs/plants.md. Nothing here allocates or reads files, and it also builds as WASM.
#pragma once

#include "formats/manifest.h"

// Each is a shard (formats/tiles.h) of one entry. The manifest gives their inflated sizes.
#define PLANT_LIBRARY_FILE "plants/library.bin"
#define PLANT_TEXTURES_FILE "plants/textures.bin"

// For a palette: one row of squares, in the order of the models, with a clear background.
#define PLANT_PORTRAITS_FILE "plants/portraits.png"

// A shard of one entry too, in every world with plants: RGBA8 texels of canopy_size over the extent. The
// colour is the sRGB albedo of the trees there, and the alpha the share of the ground that they hide.
#define CANOPY_FILE "canopy/map.bin"

grid_size canopy_size(const manifest *manifest);

enum {
    PLANT_NAME_SIZE = 64,
    MAX_PLANT_MODELS = 128,
    MAX_PLANT_MATERIALS = 256,
    MAX_PLANT_DETAILS = 6,
    MAX_SPECIES = MAX_LAYERS, // they share the layers' kind of rules
    MAX_SPECIES_MODELS = MAX_PLANT_MODELS,
    MAX_PLANT_MAPS = 2, // gully and shore_m
    MAX_PLANT_MAP_SIDE = 2048,
    MAX_CANOPY_SIDE = 512,

    // The textures are one array of BC7 that is not sRGB: levels from the largest down to 1 by 1, and in
    // each one layer after another. Colours in it are sRGB, for the shader to convert.
    PLANT_TEXTURE_SIDE = 512,
    PLANT_TEXTURE_LEVELS = 10,
    PORTRAIT_SIDE = 128,
    IMPOSTOR_VIEWS = 8, // each way
};

// What a model or a species is. It sets the defaults, and the size of the cells that it is scattered in.
typedef enum plant_kind {
    PLANT_TREE,
    PLANT_BUSH,
    PLANT_ROCK,
    PLANT_GRASS,
    PLANT_FLOWER,
    PLANT_REED,
    PLANT_PROP, // only placed by hand
    PLANT_KINDS,
} plant_kind;

typedef enum wind_kind { WIND_RIGID, WIND_LEAVES, WIND_FOLIAGE, WIND_GRASS, WIND_KINDS } wind_kind;

// NULL-terminated.
extern const char *const plant_kind_names[PLANT_KINDS + 1];
extern const char *const wind_kind_names[WIND_KINDS + 1];

// Models are in metres, with Y up and the ground at 0. Front faces are anticlockwise; draw both sides.
typedef struct plant_vertex {
    uint16_t position[3]; // the model's low_m + position / 65535 * size_m
    uint16_t material;
    uint16_t uv[2];    // half floats; they repeat, and v runs down the picture
    int8_t normal[3];  // of leaves, it may follow the crown: do not flip it on a back face
    uint8_t sway;      // of 255: 0 at and under the ground, rising evenly to the model's top
    uint8_t colour[3]; // sRGB; multiplies the texture
    uint8_t height;    // of 255: from the bottom to the top of this material's part of the model
} plant_vertex;

// albedo = mix(texel * colour * vertex colour, mix(bottom, top, vertex height), gradient).
// Colours are in linear light.
typedef struct plant_material {
    char name[PLANT_NAME_SIZE];
    float colour[3];
    float alpha_cutoff; // 0: opaque
    float top[3];
    float gradient;
    float bottom[3];
    float roughness;
    float subsurface[3];
    float subsurface_strength; // of the Fresnel rim and of light from behind; 0 for bark and stone
    int32_t texture;           // a layer; a material without a picture has a white one
    int32_t wind;              // a wind_kind
    float wind_strength;       // 1 is usual
    int32_t unused;
} plant_material;

// One level of detail is one draw, whatever its materials.
typedef struct plant_detail {
    int32_t first_index, index_count; // indices count from the library's first vertex
    float least_pixels;               // use it while the model's sphere is at least this wide on screen
} plant_detail;

typedef struct plant_model {
    char name[PLANT_NAME_SIZE]; // unique; props refer to it
    float low_m[3], size_m[3];  // a box around every level
    float centre_m[3], radius_m;
    int32_t kind; // a plant_kind
    int32_t detail_count;
    plant_detail details[MAX_PLANT_DETAILS]; // from the finest, which is the model as it was read
    // The first of two layers, for use past the last level; or -1, and then the last least_pixels is 0.
    // One has the albedo, gradient included, and an alpha to cut at 0.5. The next has the normal in the
    // model's axes (times 0.5, plus 0.5), and in alpha the subsurface strength.
    int32_t impostor;
    int32_t leaf_material;           // that of most of its area: for an impostor's subsurface colour and wind
    float crown_albedo[3], crown_m2; // as seen from above
} plant_model;

// An impostor is IMPOSTOR_VIEWS by IMPOSTOR_VIEWS orthographic pictures, each of the square around the
// model's sphere. They are spread over the upper half of an octahedron: see the source for the mapping.
typedef struct impostor_view {
    float towards_eye[3], right[3], up[3];
} impostor_view;

impostor_view impostor_view_at(int column, int row);

// What is scattered. Its rules are those of plant_header.rules whose layer is its index.
typedef struct plant_species {
    char name[PLANT_NAME_SIZE];
    int32_t kind; // a plant_kind, never PLANT_PROP
    uint32_t seed;
    int32_t model_count;
    uint8_t models[MAX_SPECIES_MODELS];
    float spacing_m;            // between neighbours where it is densest
    float scale[2];             // least and most
    float clumping;             // 0 is even; 1 leaves bare ground between clumps
    float clump_size_m;         // from one clump to the next
    float lean;                 // 0 stands upright; 1 follows the slope
    float on_layer[MAX_LAYERS]; // how well it grows on each ground layer, 0 to 1
} plant_species;

// A mask that a rule reads and the tiles do not hold, over the whole extent: a byte a texel.
typedef struct plant_map {
    int32_t mask; // a mask_id
    int32_t width, height;
    int32_t first_byte;
    float scale; // the value is scale * (byte / 255)^2
} plant_map;

// The file is this, and then the arrays of plant_library in order.
typedef struct plant_header {
    char magic[8];
    int32_t version;
    int32_t model_count, material_count, vertex_count, index_count, map_byte_count;
    int32_t texture_count, map_count;
    rule_set rules; // layer_count is the number of species, and may be 0
    plant_species species[MAX_SPECIES];
    plant_map maps[MAX_PLANT_MAPS];
} plant_header;

// It points into the file's bytes.
typedef struct plant_library {
    const plant_header *header;
    const plant_model *models;
    const plant_material *materials;
    const plant_vertex *vertices;
    const uint32_t *indices;
    const uint8_t *map_bytes;
} plant_library;

// With only its magic and version.
void plant_header_begin(plant_header *header);
uint64_t plant_library_size(const plant_header *header);

// Safe on any bytes, which must be aligned to 4: every index in the result is in range, every name ends
// and every number is finite. `name` is for messages.
bool plant_library_decode(job *job, const char *name, bytes file, plant_library *library);

// -1 if there is none.
int plant_model_named(const plant_library *library, const char *name);

void plant_vertex_position(const plant_model *model, const plant_vertex *vertex, float position_m[3]);

// Where a level starts in the textures. With PLANT_TEXTURE_LEVELS it is their whole size.
size_t plant_textures_before(int texture_count, int level);

// The MASK_BITs that a species' rules read, or with -1 those of all. Mask images follow the masks.
uint32_t plant_rules_masks(const rule_set *rules, int species);
