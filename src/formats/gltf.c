#include "formats/gltf.h"

#include "base/memory.h"

#include <string.h>

#define INSTANCING "EXT_mesh_gpu_instancing"
#define JSON_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(17))

// OpenGL's numbers, which glTF uses.
enum {
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126,
    GL_CLAMP_TO_EDGE = 33071,
    GL_REPEAT = 10497,
    GL_LINEAR = 9729,
    GL_LINEAR_MIPMAP_LINEAR = 9987,
    GL_ARRAY_BUFFER = 34962,
    GL_ELEMENT_ARRAY_BUFFER = 34963,
    NO_TARGET = 0
};

enum { ALIGNMENT = 4 };

gltf gltf_begin(job *job) {
    return (gltf){job, json_pack("{s:{s:s, s:s}, s:i, s:[{}]}", "asset", "version", "2.0", "generator",
                                 "Knoll", "scene", 0, "scenes")};
}

void gltf_free(gltf *file) {
    json_decref(file->root);
    memory_free(file->buffer.data);
}

// glTF allows no empty array, so each is made with its first item.
static int append(json_t *parent, const char *list, json_t *item) {
    if (!json_object_get(parent, list)) {
        json_object_set_new(parent, list, json_array());
    }
    json_t *items = json_object_get(parent, list);
    json_array_append_new(items, item);
    return (int)json_array_size(items) - 1;
}

// `count` items of `size` bytes, which lie `stride` apart, become a view of their own.
static int add_view(gltf *file, const void *first, size_t count, size_t size, size_t stride, int target) {
    bytes *buffer = &file->buffer;
    size_t start = buffer->size;
    size_t end = ROUND_UP(start + count * size, ALIGNMENT);
    if (!job_ok(file->job) || !RESERVE(file->job, buffer->data, end)) {
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(buffer->data + start + i * size, (const uint8_t *)first + i * stride, size);
    }
    buffer->size = end;
    json_t *view = json_pack("{s:I, s:I, s:I, s:o*}", "buffer",
                             (json_int_t)json_array_size(json_object_get(file->root, "buffers")),
                             "byteOffset", (json_int_t)start, "byteLength", (json_int_t)count * size,
                             "target", target ? json_integer(target) : NULL);
    return append(file->root, "bufferViews", view);
}

static int add_accessor(gltf *file, int view, size_t count, int components, int type) {
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    return append(file->root, "accessors",
                  json_pack("{s:i, s:i, s:I, s:s}", "bufferView", view, "componentType", type, "count",
                            (json_int_t)count, "type", shapes[components - 1]));
}

static int add_floats(gltf *file, const float *first, size_t count, int components, size_t stride,
                      int target) {
    return add_accessor(file, add_view(file, first, count, components * sizeof *first, stride, target), count,
                        components, GL_FLOAT);
}

static int add_attribute(gltf *file, json_t *attributes, const char *name, const mesh *mesh,
                         const void *first, int components) {
    int accessor =
        add_floats(file, first, mesh->vertex_count, components, sizeof(mesh_vertex), GL_ARRAY_BUFFER);
    json_object_set_new(attributes, name, json_integer(accessor));
    return accessor;
}

json_t *gltf_primitive(gltf *file, const mesh *mesh, int material, bool with_colours) {
    if (!job_ok(file->job)) {
        return NULL;
    }
    json_t *attributes = json_object();
    int positions = add_attribute(file, attributes, "POSITION", mesh, &mesh->vertices->position_m, 3);
    mesh_bounds bounds = mesh_bounds_of(mesh);
    json_object_update_new(json_array_get(json_object_get(file->root, "accessors"), positions),
                           json_pack("{s:[fff], s:[fff]}", "min", bounds.low_m[X], bounds.low_m[Y],
                                     bounds.low_m[Z], "max", bounds.high_m[X], bounds.high_m[Y],
                                     bounds.high_m[Z]));
    add_attribute(file, attributes, "NORMAL", mesh, &mesh->vertices->normal, 3);
    add_attribute(file, attributes, "TEXCOORD_0", mesh, &mesh->vertices->uv, 2);
    if (with_colours) {
        add_attribute(file, attributes, "COLOR_0", mesh, &mesh->vertices->colour, 3);
    }
    int view = add_view(file, mesh->indices, 1, mesh->index_count * sizeof *mesh->indices, 0,
                        GL_ELEMENT_ARRAY_BUFFER);
    return json_pack("{s:o, s:i, s:i}", "attributes", attributes, "material", material, "indices",
                     add_accessor(file, view, mesh->index_count, 1, GL_UNSIGNED_INT));
}

int gltf_add_mesh(gltf *file, const char *name, json_t *primitives) {
    return append(file->root, "meshes",
                  json_pack("{s:o*, s:o}", "name", json_string(name), "primitives", primitives));
}

static int add_texture(gltf *file, json_t *picture, int wrap) {
    int sampler = append(file->root, "samplers",
                         json_pack("{s:i, s:i, s:i, s:i}", "magFilter", GL_LINEAR, "minFilter",
                                   GL_LINEAR_MIPMAP_LINEAR, "wrapS", wrap, "wrapT", wrap));
    return append(
        file->root, "textures",
        json_pack("{s:i, s:i}", "sampler", sampler, "source", append(file->root, "images", picture)));
}

