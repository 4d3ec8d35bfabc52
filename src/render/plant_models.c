#include "render/plant_models.h"

#include "kernels/run/block_codec.h"
#include "plants/scatter.h"
#include "render/pass.h"
#include "render/plant_buffers.h"

#include <string.h>

static_assert((int)DETAIL_LIMIT == MAX_PLANT_DETAILS && (int)MODEL_LIMIT == MAX_PLANT_MODELS &&
                  (int)MATERIAL_LIMIT == MAX_PLANT_MATERIALS && (int)IMPOSTOR_GRID == IMPOSTOR_VIEWS &&
                  (int)REACH_OF_TREES == TIER_TREES && (int)REACH_OF_PROPS == TIER_COUNT,
              "the shaders hold any library");

enum { TEXTURE_BUDGET_BYTES = 32 << 20 };

static vec3s vec3_of(const float values[3]) {
    return (vec3s){{values[0], values[1], values[2]}};
}

static size_t texture_bytes(int count) {
    return plant_textures_before(count, PLANT_TEXTURE_LEVELS) * (gpu_has_block_compression() ? 1 : 4);
}

double plant_models_bytes(const manifest *world) {
    return world->plant_library_bytes + MIN(texture_bytes(world->plant_texture_count), TEXTURE_BUDGET_BYTES);
}

static void upload_textures(int count, const uint8_t *blocks) {
    static uint8_t decoded[PLANT_TEXTURE_SIDE * PLANT_TEXTURE_SIDE * 4];
    bool has_blocks = gpu_has_block_compression();
    int dropped = 0;
    while (texture_bytes(count) >> 2 * dropped > TEXTURE_BUDGET_BYTES) {
        dropped++;
    }
    gpu_resource maps = gpu_texture_create((gpu_texture_desc){
        "plant_maps", has_blocks ? "bc7-rgba-unorm" : "rgba8unorm", PLANT_TEXTURE_SIDE >> dropped,
        PLANT_TEXTURE_SIDE >> dropped, .layers = count, .levels = PLANT_TEXTURE_LEVELS - dropped});
    for (int level = dropped; level < PLANT_TEXTURE_LEVELS; level++) {
        int side = PLANT_TEXTURE_SIDE >> level;
        size_t layer_size = plant_textures_before(1, level + 1) - plant_textures_before(1, level);
        for (int layer = 0; layer < count; layer++) {
            const uint8_t *picture = blocks + plant_textures_before(count, level) + layer * layer_size;
            if (!has_blocks) {
                blocks_decode(KNOLL_FORMAT_BC7, picture, side, side, decoded);
            }
            gpu_texture_write(maps, level - dropped, layer, (rect){0, 0, side, side},
                              has_blocks ? picture : decoded);
        }
    }
}

static void upload_materials(const plant_library *library) {
    static material_uniforms materials[MATERIAL_LIMIT];
    for (int i = 0; i < library->header->material_count; i++) {
        const plant_material *material = &library->materials[i];
        materials[i] = (material_uniforms){.colour = vec3_of(material->colour),
                                           .alpha_cutoff = material->alpha_cutoff,
                                           .top = vec3_of(material->top),
                                           .gradient = material->gradient,
                                           .bottom = vec3_of(material->bottom),
                                           .roughness = material->roughness,
                                           .subsurface = vec3_of(material->subsurface),
                                           .subsurface_strength = material->subsurface_strength,
                                           .texture = material->texture,
                                           .moves = material->wind,
                                           .wind_strength = material->wind_strength};
    }
    gpu_buffer_create_with("plant_materials", materials, sizeof materials, GPU_UNIFORM);
}

static bool is_cover(const plant_model *model) {
    return model->kind != PLANT_PROP && scatter_tier_of(model->kind) == TIER_COVER;
}

// A layer's last mip is its mean.
static bool is_white(const plant_library *library, const uint8_t *textures, int layer) {
    int count = library->header->texture_count;
    size_t end = plant_textures_before(count, PLANT_TEXTURE_LEVELS);
    size_t start = plant_textures_before(count, PLANT_TEXTURE_LEVELS - 1);
    uint8_t mean[4];
    blocks_decode(KNOLL_FORMAT_BC7, textures + start + layer * (end - start) / count, 1, 1, mean);
    return MIN(mean[0], MIN(mean[1], mean[2])) >= 254;
}

