#include "plants/canopy.h"

#include "base/memory.h"
#include "plants/colours.h"
#include "plants/edited_ground.h"

typedef struct crown {
    float3 albedo;
    float share; // of the ground that it hides where it is densest
} crown;

typedef struct forest {
    crown crowns[MAX_SPECIES]; // zero for what is not a tree
    float3 mean_albedo;
} forest;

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

static forest forest_of(const plant_library *library) {
    forest forest = {};
    int tree_count = 0;
    for (int index = 0; index < library->header->rules.layer_count; index++) {
        if (library->header->species[index].kind == PLANT_TREE) {
            forest.crowns[index] = crown_of(library, &library->header->species[index]);
            forest.mean_albedo =
                mix3(forest.mean_albedo, forest.crowns[index].albedo, 1.0f / (float)++tree_count);
        }
    }
    return forest;
}

static void shade_texel(const forest *forest, const habitat *habitat, int node, const edited_surface *surface,
                        uint8_t rgba[4]) {
    const plant_header *header = habitat->source->library->header;
    const float faint = 1e-4f;
    float3 albedo = forest->mean_albedo * faint;
    float total = faint;
    float vigour = 0.0f;
    for (int index = 0; index < header->rules.layer_count; index++) {
        const crown *crown = &forest->crowns[index];
        if (crown->share > 0.0f) {
            float own = edited_vigour(&header->species[index], surface, habitat->cover[index][node],
                                      habitat->footing[index][node]);
            albedo += crown->albedo * crown->share * own;
            total += crown->share * own;
            vigour += own;
        }
    }
    colour_to_bytes(albedo / total, rgba);
    rgba[3] = (uint8_t)(saturate(total / MAX(vigour, 1.0f)) * 255.0f);
}

bool canopy_draw(const scatter_source *source, rect area, uint8_t (*rgba)[4], int stride) {
    const land *land = source->ground.land;
    grid_size size = canopy_size(source->ground.manifest);
    double step_x_m = manifest_extent_x_m(source->ground.manifest) / size.width;
    double step_z_m = manifest_extent_z_m(source->ground.manifest) / size.height;
    habitat_grid grid = {(area.x + 0.5) * step_x_m, (area.y + 0.5) * step_z_m, step_x_m, step_z_m,
                         land != NULL};
    SCOPED habitat *habitat = ALLOC(source->job, struct habitat, 1);
    if (!habitat || !habitat_read(habitat, source, TIER_TREES, grid)) {
        return false;
    }
    forest forest = forest_of(source->library);
    painted_layers painted = painted_layers_of(source);
    edited_surface surface = {};
    for (int z = 0; z < area.height; z++) {
        for (int x = 0; x < area.width; x++) {
            if (land) {
                surface = edited_surface_at(land, &painted, grid.west_m + x * step_x_m,
                                            grid.north_m + z * step_z_m);
            }
            shade_texel(&forest, habitat, z * HABITAT_STRIDE + x, &surface, rgba[z * stride + x]);
        }
    }
    return true;
}
