// Reads models through Assimp, which is loaded by the first of them.
#include "formats/model.h"

#include "base/library.h"
#include "base/memory.h"
#include "formats/model_files.h"

#include <assimp/GltfMaterial.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSIMP_FUNCTIONS(X) \
    X(aiImportFileEx) \
    X(aiReleaseImport) \
    X(aiGetErrorString) \
    X(aiGetMaterialString) \
    X(aiGetMaterialFloatArray) \
    X(aiMultiplyMatrix4)

enum { MAX_NODE_DEPTH = 128 };

typedef struct reader {
    struct {
        ASSIMP_FUNCTIONS(LIBRARY_POINTER)
    } assimp;
    job *job;
    model_files files;
    model_set *set;
    model *model;
    bool is_fbx;
    const struct aiScene *scene;
    unsigned materials[MAX_MODEL_MATERIALS]; // the scene's number for each of the model's
} reader;

int model_format_rank(const char *name) {
    return path_has_extension(name, ".glb")    ? 3
           : path_has_extension(name, ".gltf") ? 2
                                               : path_has_extension(name, ".fbx");
}

static bool fail_model(const reader *reader, const char *cause) {
    return job_fail(reader->job, KNOLL_ERROR_INPUT, "%s: %s; export it again", reader->files.model, cause);
}

// Assimp names one as "*3", or by the file that it once was.
static const struct aiTexture *embedded_picture(const struct aiScene *scene, const char *written) {
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *texture = scene->mTextures[i];
        bool is_named = written[0] == '*' ? strtoul(written + 1, NULL, 10) == i
                                          : strcmp(written, texture->mFilename.data) == 0;
        if (is_named && texture->mHeight == 0) {
            return texture;
        }
    }
    return NULL;
}

static int read_picture(reader *reader, const struct aiMaterial *material, enum aiTextureType type) {
    struct aiString written;
    if (reader->assimp.aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &written) !=
            aiReturn_SUCCESS ||
        written.length == 0) {
        return NO_PICTURE;
    }
    model_picture picture = {0};
    const struct aiTexture *embedded = embedded_picture(reader->scene, written.data);
    if (embedded) {
        picture.name = path_format("%s: its texture %s", reader->files.model, written.data);
        picture.file = (bytes){ALLOC(reader->job, uint8_t, embedded->mWidth), embedded->mWidth};
        if (!picture.file.data) {
            return NO_PICTURE;
        }
        memcpy(picture.file.data, embedded->pcData, picture.file.size);
    } else if (!model_files_picture(&reader->files, written.data, &picture)) {
        return NO_PICTURE;
    }
    return model_set_add_picture(reader->job, reader->set, &picture);
}

// Keeps `values` if the material lacks the key.
static void read_shares(const reader *reader, const struct aiMaterial *material, const char *key,
                        float *values, unsigned count) {
    reader->assimp.aiGetMaterialFloatArray(material, key, 0, 0, values, &count);
    for (unsigned i = 0; i < count; i++) {
        values[i] = saturate(values[i]);
    }
}

// Assimp's keys are macros for three arguments, of which the last two are 0 except for textures.
#define KEY_NAME(...) FIRST_OF(__VA_ARGS__)
#define FIRST_OF(name, ...) name

static bool read_material(reader *reader, const struct aiMaterial *from, model_material *to) {
    struct aiString name = {0};
    struct aiString alpha_mode = {0};
    reader->assimp.aiGetMaterialString(from, AI_MATKEY_NAME, &name);
    reader->assimp.aiGetMaterialString(from, AI_MATKEY_GLTF_ALPHAMODE, &alpha_mode);
    snprintf(to->name, sizeof to->name, "%.*s", PLANT_NAME_SIZE - 1, name.data);
    to->picture = read_picture(reader, from, aiTextureType_DIFFUSE);
    to->opacity = read_picture(reader, from, aiTextureType_OPACITY);

    // In FBX a texture replaces the colour, and in glTF it multiplies it.
    float colour[3] = {1.0f, 1.0f, 1.0f};
    if (!reader->is_fbx || to->picture == NO_PICTURE) {
        read_shares(reader, from, KEY_NAME(AI_MATKEY_COLOR_DIFFUSE), colour, 3);
    }
    to->colour = load3(colour);
    to->roughness = 0.9f;
    if (!reader->is_fbx) {
        read_shares(reader, from, KEY_NAME(AI_MATKEY_ROUGHNESS_FACTOR), &to->roughness, 1);
    }
    to->alpha_cutoff = strcmp(alpha_mode.data, "OPAQUE") == 0 ? 0.0f : 0.5f;
    if (strcmp(alpha_mode.data, "MASK") == 0) {
        read_shares(reader, from, KEY_NAME(AI_MATKEY_GLTF_ALPHACUTOFF), &to->alpha_cutoff, 1);
    }
    return job_ok(reader->job);
}

