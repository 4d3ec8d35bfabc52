// Builds glTF 2.0 files. After a failure the calls do nothing of use, so check the job once, at the end.
// A name that is not UTF-8 is left out.
#pragma once

#include "base/staging.h"
#include "formats/image.h"
#include "formats/mesh.h"

#include <jansson.h>

//     ON_EXIT(gltf_free) gltf file = gltf_begin(job);
typedef struct gltf {
    job *job;
    json_t *root;
    bytes buffer; // the one that is being filled
} gltf;

gltf gltf_begin(job *job);
void gltf_free(gltf *file);

// Each of these gives the index of what it added. The first repeats, and the second, a file, does not.
int gltf_embed_texture(gltf *file, const image *picture);
int gltf_link_texture(gltf *file, const char *uri);

typedef struct gltf_material {
    const char *name;
    int texture; // -1 for none
    float roughness;
    float alpha_cutoff; // 0 is opaque
    bool is_two_sided;
} gltf_material;

int gltf_add_material(gltf *file, const gltf_material *material);

// For a mesh with at least one triangle, and unit normals. gltf_add_mesh takes over an array of these.
json_t *gltf_primitive(gltf *file, const mesh *mesh, int material, bool with_colours);
int gltf_add_mesh(gltf *file, const char *name, json_t *primitives);

// A vertex lies at position_m + scale * rotate(rotation, vertex).
typedef struct placement {
    float position_m[3];
    float rotation[4]; // a unit quaternion x, y, z, w
    float scale;
} placement;

// Nodes of the one scene: at the origin, at one place, or at many with EXT_mesh_gpu_instancing.
json_t *gltf_add_node(gltf *file, const char *name, int mesh);
void gltf_add_placed(gltf *file, const char *name, int mesh, const placement *place);
void gltf_add_instances(gltf *file, const char *name, int mesh, const placement *places, size_t count);

// Writes what has been added since the last call, if anything, and lets go of it.
bool gltf_write_buffer(gltf *file, staging *output, const char *uri);

// A .gltf, once all its buffers are written; or a .glb that holds its only one.
bool gltf_write_text(gltf *file, staging *output, const char *name);
bool gltf_write_binary(gltf *file, staging *output, const char *name);
