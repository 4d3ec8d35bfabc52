#include "plants/packing.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

typedef struct packer {
    job *job;
    plant_header header;
    plant_model models[MAX_PLANT_MODELS];
    plant_material materials[MAX_PLANT_MATERIALS];
    const texture *layers[MAX_PLANT_TEXTURES];
    plant_vertex *vertices;
    uint32_t *indices;
} packer;

static int fail_full(const packer *packer, const char *model, const char *what, int most) {
    job_fail(packer->job, KNOLL_ERROR_INPUT,
             "%s: takes the plants over the limit of %d %s; leave some models out", model, most, what);
    return 0;
}

static int layer_for(packer *packer, const char *model, const texture *layer) {
    int32_t *count = &packer->header.texture_count;
    for (int i = 0; i < *count; i++) {
        if (packer->layers[i] == layer) {
            return i;
        }
    }
    if (*count == MAX_PLANT_TEXTURES) {
        return fail_full(packer, model, "textures, counting two for each tree and bush", MAX_PLANT_TEXTURES);
    }
    packer->layers[*count] = layer;
    return (*count)++;
}

static int material_for(packer *packer, const char *model, const plant_look *look) {
    plant_material material = look->material;
    material.texture = layer_for(packer, model, &look->picture->texture);
    int32_t *count = &packer->header.material_count;
    for (int i = 0; i < *count; i++) {
        if (memcmp((const uint8_t *)&packer->materials[i], (const uint8_t *)&material, sizeof material) ==
            0) {
            return i;
        }
    }
    if (*count == MAX_PLANT_MATERIALS) {
        return fail_full(packer, model, "materials", MAX_PLANT_MATERIALS);
    }
    packer->materials[*count] = material;
    return (*count)++;
}

static uint16_t half_of(float value) {
    _Float16 half = (_Float16)value;
    uint16_t bits;
    memcpy(&bits, &half, sizeof bits);
    return bits;
}

static plant_vertex vertex_of(const mesh_vertex *from, const mesh_bounds *bounds, int material) {
    plant_vertex vertex = {
        .material = (uint16_t)material,
        .uv = {half_of(from->uv[X]), half_of(from->uv[Y])},
        .sway = (uint8_t)(saturate(fmaxf(from->position_m[Y], 0.0f) / bounds->high_m[Y]) * 255.0f),
        .height = (uint8_t)(from->height * 255.0f + 0.5f)};
    float3 share = (from->position_m - bounds->low_m) / (bounds->high_m - bounds->low_m);
    for (int axis = 0; axis < 3; axis++) {
        vertex.position[axis] = (uint16_t)(saturate(share[axis]) * UINT16_MAX + 0.5f);
        vertex.normal[axis] = (int8_t)roundf(from->normal[axis] * INT8_MAX);
    }
    colour_to_bytes(from->colour, vertex.colour);
    return vertex;
}

static void add_level(packer *packer, const finished_model *model, int level, const int *materials,
                      plant_detail *detail) {
    plant_header *header = &packer->header;
    const mesh *mesh = &model->levels.meshes[level];
    if (!RESERVE(packer->job, packer->vertices, (size_t)header->vertex_count + (size_t)mesh->vertex_count) ||
        !RESERVE(packer->job, packer->indices, (size_t)header->index_count + (size_t)mesh->index_count)) {
        return;
    }
    *detail = (plant_detail){header->index_count, mesh->index_count, model->levels.least_pixels[level]};
    for (int i = 0; i < mesh->index_count; i++) {
        packer->indices[header->index_count++] = (uint32_t)header->vertex_count + mesh->indices[i];
    }
    for (const mesh_vertex *vertex = mesh->vertices; vertex < mesh->vertices + mesh->vertex_count; vertex++) {
        packer->vertices[header->vertex_count++] =
            vertex_of(vertex, &model->bounds, materials[vertex->material]);
    }
}