// -1 after failing the job.
static int material_for(reader *reader, unsigned number) {
    model *model = reader->model;
    for (int i = 0; i < model->material_count; i++) {
        if (reader->materials[i] == number) {
            return i;
        }
    }
    if (model->material_count == MAX_MODEL_MATERIALS) {
        job_fail(reader->job, KNOLL_ERROR_INPUT, "%s: has over %d materials; merge some", reader->files.model,
                 MAX_MODEL_MATERIALS);
        return -1;
    }
    int index = model->material_count++;
    reader->materials[index] = number;
    return read_material(reader, reader->scene->mMaterials[number], &model->materials[index]) ? index : -1;
}

static mesh_vertex vertex_of(const struct aiMesh *part, unsigned index, const struct aiMatrix4x4 *to_model) {
    float3 x = {to_model->a1, to_model->b1, to_model->c1};
    float3 y = {to_model->a2, to_model->b2, to_model->c2};
    float3 z = {to_model->a3, to_model->b3, to_model->c3};
    float3 at = load3(&part->mVertices[index].x);
    float3 normal = part->mNormals ? load3(&part->mNormals[index].x) : UP;
    // The cofactors carry a normal through any scale; a mirror turns them inside out.
    normal = cross3(y, z) * normal[X] + cross3(z, x) * normal[Y] + cross3(x, y) * normal[Z];
    mesh_vertex vertex = {.position_m = x * at[X] + y * at[Y] + z * at[Z] +
                                        (float3){to_model->a4, to_model->b4, to_model->c4},
                          .normal = unit3(dot3(cross3(x, y), z) < 0.0f ? -normal : normal),
                          .colour = part->mColors[0] ? load3(&part->mColors[0][index].r) : WHITE};
    if (part->mTextureCoords[0]) {
        vertex.uv = (float2){part->mTextureCoords[0][index].x, 1.0f - part->mTextureCoords[0][index].y};
    }
    vertex.colour = saturate3(vertex.colour);
    return vertex;
}

// Over a texture in FBX, greys are shading, and other colours are some engine's wind weights.
static bool has_hues(const struct aiMesh *part) {
    for (unsigned i = 0; part->mColors[0] && i < part->mNumVertices; i++) {
        float3 colour = load3(&part->mColors[0][i].r);
        if (length3(colour - rotate3(colour)) > 0.05f) {
            return true;
        }
    }
    return false;
}

static bool read_part(reader *reader, const struct aiMesh *part, const struct aiMatrix4x4 *to_model) {
    mesh *mesh = &reader->model->mesh;
    if (!(part->mPrimitiveTypes & aiPrimitiveType_TRIANGLE)) {
        return true;
    }
    if (mesh->index_count / 3 + (uint64_t)part->mNumFaces > MAX_MODEL_TRIANGLES) {
        return job_fail(reader->job, KNOLL_ERROR_INPUT, "%s: has over %d triangles; export a lighter version",
                        reader->files.model, MAX_MODEL_TRIANGLES);
    }
    int material = material_for(reader, part->mMaterialIndex);
    if (material < 0) {
        return false;
    }
    bool is_textured = reader->model->materials[material].picture != NO_PICTURE;
    bool colours_are_data = reader->is_fbx && is_textured && has_hues(part);
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (unsigned i = 0; i < part->mNumVertices; i++) {
        mesh_vertex vertex = vertex_of(part, i, to_model);
        vertex.material = material;
        vertex.colour = colours_are_data ? WHITE : vertex.colour;
        if (!(length3(vertex.position_m) < 1e9f && fabsf(vertex.uv[X]) + fabsf(vertex.uv[Y]) < 6e4f)) {
            return fail_model(reader, "has a vertex whose position or texture coordinate is out of range");
        }
        mesh_add_vertex(reader->job, mesh, vertex);
    }
    for (const struct aiFace *face = part->mFaces; face < part->mFaces + part->mNumFaces; face++) {
        if (face->mNumIndices == 3) {
            mesh_add_triangle(reader->job, mesh, first + face->mIndices[0], first + face->mIndices[1],
                              first + face->mIndices[2]);
        }
    }
    return job_ok(reader->job);
}

