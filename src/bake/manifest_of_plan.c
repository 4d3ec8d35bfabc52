#include "bake/manifest_of_plan.h"

#include "kernels/srgb.h"

#include <math.h>
#include <string.h>

static_assert((int)RECIPE_NAME_SIZE == (int)LAYER_NAME_SIZE, "a manifest holds a recipe's names");

// Finer pages are quicker to compose in the viewer than to bake and send.
enum { DEFAULT_PAGE_TEXELS = 2048, MAX_PAGE_TEXELS = 1 << 18 };

static bool choose_page_texels(job *job, const plan *plan, const knoll_bake_desc *desc, grid_size *size) {
    const site *site = &plan->site;
    double longer_m = fmax(site->extent_x_m, site->extent_z_m);
    double texels_per_m =
        desc->page_texels_per_m != 0 ? desc->page_texels_per_m : plan->recipe.page_texels_per_m;
    if (texels_per_m == 0) {
        texels_per_m = MIN(MAX(site->texels_x, site->texels_z), DEFAULT_PAGE_TEXELS) / longer_m;
    }
    if (!(texels_per_m > 0)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "the density of pages must be above 0");
    }
    if (texels_per_m * longer_m > MAX_PAGE_TEXELS) {
        return job_fail(job, KNOLL_ERROR_INPUT,
                        "%s: pages of %g texels a metre would be over the limit of %d texels across; "
                        "give at most %.3g, and the viewer composes the finer ones",
                        desc->heightmap, texels_per_m, MAX_PAGE_TEXELS, MAX_PAGE_TEXELS * 0.99 / longer_m);
    }
    size->width = MAX((int)round(site->extent_x_m * texels_per_m), 1);
    size->height = MAX((int)round(site->extent_z_m * texels_per_m), 1);
    return true;
}

// Curvature spans a turn from level to 45 degrees over twice its radius; flow, one cell to the whole map.
static manifest_packing choose_packing(const site *site) {
    const heightfield *whole = &site->source.field;
    double cell_m2 = whole->cell_x_m * whole->cell_z_m;
    return (manifest_packing){
        .curvature_scale = (float)(0.5 / site->survey.settings.curvature_radius_m),
        .flow_low = (float)ilogb(cell_m2),
        .flow_high = (float)ilogb(cell_m2 * whole->metres.width * whole->metres.height) + 1,
    };
}

static manifest_layer layer_of(const recipe_layer *written, const material_source *material) {
    manifest_layer layer = {
        .role = material->role, .size_m = material->size_m, .relief_m = material->relief_m};
    memcpy(layer.name, written->name, sizeof layer.name);
    for (int channel = 0; channel < 3; channel++) {
        layer.tint[channel] =
            written->tint[channel] == 1 ? 1 : LANE(srgb_to_linear(written->tint[channel]), 0);
    }
    return layer;
}

bool manifest_of_plan(job *job, const plan *plan, const knoll_bake_desc *desc, manifest *manifest) {
    const recipe *recipe = &plan->recipe;
    const site *site = &plan->site;
    *manifest = (struct manifest){
        .samples = {site->window.width, site->window.height},
        .cell_x_m = site->ground.cell_x_m,
        .cell_z_m = site->ground.cell_z_m,
        .has_holes = site->has_holes,
        .place = site->place,
        .texels = {site->texels_x, site->texels_z},
        .material_side = recipe->texture_size,
        .blend = {recipe->triplanar_sharpness, recipe->blend_depth},
        .colour_strength = recipe->colour_map.strength,
        .rules = recipe->rules,
        .mask_image_count = recipe->images.count,
        .masks = site->survey.settings,
        .packing = choose_packing(site),
    };
    for (int layer = 0; layer < recipe->rules.layer_count; layer++) {
        manifest->layers[layer] = layer_of(&recipe->layers[layer], &plan->materials[layer]);
    }
    return !desc->pages || choose_page_texels(job, plan, desc, &manifest->page_texels);
}
