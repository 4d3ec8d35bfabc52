#include "formats/world_json.h"

#include "formats/tiles.h"

static json_t *describe_layer(const manifest_layer *layer) {
    return json_pack("{s:s, s:s, s:f, s:f, s:f, s:[fff]}", "name", layer->name, "role",
                     role_names[layer->role], "size_m", layer->size_m, "relief_m", layer->relief_m,
                     "mean_height", layer->mean_height, "tint_linear", layer->tint[0], layer->tint[1],
                     layer->tint[2]);
}

static json_t *describe_size(grid_size size) {
    return json_pack("[ii]", size.width, size.height);
}

static json_t *describe_masks(const manifest *manifest) {
    const knoll_mask_settings *masks = &manifest->masks;
    const manifest_packing *packing = &manifest->packing;
    return json_pack("{s:f, s:f, s:f, s:f, s:[ff], s:[ff]}", "curvature_radius_m", masks->curvature_radius_m,
                     "cavity_radius_m", masks->cavity_radius_m, "occlusion_radius_m",
                     masks->occlusion_radius_m, "gully_area_m2", masks->gully_area_m2,
                     "packed_curvature_range", -packing->curvature_scale, packing->curvature_scale,
                     "packed_log2_flow_range", packing->flow_low, packing->flow_high);
}

json_t *world_describe(const baked_world *world) {
    const manifest *manifest = &world->manifest;
    json_t *layers = json_array();
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        json_array_append_new(layers, describe_layer(&manifest->layers[layer]));
    }
    digest_text base_hash = digest_format(manifest->base_hash);
    // clang-format off
    return json_pack("{s:s, s:i, s:s, s:s, s:i, s:i, s:[ff], s:[ff], s:[ff], s:b, s:o, s:o, s:o, s:i, s:o, s:o}",
        "kind", "world",
        "version", WORLD_FORMAT_VERSION,
        "bake", world->name.text,
        "base_hash", base_hash.text,
        "width", manifest->samples.width,
        "height", manifest->samples.height,
        "cell_size_m", manifest->cell_x_m, manifest->cell_z_m,
        "extent_m", manifest_extent_x_m(manifest), manifest_extent_z_m(manifest),
        "height_range_m", manifest->lowest_m, manifest->highest_m,
        "has_holes", manifest->has_holes,
        "sea_level_m", manifest->masks.has_sea ? json_real(manifest->masks.sea_level_m) : json_null(),
        "weight_texels", describe_size(manifest->texels),
        "page_texels", describe_size(manifest->page_texels),
        "texture_size", manifest->material_side,
        "masks", describe_masks(manifest),
        "layers", layers);
    // clang-format on
}
