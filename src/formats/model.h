// Models as they are read or generated, before a bake makes a library of them.
#pragma once

#include "base/files.h"
#include "formats/mesh.h"
#include "formats/plant_library.h"

enum { MAX_MODEL_MATERIALS = 16, MAX_MODEL_TRIANGLES = 500000, NO_PICTURE = -1 };

// Fills PLANT_TEXTURE_SIDE squared RGBA texels, which start as zeros.
typedef void picture_painter(uint8_t *rgba);

// An image file's contents, or what paints a generated one.
typedef struct model_picture {
    path name;
    bytes file;
    picture_painter *paint;
} model_picture;

typedef struct model_material {
    char name[PLANT_NAME_SIZE];
    float3 colour; // in linear light
    float alpha_cutoff, roughness;
    int picture, opacity; // in the set, or NO_PICTURE; `opacity` replaces the picture's alpha
} model_material;

typedef struct model {
    char name[PLANT_NAME_SIZE];
    plant_kind kind;
    mesh mesh;
    model_material materials[MAX_MODEL_MATERIALS];
    int material_count;
} model;

// Models share their pictures.
typedef struct model_set {
    model *models;
    model_picture *pictures;
    int model_count, picture_count;
    digest key; // of every file that was read
} model_set;

// A new empty model, valid until the next is added. NULL after failing the job.
model *model_set_add(job *job, model_set *set, const char *name);

bool model_set_has(const model_set *set, const char *name);

// The index of this picture or of an equal one. Takes over `picture->file`. NO_PICTURE after failing the job.
int model_set_add_picture(job *job, model_set *set, const model_picture *picture);

void model_set_free(model_set *set);

// 0 for a name that is not a model's. Of one model in several formats, the highest is the most faithful.
int model_format_rank(const char *name);

// Its file's name, without the extension.
path model_name_of(const char *file);

// Adds a glTF, GLB or FBX file, whatever its units and axes. Sets no kind.
// Reads only plain files, and of those outside the model's folder only pictures.
bool model_read(job *job, const char *name, model_set *set);
