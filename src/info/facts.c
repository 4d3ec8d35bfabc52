#include "info/facts.h"

#include "formats/heightmap.h"
#include "formats/texture.h"
#include "formats/world_json.h"
#include "materials/materials.h"
#include "plants/world_plants.h"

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
        json_object_update_new(facts, json_pack("{s[ii] ss ss}", "size", assumed->size[0], assumed->size[1],
                                                "sample-type", sample_type_names[assumed->sample_type],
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
    int width = field->metres.width, height = field->metres.height;
    // clang-format off
    return json_pack("{ss si si s[ff] s[ff] s[ff] sf sI ss so so}",
        "kind", "heightmap",
        "width", width,
        "height", height,
        "cell_size_m", field->cell_x_m, field->cell_z_m,
        "extent_m", (width - 1) * field->cell_x_m, (height - 1) * field->cell_z_m,
        "height_range_m", map.lowest_m, map.highest_m,
        "step_m", map.step_m,
        "nodata_count", (json_int_t)map.nodata_count,
        "format", map.format,
        "coordinate_system", map.coordinate_system[0] ? json_from_name(map.coordinate_system) : json_null(),
        "assumed", assumed_facts(&map.assumed));
    // clang-format on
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
        json_array_append_new(sets,
                              json_pack("{ss ss sf sf so so}", "name", source->name, "role",
                                        role_names[source->role], "size_m", source->size_m, "relief_m",
                                        source->relief_m, "why", json_from_name(source->why), "maps", maps));
    }
    return json_pack("{ss so}", "kind", "materials", "materials", sets);
}

json_t *texture_facts(job *job, const char *name) {
    texture_info info;
    if (!texture_read_info(job, name, &info)) {
        return NULL;
    }
    return json_pack("{ss si si ss so sb si si}", "kind", "texture", "width", info.width, "height",
                     info.height, "container", texture_container_names[info.container], "format",
                     json_from_name(info.format), "srgb", info.is_srgb, "layers", info.layer_count, "levels",
                     info.level_count);
}

static json_t *plant_facts(const plant_library *library) {
    const plant_header *header = library->header;
    json_t *models = json_array();
    for (const plant_model *model = library->models; model < library->models + header->model_count; model++) {
        json_array_append_new(models, json_pack("{so ss sf si}", "name", json_from_name(model->name), "kind",
                                                plant_kind_names[model->kind], "height_m",
                                                model->low_m[1] + model->size_m[1], "triangles",
                                                model->details[0].index_count / 3));
    }
    json_t *all_species = json_array();
    for (int index = 0; index < header->rules.layer_count; index++) {
        const plant_species *species = &header->species[index];
        json_t *names = json_array();
        for (int i = 0; i < species->model_count; i++) {
            json_array_append_new(names, json_from_name(library->models[species->models[i]].name));
        }
        json_array_append_new(all_species, json_pack("{so ss sf so}", "name", json_from_name(species->name),
                                                     "kind", plant_kind_names[species->kind], "spacing_m",
                                                     species->spacing_m, "models", names));
    }
    return json_pack("{so so}", "models", models, "species", all_species);
}

json_t *world_facts(job *job, const char *folder) {
    baked_world world;
    ON_EXIT(world_plants_free) world_plants plants = {0};
    if (!world_open(job, folder, &world) || !world_read_plants(job, &world, &plants)) {
        return NULL;
    }
    json_t *facts = world_describe(&world);
    json_object_set_new(facts, "plants", plant_facts(&plants.library));
    return facts;
}
