#include "formats/plant_library.h"

#include "kernels/blocks.h"

#include <float.h>
#include <math.h>
#include <string.h>

const char *const plant_kind_names[] = {"tree", "bush", "rock", "grass", "flower", "reed", "prop", NULL};
const char *const wind_kind_names[] = {"rigid", "leaves", "foliage", "grass", NULL};

static const char magic[8] = {'K', 'N', 'O', 'L', 'L', 'P', 'L', 'A'};

static_assert(sizeof(plant_vertex) == 20 && sizeof(plant_material) == 144 && sizeof(plant_model) == 208,
              "these are stored, and read by shaders");

impostor_view impostor_view_at(int column, int row) {
    // The outer ring of views is level with the model, and the middle is above it.
    float across = 2.0f * (float)column / (IMPOSTOR_VIEWS - 1) - 1.0f;
    float down = 2.0f * (float)row / (IMPOSTOR_VIEWS - 1) - 1.0f;
    float x = 0.5f * (across + down);
    float z = 0.5f * (across - down);
    float y = 1.0f - fabsf(x) - fabsf(z);
    float level = sqrtf(x * x + z * z);
    float length = sqrtf(x * x + y * y + z * z);
    float rise = y / length;
    return (impostor_view){.towards_eye = {x / length, rise, z / length},
                           .right = {z / level, 0.0f, -x / level},
                           .up = {-rise * x / level, level / length, -rise * z / level}};
}

grid_size canopy_size(const manifest *manifest) {
    const double finest_m = 16.0;
    double east_m = manifest_extent_x_m(manifest);
    double south_m = manifest_extent_z_m(manifest);
    double texel_m = MAX(MAX(east_m, south_m) / MAX_CANOPY_SIDE, finest_m);
    return (grid_size){MAX((int)(east_m / texel_m + 0.5), 1), MAX((int)(south_m / texel_m + 0.5), 1)};
}

void plant_header_begin(plant_header *header) {
    memset(header, 0, sizeof *header);
    memcpy(header->magic, magic, sizeof magic);
    header->version = WORLD_FORMAT_VERSION;
}

uint64_t plant_library_size(const plant_header *header) {
    return sizeof *header + (uint64_t)header->model_count * sizeof(plant_model) +
           (uint64_t)header->material_count * sizeof(plant_material) +
           (uint64_t)header->vertex_count * sizeof(plant_vertex) +
           (uint64_t)header->index_count * sizeof(uint32_t) + (uint64_t)header->map_byte_count;
}

static bool within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

static bool all_within(const void *floats, size_t size, float low, float high) {
    const float *values = floats;
    for (size_t i = 0; i < size / sizeof *values; i++) {
        if (!(values[i] >= low && values[i] <= high)) {
            return false;
        }
    }
    return true;
}

#define FLOATS_WITHIN(field, low, high) all_within(&(field), sizeof(field), low, high)

static bool name_ends(const char *name) {
    return memchr(name, 0, PLANT_NAME_SIZE) != NULL;
}

static bool counts_are_sound(const plant_header *header) {
    return within(header->model_count, 0, MAX_PLANT_MODELS) &&
           within(header->material_count, 0, MAX_PLANT_MATERIALS) && header->vertex_count >= 0 &&
           header->index_count >= 0 && header->map_byte_count >= 0 &&
           within(header->texture_count, 0, MAX_PLANT_TEXTURES) &&
           within(header->map_count, 0, MAX_PLANT_MAPS) &&
           within(header->rules.layer_count, 0, MAX_SPECIES) &&
           within(header->rules.rule_count, 0, MAX_RULES);
}

static bool material_is_sound(const plant_header *header, const plant_material *material) {
    return name_ends(material->name) && FLOATS_WITHIN(material->colour, 0, 1) &&
           FLOATS_WITHIN(material->alpha_cutoff, 0, 1) && FLOATS_WITHIN(material->top, 0, 1) &&
           FLOATS_WITHIN(material->gradient, 0, 1) && FLOATS_WITHIN(material->bottom, 0, 1) &&
           FLOATS_WITHIN(material->roughness, 0, 1) && FLOATS_WITHIN(material->subsurface, 0, 1) &&
           FLOATS_WITHIN(material->subsurface_strength, 0, 1) &&
           FLOATS_WITHIN(material->wind_strength, 0, 10) &&
           within(material->texture, 0, header->texture_count - 1) &&
           within(material->wind, 0, WIND_KINDS - 1);
}

static bool model_is_sound(const plant_header *header, const plant_model *model) {
    bool sound = name_ends(model->name) && FLOATS_WITHIN(model->crown_albedo, 0, 1) &&
                 FLOATS_WITHIN(model->crown_m2, 0, FLT_MAX) && FLOATS_WITHIN(model->low_m, -1e5f, 1e5f) &&
                 FLOATS_WITHIN(model->size_m, 0, 1e5f) && FLOATS_WITHIN(model->centre_m, -1e5f, 1e5f) &&
                 FLOATS_WITHIN(model->radius_m, 1e-6f, 1e5f) && within(model->kind, 0, PLANT_KINDS - 1) &&
                 within(model->detail_count, 1, MAX_PLANT_DETAILS) &&
                 (model->impostor == -1 || within(model->impostor, 0, header->texture_count - 2)) &&
                 within(model->leaf_material, 0, header->material_count - 1);
    for (int level = 0; sound && level < model->detail_count; level++) {
        const plant_detail *detail = &model->details[level];
        sound = within(detail->first_index, 0, header->index_count) && detail->index_count % 3 == 0 &&
                within(detail->index_count, 3, header->index_count - detail->first_index) &&
                FLOATS_WITHIN(detail->least_pixels, 0, 1e6f);
    }
    return sound;
}