// Game assets carry their own lower levels, and shapes to collide with, under these names.
static bool is_hidden(const struct aiNode *node) {
    return fnmatch("*_LOD[1-9]*", node->mName.data, FNM_CASEFOLD) == 0 ||
           fnmatch("U[BC]X_*", node->mName.data, 0) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static bool read_node(reader *reader, const struct aiNode *node, struct aiMatrix4x4 to_model, int depth) {
    if (depth > MAX_NODE_DEPTH) {
        return fail_model(reader, "its nodes are nested too deeply");
    }
    bool read = true;
    for (unsigned i = 0; read && i < node->mNumMeshes; i++) {
        read = read_part(reader, reader->scene->mMeshes[node->mMeshes[i]], &to_model);
    }
    bool has_shown = false;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        has_shown |= !is_hidden(node->mChildren[i]);
    }
    for (unsigned i = 0; read && i < node->mNumChildren; i++) {
        const struct aiNode *child = node->mChildren[i];
        struct aiMatrix4x4 child_to_model = to_model;
        reader->assimp.aiMultiplyMatrix4(&child_to_model, &child->mTransformation);
        read = (has_shown && is_hidden(child)) || read_node(reader, child, child_to_model, depth + 1);
    }
    return read;
}

static float fbx_setting(const struct aiMetadata *settings, const char *key, float usual) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) == 0) {
            return entry->mType == AI_INT32    ? (float)*(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? (float)*(const double *)entry->mData
                                               : usual;
        }
    }
    return usual;
}

// An FBX root has no transform of its own. The file's settings give its axes, and its unit in centimetres.
static struct aiMatrix4x4 fbx_to_model(const struct aiMetadata *settings) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    float unit_m = 0.01f * fbx_setting(settings, "UnitScaleFactor", 1.0f);
    float rows[4][4] = {[3][3] = 1.0f};
    for (int row = 0; row < 3; row++) {
        float axis = fbx_setting(settings, keys[row][0], (float)row);
        rows[row][(axis == 1.0f) + 2 * (axis == 2.0f)] =
            copysignf(unit_m, fbx_setting(settings, keys[row][1], 1.0f));
    }
    struct aiMatrix4x4 matrix;
    memcpy(&matrix, rows, sizeof matrix);
    return matrix;
}

static bool fail_import(const reader *reader) {
    if (reader->files.missing.text[0] && !reader->is_fbx) {
        return job_fail(reader->job, KNOLL_ERROR_INPUT,
                        "%s: its buffer %s is missing; put it beside the model", reader->files.model,
                        reader->files.missing.text);
    }
    const char *why = reader->assimp.aiGetErrorString();
    char cause[200];
    snprintf(cause, sizeof cause, "is not a sound model (%.*s)", (int)MIN(strcspn(why, "\r\n"), 160), why);
    return fail_model(reader, cause);
}

path model_name_of(const char *file) {
    path stem = path_format("%s", path_base_name(file));
    *(strrchr(stem.text, '.') ?: strchr(stem.text, 0)) = 0;
    return stem;
}

bool model_read(job *job, const char *name, model_set *set) {
    reader reader = {.job = job, .set = set, .is_fbx = path_has_extension(name, ".fbx")};
    reader.model = model_set_add(job, set, model_name_of(name).text);
    if (!reader.model || !library_load(job, ASSIMP_SONAME, "reading plant models",
                                       ASSIMP_FUNCTIONS(LIBRARY_NAME), &reader.assimp)) {
        return false;
    }
    model_files_begin(&reader.files, job, name, &set->key);
    unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_SortByPType |
                     aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices |
                     aiProcess_TransformUVCoords;
    const struct aiScene *scene = reader.assimp.aiImportFileEx(path_base_name(name), steps, &reader.files.io);
    model_files_end(&reader.files);
    if (!scene) {
        return fail_import(&reader);
    }
    reader.scene = scene;
    bool read =
        !scene->mRootNode ||
        read_node(&reader, scene->mRootNode,
                  reader.is_fbx ? fbx_to_model(scene->mMetaData) : scene->mRootNode->mTransformation, 0);
    reader.assimp.aiReleaseImport(scene);
    const mesh *mesh = &reader.model->mesh;
    return read && ((mesh->index_count > 0 && mesh_bounds_of(mesh).radius_m > 1e-6f) ||
                    fail_model(&reader, "has no triangles"));
}