static model_class class_of(const plant_library *library, const uint8_t *textures, const plant_model *model) {
    bool is_used[MATERIAL_LIMIT] = {0};
    for (int i = 0; i < model->details[0].index_count; i++) {
        is_used[library->vertices[library->indices[model->details[0].first_index + i]].material] = true;
    }
    bool is_cut = false;
    bool is_plain_grass = true;
    for (int i = 0; i < MATERIAL_LIMIT; i++) {
        if (is_used[i]) {
            const plant_material *material = &library->materials[i];
            is_cut |= material->alpha_cutoff > 0;
            is_plain_grass &= material->wind == WIND_GRASS && is_white(library, textures, material->texture);
        }
    }
    if (is_cover(model)) {
        return is_plain_grass && !is_cut ? CLASS_BLADES : CLASS_COVER;
    }
    return is_cut ? CLASS_CUT : CLASS_OPAQUE;
}

// Its details are bin 0, an impostor, until they are given bins.
static model_uniforms uniforms_of(const plant_model *model) {
    float height_m = model->low_m[1] + model->size_m[1];
    return (model_uniforms){.low_m = vec3_of(model->low_m),
                            .impostor = model->impostor,
                            .size_m = vec3_of(model->size_m),
                            .leaf_material = model->leaf_material,
                            .centre_m = vec3_of(model->centre_m),
                            .radius_m = model->radius_m,
                            .suppleness = CLAMP(height_m, 0, is_cover(model) ? 0.7f : 1),
                            .ground_share = model->kind == PLANT_REED ? 0.25f : is_cover(model),
                            .is_cover = is_cover(model)};
}

// Within a class the finest levels come first: they are the nearest, and hide the others.
static void upload_models(const plant_library *library, const uint8_t *textures, plant_models *uploaded) {
    static model_uniforms models[MODEL_LIMIT];
    static gpu_indexed_draw draws[VIEW_COUNT * MAX_BINS];
    model_class classes[MODEL_LIMIT];
    int count = uploaded->model_count = library->header->model_count;
    for (int i = 0; i < count; i++) {
        models[i] = uniforms_of(&library->models[i]);
        classes[i] = class_of(library, textures, &library->models[i]);
    }

    int bin = uploaded->first_bins[0] = IMPOSTOR_BINS;
    for (model_class wanted = 0; wanted < CLASS_COUNT; wanted++) {
        for (int i = 0; i < DETAIL_LIMIT * count; i++) {
            int level = i / count;
            const plant_model *model = &library->models[i % count];
            if (classes[i % count] == wanted && level < model->detail_count) {
                const plant_detail *detail = &model->details[level];
                bool is_last = model->impostor < 0 && level == model->detail_count - 1;
                models[i % count].details[level] = (vec4s){{is_last ? 0 : detail->least_pixels, bin}};
                draws[bin++] = (gpu_indexed_draw){detail->index_count, .first_index = detail->first_index};
            }
        }
        uploaded->first_bins[wanted + 1] = bin;
    }
    uploaded->bin_count = bin;
    for (int view = 1; view < VIEW_COUNT; view++) {
        memcpy(draws + view * bin, draws, bin * sizeof *draws);
    }
    gpu_buffer_create_with("plant_models", models, sizeof models, GPU_UNIFORM);
    uploaded->draws = gpu_buffer_create_with("plant_draws", draws, VIEW_COUNT * bin * sizeof *draws,
                                             GPU_STORAGE | GPU_INDIRECT);
}

plant_models plant_models_upload(const plant_library *library, const uint8_t *textures) {
    const plant_header *header = library->header;
    plant_models uploaded = {gpu_buffer_create_with("plant_indices", library->indices,
                                                    header->index_count * sizeof(uint32_t), GPU_INDEX)};
    gpu_buffer_create_with("plant_vertices", library->vertices, header->vertex_count * sizeof(plant_vertex),
                           GPU_STORAGE);
    upload_textures(header->texture_count, textures);
    upload_materials(library);
    upload_models(library, textures, &uploaded);
    return uploaded;
}
