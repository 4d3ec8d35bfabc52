#include "plants/canopy.h"

#include "base/memory.h"
#include "base/ranks.h"
#include "formats/kept_tiles.h"
#include "plants/habitat.h"
#include "plants/pictures.h"
#include "plants/world_plants.h"

typedef struct crown {
    float3 albedo;
    float share; // of the ground that it hides where it is densest
} crown;

typedef struct canopy_work {
    job *job;
    const baked_world *world;
    const plant_library *library;
    crown crowns[MAX_SPECIES]; // zero for what is not a tree
    float3 mean_albedo;
    image *canopy;
} canopy_work;

static crown crown_of(const plant_library *library, const plant_species *species) {
    float scale = 0.5f * (species->scale[0] + species->scale[1]) / species->spacing_m;
    crown mean = {0};
    for (int i = 0; i < species->model_count; i++) {
        const plant_model *model = &library->models[species->models[i]];
        mean.albedo += load3(model->crown_albedo) / (float)species->model_count;
        mean.share += model->crown_m2 * scale * scale / (float)species->model_count;
    }
    return mean;
}

static void shade_texel(const canopy_work *work, const habitat *habitat, int node, uint8_t *rgba) {
    const float faint = 1e-4f;
    float3 albedo = work->mean_albedo * faint;
    float total = faint;
    float vigour = 0.0f;
    for (int index = 0; index < work->library->header->rules.layer_count; index++) {
        const crown *crown = &work->crowns[index];
        if (crown->share > 0.0f) {
            float own = habitat->cover[index][node] * habitat->footing[index][node];
            albedo += crown->albedo * crown->share * own;
            total += crown->share * own;
            vigour += own;
        }
    }
    colour_to_bytes(albedo / total, rgba);
    rgba[3] = (uint8_t)(saturate(total / MAX(vigour, 1.0f)) * 255.0f);
}

// A row of squares, each of one habitat.
static bool draw_band(void *context, int band, int) {
    const canopy_work *work = context;
    const manifest *manifest = &work->world->manifest;
    image *canopy = work->canopy;
    double step_x_m = manifest_extent_x_m(manifest) / canopy->width;
    double step_z_m = manifest_extent_z_m(manifest) / canopy->height;
    ON_EXIT(kept_tiles_free) kept_tiles tiles = {work->job, work->world};
    scatter_source source = {work->job, work->library, {manifest, kept_tiles_get, &tiles}};
    SCOPED habitat *habitat = ALLOC(work->job, struct habitat, 1);
    int top = band * HABITAT_SIDE;
    for (int left = 0; habitat && left < canopy->width; left += HABITAT_SIDE) {
        habitat_grid grid = {(left + 0.5) * step_x_m, (top + 0.5) * step_z_m, step_x_m, step_z_m};
        if (!habitat_read(habitat, &source, TIER_TREES, grid)) {
            return false;
        }
        for (int z = 0; z < MIN(HABITAT_SIDE, canopy->height - top); z++) {
            for (int x = 0; x < MIN(HABITAT_SIDE, canopy->width - left); x++) {
                shade_texel(work, habitat, z * HABITAT_STRIDE + x,
                            (uint8_t *)image_row(canopy, top + z) + 4 * (left + x));
            }
        }
    }
    return job_ok(work->job);
}

bool canopy_draw(job *job, const baked_world *world, image *canopy) {
    grid_size size = canopy_size(&world->manifest);
    *canopy = (image){size.width, size.height, 4, IMAGE_U8};
    ON_EXIT(world_plants_free) world_plants plants = {0};
    int bands = DIVIDE_UP(size.height, HABITAT_SIDE);
    if (!job_stage(job, "canopy", (uint64_t)bands) || !world_read_plants(job, world, &plants) ||
        !image_allocate(job, canopy)) {
        return false;
    }
    const plant_header *header = plants.library.header;
    canopy_work work = {job, world, &plants.library, .canopy = canopy};
    int tree_count = 0;
    for (int index = 0; index < header->rules.layer_count; index++) {
        if (header->species[index].kind == PLANT_TREE) {
            work.crowns[index] = crown_of(&plants.library, &header->species[index]);
            work.mean_albedo = mix3(work.mean_albedo, work.crowns[index].albedo, 1.0f / (float)++tree_count);
        }
    }
    return tree_count == 0 ||
           (ranks_for(job, bands, draw_band, &work) &&
            ranks_combine(job, REDUCE_OR, canopy->pixels, image_row_size(canopy) * size.height));
}
