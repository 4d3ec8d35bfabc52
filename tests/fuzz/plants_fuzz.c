// The plant library's reader, and scatter with whatever it lets through. The input is a list of words to
// change in a sound library, since random bytes would never get past its counts.
#include "formats/height_tile.h"
#include "plants/scatter.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct small_library {
    plant_header header;
    plant_model model;
    plant_material material;
    plant_vertex vertices[3];
    uint32_t indices[3];
    uint8_t map[4];
} small_library;

static void make_sound(small_library *file) {
    *file = (small_library){.model = {.radius_m = 1, .detail_count = 1, .details = {{0, 3}}, .impostor = -1},
                            .map = {255, 9}};
    plant_header *header = &file->header;
    plant_header_begin(header);
    header->model_count = header->material_count = header->texture_count = header->map_count = 1;
    header->vertex_count = header->index_count = 3;
    header->map_byte_count = 4;
    header->maps[0] = (plant_map){MASK_GULLY, 2, 2, 0, 1};
    header->species[0] = (plant_species){
        .model_count = 1, .spacing_m = 40, .scale = {1, 2}, .clump_size_m = 9, .on_layer = {1}};
    header->rules.layer_count = header->rules.rule_count = 1;
    header->rules.rules[0] =
        (rule){0, -1, 1, 0.9f, 1, 50, 0, 1, {{MASK_GULLY, 0, 0.1f, RANGE_OPEN, RANGE_OPEN}}};
}

// Most of the header is unused rules and species, so changes go to these stretches.
static size_t word_at(uint8_t stretch, uint8_t word) {
    const size_t starts[] = {0, offsetof(plant_header, species), offsetof(plant_header, maps),
                             offsetof(small_library, model)};
    return MIN(starts[stretch % COUNT_OF(starts)] + 4 * (word % 112), sizeof(small_library) - 4);
}

static const void *level_tile(void *, tile_id) {
    static height_tile zeros;
    return &zeros;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static small_library file;
    make_sound(&file);
    for (size_t at = 0; at + 6 <= size; at += 6) {
        memcpy((uint8_t *)&file + word_at(data[at], data[at + 1]), data + at + 2, 4);
    }
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 16 << 20});
    plant_library library;
    if (!plant_library_decode(&job, PLANT_LIBRARY_FILE, (bytes){(uint8_t *)&file, sizeof file}, &library)) {
        assert(size >= 6);
        return 0;
    }
    static const manifest world = {
        .samples = {9, 9}, .cell_x_m = 8, .cell_z_m = 8, .texels = {4, 4}, .rules.layer_count = 1};
    int capacity = scatter_capacity(&library, TIER_TREES);
    plant_instance *plants = malloc((size_t)(capacity + 1) * sizeof *plants);
    int count = scatter_fill(&(scatter_source){&job, &library, {&world, level_tile}},
                             (scatter_cell){TIER_TREES}, plants);
    assert(count >= 0 && count <= capacity);
    for (int i = 0; i < count; i++) {
        assert(plants[i].model == 0 && isfinite(plants[i].position_m[1]) && plants[i].scale > 0);
    }
    free(plants);
    return 0;
}