static int largest_material(const mesh *mesh) {
    float areas_m2[MAX_MODEL_MATERIALS] = {0};
    int largest = 0;
    for (int first = 0; first < mesh->index_count; first += 3) {
        int material = mesh->vertices[mesh->indices[first]].material;
        areas_m2[material] += length3(mesh_triangle_face_m2(mesh, first));
        largest = areas_m2[material] > areas_m2[largest] ? material : largest;
    }
    return largest;
}

static void add_model(packer *packer, const finished_model *from) {
    const char *name = from->source->name;
    int materials[MAX_MODEL_MATERIALS] = {0};
    for (int i = 0; i < from->source->material_count; i++) {
        materials[i] = material_for(packer, name, &from->looks[i]);
    }
    plant_model *model = &packer->models[packer->header.model_count++];
    *model = (plant_model){.radius_m = from->bounds.radius_m,
                           .kind = (int32_t)from->source->kind,
                           .detail_count = from->levels.count,
                           .impostor = -1,
                           .leaf_material = materials[largest_material(&from->levels.meshes[0])]};
    memcpy(model->name, name, sizeof model->name);
    store3(model->crown_albedo, from->crown.albedo);
    model->crown_m2 = from->crown.area_m2;
    store3(model->low_m, from->bounds.low_m);
    store3(model->size_m, from->bounds.high_m - from->bounds.low_m);
    store3(model->centre_m, from->bounds.centre_m);
    if (from->impostor[0].data) {
        model->impostor = layer_for(packer, name, &from->impostor[0]);
        layer_for(packer, name, &from->impostor[1]);
    }
    for (int level = 0; job_ok(packer->job) && level < from->levels.count; level++) {
        add_level(packer, from, level, materials, &model->details[level]);
    }
    if (plant_library_size(&packer->header) > MAX_PLANT_LIBRARY_BYTES) {
        fail_full(packer, name, "MiB of meshes", MAX_PLANT_LIBRARY_BYTES >> 20);
    }
}

static bool join_library(const packer *packer, const uint8_t *map_bytes, bytes *library) {
    const plant_header *header = &packer->header;
    size_t size = plant_library_size(header);
    *library = (bytes){ALLOC(packer->job, uint8_t, size), size};
    if (!library->data) {
        return false;
    }
    uint8_t *at = mempcpy(library->data, header, sizeof *header);
    at = mempcpy(at, packer->models, (size_t)header->model_count * sizeof(plant_model));
    at = mempcpy(at, packer->materials, (size_t)header->material_count * sizeof(plant_material));
    at = mempcpy(at, packer->vertices, (size_t)header->vertex_count * sizeof(plant_vertex));
    at = mempcpy(at, packer->indices, (size_t)header->index_count * sizeof(uint32_t));
    if (header->map_byte_count > 0) {
        memcpy(at, map_bytes, (size_t)header->map_byte_count);
    }
    plant_library checked;
    return plant_library_decode(packer->job, "the plant library", *library, &checked);
}

static bool join_textures(const packer *packer, texture *textures) {
    *textures = *packer->layers[0];
    textures->layer_count = packer->header.texture_count;
    textures->is_array = true;
    textures->data = NULL;
    if (!texture_allocate(packer->job, textures)) {
        return false;
    }
    for (int level = 0; level < textures->level_count; level++) {
        for (int layer = 0; layer < textures->layer_count; layer++) {
            memcpy(texture_at(textures, level, layer), texture_at(packer->layers[layer], level, 0),
                   texture_layer_size(textures, level));
        }
    }
    return true;
}

bool plants_pack(job *job, const plant_build_desc *desc, const finished_model *models, bytes *library,
                 texture *textures) {
    SCOPED packer *packer = ALLOC(job, struct packer, 1);
    if (!packer) {
        return false;
    }
    packer->job = job;
    packer->header = *desc->scatter;
    for (int i = 0; job_ok(job) && i < desc->models->model_count; i++) {
        add_model(packer, &models[i]);
    }
    bool packed =
        job_ok(job) && join_library(packer, desc->map_bytes, library) && join_textures(packer, textures);
    memory_free(packer->vertices);
    memory_free(packer->indices);
    return packed;
}
