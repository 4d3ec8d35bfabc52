#include "info/facts.h"

#include "formats/heightmap.h"
#include "formats/texture.h"
#include "formats/world_folder.h"
#include "materials/materials.h"

json_t *json_from_name(const char *text) {
    json_t *string = json_string(text);
    if (string) {
        return string;
    }
    path ascii = path_format("%s", text);
    for (char *letter = ascii.text; *letter; letter++) {
        *letter = (unsigned char)*letter < 0x80 ? *letter : '?';
    }
    return json_string(ascii.text);
}

static json_t *grid_facts(const char *kind, int width, int height, double cell_x_m, double cell_z_m,
                          float lowest_m, float highest_m) {
    return json_pack("{ss si si s[ff] s[ff] sf sf}", "kind", kind, "width", width, "height", height, //
                     "cell_size_m", cell_x_m, cell_z_m,                                              //
                     "extent_m", (width - 1) * cell_x_m, (height - 1) * cell_z_m,                    //
                     "lowest_m", lowest_m, "highest_m", highest_m);
}

// Under the names of the options that would say the same.
static json_t *assumed_facts(const knoll_heightmap_desc *assumed) {
    json_t *facts = json_object();
    if (assumed->cell_size_m[0] != 0.0) {
        json_object_set_new(facts, "cell-size", json_real(assumed->cell_size_m[0]));
    }
    if (assumed->height_range_m[1] != 0.0) {
        json_object_set_new(facts, "height-range",
                            json_pack("[ff]", assumed->height_range_m[0], assumed->height_range_m[1]));
    }
    if (assumed->height_unit) {
        json_object_set_new(facts, "height-unit", json_string(height_unit_names[assumed->height_unit]));
    }
    if (assumed->encoding) {
        json_object_set_new(facts, "encoding", json_string(encoding_names[assumed->encoding]));
    }
    if (assumed->has_nodata) {
        json_object_set_new(facts, "nodata", json_real(assumed->nodata));
    }
    if (assumed->size[0]) {
        json_object_update_new(facts,
                               json_pack("{s[ii] ss ss}", "size", assumed->size[0], assumed->size[1], //
                                         "sample-type", sample_type_names[assumed->sample_type],      //
                                         "byte-order", byte_order_names[assumed->byte_order]));
    }
    return facts;
}

json_t *heightmap_facts(job *job, const char *name, const knoll_heightmap_desc *desc) {
    ON_EXIT(heightmap_free) heightmap map = {0};
    if (!heightmap_read(job, name, desc, &map)) {
        return NULL;
    }
    const heightfield *field = &map.field;
    json_t *facts = grid_facts("heightmap", field->metres.width, field->metres.height, field->cell_x_m,
                               field->cell_z_m, map.lowest_m, map.highest_m);
    json_t *crs = map.coordinate_system[0] ? json_from_name(map.coordinate_system) : json_null();
    json_object_update_new(facts, json_pack("{sf sI ss so so}", "step_m", map.step_m,       //
                                            "nodata_count", (json_int_t)map.nodata_count,   //
                                            "format", map.format, "coordinate_system", crs, //
                                            "assumed", assumed_facts(&map.assumed)));
    return facts;
}

static json_t *layer_facts(const char *name, material_role role, float size_m, float relief_m) {
    return json_pack("{ss ss sf sf}", "name", name, "role", role_names[role], "size_m", size_m, "relief_m",
                     relief_m);
}

json_t *materials_facts(job *job, const char *reference) {
    ON_EXIT(material_list_free) material_list found = {0};
    if (!materials_find(job, reference, &found)) {
        return NULL;
    }
    json_t *sets = json_array();
    for (const material_source *source = found.at; source < found.at + found.count; source++) {
        json_t *maps = json_object();
        for (int map = 0; map < MAP_COUNT; map++) {
            if (source->maps[map].name[0]) {
                json_object_set_new(maps, material_map_names[map], json_from_name(source->maps[map].name));
            }
        }
        json_t *set = layer_facts(source->name, source->role, source->size_m, source->relief_m);
        json_object_update_new(set, json_pack("{so so}", "why", json_from_name(source->why), "maps", maps));
        json_array_append_new(sets, set);
    }
    return json_pack("{ss so}", "kind", "materials", "materials", sets);
}

json_t *texture_facts(job *job, const char *name) {
    texture_info info;
    if (!texture_read_info(job, name, &info)) {
        return NULL;
    }
    return json_pack("{ss si si ss so sb si si}", "kind", "texture", "width", info.width, "height",
                     info.height,                                                 //
                     "container", texture_container_names[info.container],        //
                     "format", json_from_name(info.format), "srgb", info.is_srgb, //
                     "layers", info.layer_count, "levels", info.level_count);
}

json_t *world_facts(job *job, const char *folder) {
    baked_world world;
    if (!world_open(job, folder, &world)) {
        return NULL;
    }
    const manifest *bake = &world.manifest;
    json_t *layers = json_array();
    for (int i = 0; i < bake->rules.layer_count; i++) {
        const manifest_layer *layer = &bake->layers[i];
        json_array_append_new(layers, layer_facts(layer->name, layer->role, layer->size_m, layer->relief_m));
    }
    json_t *facts = grid_facts("world", bake->samples.width, bake->samples.height, bake->cell_x_m,
                               bake->cell_z_m, bake->lowest_m, bake->highest_m);
    json_object_update_new(
        facts, json_pack("{sb s[ii] s[ii] si ss so}", "has_holes", bake->has_holes,        //
                         "weight_texels", bake->texels.width, bake->texels.height,         //
                         "page_texels", bake->page_texels.width, bake->page_texels.height, //
                         "material_size", bake->material_side, "bake", world.name.text, "layers", layers));
    return facts;
}