static bool species_is_sound(const plant_header *header, const plant_species *species) {
    bool sound = name_ends(species->name) && within(species->kind, 0, PLANT_PROP - 1) &&
                 within(species->model_count, 1, MAX_SPECIES_MODELS) &&
                 FLOATS_WITHIN(species->spacing_m, 0.01f, 1e4f) &&
                 FLOATS_WITHIN(species->scale, 1e-4f, 1e3f) && FLOATS_WITHIN(species->clumping, 0, 1) &&
                 FLOATS_WITHIN(species->clump_size_m, 0.1f, 1e6f) && FLOATS_WITHIN(species->lean, 0, 1) &&
                 FLOATS_WITHIN(species->on_layer, 0, 1);
    for (int i = 0; sound && i < species->model_count; i++) {
        sound = within(species->models[i], 0, header->model_count - 1);
    }
    return sound;
}

static bool rule_is_sound(const plant_header *header, const rule *rule) {
    bool sound = within(rule->layer, 0, header->rules.layer_count - 1) &&
                 within(rule->image, -1, MAX_MASK_IMAGES - 1) && FLOATS_WITHIN(rule->strength, 0, 1) &&
                 FLOATS_WITHIN(rule->patches, 0, 1) && FLOATS_WITHIN(rule->noise, 0, 10) &&
                 FLOATS_WITHIN(rule->noise_size_m, 0.1f, FLT_MAX) &&
                 within(rule->range_count, 0, MAX_RULE_RANGES);
    for (int i = 0; sound && i < rule->range_count; i++) {
        const rule_range *range = &rule->ranges[i];
        float edges[] = {range->rise_start, range->rise_end, range->fall_start, range->fall_end};
        sound = within(range->mask, 0, MASK_COUNT + MAX_MASK_IMAGES - 1) &&
                FLOATS_WITHIN(edges, -RANGE_OPEN, RANGE_OPEN);
    }
    return sound;
}

static bool map_is_sound(const plant_header *header, const plant_map *map) {
    return within(map->mask, 0, MASK_COUNT - 1) && within(map->width, 1, MAX_PLANT_MAP_SIDE) &&
           within(map->height, 1, MAX_PLANT_MAP_SIDE) && FLOATS_WITHIN(map->scale, 0, 1e9f) &&
           within(map->first_byte, 0, header->map_byte_count - map->width * map->height);
}

static bool contents_are_sound(const plant_library *library) {
    const plant_header *header = library->header;
    bool sound = true;
    for (int i = 0; i < header->model_count; i++) {
        sound &= model_is_sound(header, &library->models[i]);
    }
    for (int i = 0; i < header->material_count; i++) {
        sound &= material_is_sound(header, &library->materials[i]);
    }
    for (int i = 0; i < header->vertex_count; i++) {
        sound &= library->vertices[i].material < header->material_count;
    }
    for (int i = 0; i < header->index_count; i++) {
        sound &= library->indices[i] < (uint32_t)header->vertex_count;
    }
    for (int i = 0; i < header->rules.layer_count; i++) {
        sound &= species_is_sound(header, &header->species[i]);
    }
    for (int i = 0; i < header->rules.rule_count; i++) {
        sound &= rule_is_sound(header, &header->rules.rules[i]);
    }
    for (int i = 0; i < header->map_count; i++) {
        sound &= map_is_sound(header, &header->maps[i]);
    }
    return sound;
}

bool plant_library_decode(job *job, const char *name, bytes file, plant_library *library) {
    const plant_header *header = (const plant_header *)file.data;
    bool sound = file.size >= sizeof *header && memcmp(header->magic, magic, sizeof magic) == 0 &&
                 header->version == WORLD_FORMAT_VERSION && counts_are_sound(header) &&
                 plant_library_size(header) == file.size;
    if (sound) {
        library->header = header;
        library->models = (const plant_model *)(header + 1);
        library->materials = (const plant_material *)(library->models + header->model_count);
        library->vertices = (const plant_vertex *)(library->materials + header->material_count);
        library->indices = (const uint32_t *)(library->vertices + header->vertex_count);
        library->map_bytes = (const uint8_t *)(library->indices + header->index_count);
    }
    return (sound && contents_are_sound(library)) ||
           job_fail(job, KNOLL_ERROR_INPUT, "%s: is damaged; bake the world again", name);
}

int plant_model_named(const plant_library *library, const char *name) {
    for (int i = 0; i < library->header->model_count; i++) {
        if (strcmp(library->models[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

void plant_vertex_position(const plant_model *model, const plant_vertex *vertex, float position_m[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position_m[axis] =
            model->low_m[axis] + (float)vertex->position[axis] / UINT16_MAX * model->size_m[axis];
    }
}

size_t plant_textures_before(int texture_count, int level) {
    size_t size = 0;
    for (int larger = 0; larger < level; larger++) {
        size_t blocks = (size_t)DIVIDE_UP(PLANT_TEXTURE_SIDE >> larger, BLOCK_SIDE);
        size += blocks * blocks * BC7_BYTES * (size_t)texture_count;
    }
    return size;
}

uint32_t plant_rules_masks(const rule_set *rules, int species) {
    uint32_t masks = 0;
    for (const rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        if (species < 0 || rule->layer == species) {
            masks |= rule->image < 0 ? 0 : MASK_BIT(MASK_COUNT + rule->image);
            for (int i = 0; i < rule->range_count; i++) {
                masks |= MASK_BIT(rule->ranges[i].mask);
            }
        }
    }
    return masks;
}
