// Ground materials: find texture sets, then pack the chosen ones as layers of one size and form.
#pragma once

#include "base/files.h"
#include "formats/image.h"
#include "formats/role.h"

enum {
    MATERIAL_NAME_SIZE = 48,
    MATERIAL_MIN_SIZE = 16,
    MATERIAL_DEFAULT_SIZE = 1024,
    MATERIAL_MAX_SIZE = 4096
};

enum { MATERIAL_MAX_SETS = 1000 }; // in one reference

typedef enum material_map {
    MAP_COLOUR,
    MAP_HEIGHT,
    MAP_NORMAL,
    MAP_ROUGHNESS,
    MAP_OCCLUSION,
    MAP_COUNT
} material_map;

// "colour", "height", "normal", "roughness", "occlusion", NULL
extern const char *const material_map_names[MAP_COUNT + 1];

// Where one map is stored.
typedef struct map_file {
    char name[512]; // inside the source's container; empty if the set lacks this map
    int channel;    // for grey maps, from 0 for red
    bool inverted;  // gloss for roughness; DirectX's green for a normal map
} map_file;

// One texture set, not yet read. Plain data: copy it freely, and change what a recipe overrides.
typedef struct material_source {
    char name[MATERIAL_NAME_SIZE]; // a-z, 0-9 and _, starting with a letter; unique in its list
    path reference;                // material_find gives this very set for it
    material_role role;
    float size_m;   // the side of one repeat on the ground
    float relief_m; // from the lowest point to the highest; scale it with size_m
    char why[160];  // "grass by its name; 2 m is usual for grass"

    bool builtin;
    material_role generator; // which built-in material
    path container;          // a folder or a zip file
    map_file maps[MAP_COUNT];
} material_source;

typedef struct material_list {
    material_source *at;
    int count;
} material_list;

// Every set in `reference`, sorted by name; at least one. A reference is a folder of sets, one
// set's folder, a zip file, a colour image (with the maps named like it), "builtin:NAME" (a role's
// name or "cobblestone"), "builtin:" (all of them) or "polyhaven:ID".
//     ON_EXIT(material_list_free) material_list found = {0};
bool materials_find(job *job, const char *reference, material_list *found);
void material_list_free(material_list *list);

// The same, for a reference that must hold exactly one set.
bool material_find(job *job, const char *reference, material_source *source);

material_source material_builtin(material_role role);

// Whether the reference is a path, which a recipe gives relative to itself.
bool material_reference_is_path(const char *reference);

// Changes whenever the packed pixels would, for the same size and code: it covers the files' contents,
// and holds no path or time. Name, role, size and relief change no pixel.
bool material_hash(job *job, const material_source *source, uint64_t *hash);

// One layer of the texture arrays, at its largest mip. Both images are square, RGBA8, and tile.
typedef struct material {
    // sRGB albedo, and in alpha a linear height that spans 0 to 255.
    image colour;
    // All linear: the unit normal's X (right) and Y (up the picture, as in OpenGL) as
    // 127.5 + 127.5 n, with no mean slope; roughness; occlusion (255 is open).
    image surface;

    float mean_albedo[3]; // in linear light
    float mean_height;    // 0 to 1: the level that lies on the terrain
    float mean_roughness;
    char report[512]; // what was filled in or repaired, as one line; empty if nothing was
} material;

// Fills materials[i] from sources[i], in parallel, advancing the job's stage by one for each.
// `size` is a power of two from MATERIAL_MIN_SIZE to MATERIAL_MAX_SIZE. The bytes are the same on
// any machine. Free each material, after a failure too.
bool materials_pack(job *job, const material_source *sources, int count, int size, material *materials);
void material_free(material *material);

// How many of `count` materials to pack at a time under the job's memory limit; at least one.
int materials_affordable(const job *job, int count, int size);

// A row for each material: lit and tiled three by three, then its five maps and a close view. RGB8.
bool contact_sheet_create(job *job, int row_count, image *sheet);
bool contact_sheet_draw(job *job, const material *materials, int count, int first_row, image *sheet);