int gltf_embed_texture(gltf *file, const image *picture) {
    bytes png;
    image_encode_png(file->job, picture, &png);
    int view = add_view(file, png.data, 1, png.size, 0, NO_TARGET);
    memory_free(png.data);
    return add_texture(file, json_pack("{s:i, s:s}", "bufferView", view, "mimeType", "image/png"), GL_REPEAT);
}

int gltf_link_texture(gltf *file, const char *uri) {
    return add_texture(file, json_pack("{s:s}", "uri", uri), GL_CLAMP_TO_EDGE);
}

int gltf_add_material(gltf *file, const gltf_material *material) {
    json_t *texture = material->texture < 0 ? NULL : json_pack("{s:i}", "index", material->texture);
    json_t *item =
        json_pack("{s:o*, s:b, s:{s:o*, s:i, s:f}}", "name", json_string(material->name), "doubleSided",
                  material->is_two_sided, "pbrMetallicRoughness", "baseColorTexture", texture,
                  "metallicFactor", 0, "roughnessFactor", CLAMP(material->roughness, 0.0f, 1.0f));
    if (material->alpha_cutoff > 0) {
        json_object_update_new(
            item, json_pack("{s:s, s:f}", "alphaMode", "MASK", "alphaCutoff", material->alpha_cutoff));
    }
    return append(file->root, "materials", item);
}

json_t *gltf_add_node(gltf *file, const char *name, int mesh) {
    int index =
        append(file->root, "nodes", json_pack("{s:o*, s:i}", "name", json_string(name), "mesh", mesh));
    append(json_array_get(json_object_get(file->root, "scenes"), 0), "nodes", json_integer(index));
    return json_array_get(json_object_get(file->root, "nodes"), index);
}

void gltf_add_placed(gltf *file, const char *name, int mesh, const placement *place) {
    const float *at = place->position_m;
    const float *turn = place->rotation;
    json_object_update_new(gltf_add_node(file, name, mesh),
                           json_pack("{s:[fff], s:[ffff], s:[fff]}", "translation", at[0], at[1], at[2],
                                     "rotation", turn[0], turn[1], turn[2], turn[3], "scale", place->scale,
                                     place->scale, place->scale));
}

void gltf_add_instances(gltf *file, const char *name, int mesh, const placement *places, size_t count) {
    SCOPED float *scales = ALLOC(file->job, float, 3 * count);
    for (size_t i = 0; scales && i < 3 * count; i++) {
        scales[i] = places[i / 3].scale;
    }
    int positions = add_floats(file, places->position_m, count, 3, sizeof *places, NO_TARGET);
    int rotations = add_floats(file, places->rotation, count, 4, sizeof *places, NO_TARGET);
    json_object_set_new(gltf_add_node(file, name, mesh), "extensions",
                        json_pack("{s:{s:{s:i, s:i, s:i}}}", INSTANCING, "attributes", "TRANSLATION",
                                  positions, "ROTATION", rotations, "SCALE",
                                  add_floats(file, scales, count, 3, 3 * sizeof *scales, NO_TARGET)));
    json_object_set_new(file->root, "extensionsUsed", json_pack("[s]", INSTANCING));
}

static void add_buffer(gltf *file, const char *uri) {
    append(file->root, "buffers",
           json_pack("{s:s*, s:I}", "uri", uri, "byteLength", (json_int_t)file->buffer.size));
}

bool gltf_write_buffer(gltf *file, staging *output, const char *uri) {
    if (file->buffer.size > 0) {
        add_buffer(file, uri);
        staging_write(output, uri, file->buffer.data, file->buffer.size);
        memory_free(file->buffer.data);
        file->buffer = (bytes){0};
    }
    return job_ok(file->job);
}

bool gltf_write_text(gltf *file, staging *output, const char *name) {
    path staged = staging_path(output, name);
    return job_ok(file->job) && (json_dump_file(file->root, staged.text, JSON_FLAGS) == 0 ||
                                 file_fail(file->job, KNOLL_ERROR_OUTPUT, staged.text));
}

typedef struct chunk_header {
    uint32_t size;
    char type[4];
} chunk_header;

typedef struct binary_header {
    char magic[4];
    uint32_t version, size;
    chunk_header text;
} binary_header;

bool gltf_write_binary(gltf *file, staging *output, const char *name) {
    add_buffer(file, NULL);
    size_t text_size = ROUND_UP(json_dumpb(file->root, NULL, 0, JSON_FLAGS), ALIGNMENT);
    size_t data_start = sizeof(binary_header) + text_size + sizeof(chunk_header);
    size_t size = data_start + file->buffer.size;
    if (size > UINT32_MAX) {
        return job_fail(file->job, KNOLL_ERROR_OUTPUT,
                        "%s: is over the 4 GiB that a .glb holds; export a smaller --region", name);
    }
    SCOPED uint8_t *whole = ALLOC(file->job, uint8_t, size);
    if (!job_ok(file->job)) {
        return false;
    }
    memcpy(whole, &(binary_header){"glTF", 2, size, {text_size, "JSON"}}, sizeof(binary_header));
    json_dumpb(file->root, memset(whole + sizeof(binary_header), ' ', text_size), text_size, JSON_FLAGS);
    memcpy(whole + data_start - sizeof(chunk_header), &(chunk_header){file->buffer.size, "BIN"},
           sizeof(chunk_header));
    memcpy(whole + data_start, file->buffer.data, file->buffer.size);
    return staging_write(output, name, whole, size);
}
