// glTF can only multiply a texture by vertex colours. So a material's gradient fades its texture towards
// white, and the vertices get the colours that bring the mean back to what the viewer shows.
#include "export/plant_model.h"

#include "base/memory.h"
#include "kernels/srgb.h"

static float linear_of(uint8_t srgb) {
    return LANE(srgb_to_linear((float)srgb / 255), 0);
}

static float float_of_half(uint16_t bits) {
    return (float)*(const _Float16 *)&bits;
}

// Also finds the mean of what is seen of it before it is faded.
static int add_faded_texture(const texture *textures, const plant_material *material, gltf *file,
                             float mean[3]) {
    ON_EXIT(image_free) image picture = {textures->width, textures->height, 4, IMAGE_U8};
    if (!image_allocate(file->job, &picture)) {
        return -1;
    }
    blocks_decode(textures->format, texture_at(textures, 0, material->texture), picture.width, picture.height,
                  picture.pixels);
    float linear[256];
    uint8_t faded[256];
    for (int value = 0; value < 256; value++) {
        linear[value] = linear_of((uint8_t)value);
        faded[value] =
            (uint8_t)(LANE(linear_to_srgb(mix(linear[value], 1, material->gradient)), 0) * 255 + 0.5f);
    }
    uint8_t (*texels)[4] = picture.pixels;
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0;
        double seen = 1;
        for (int at = 0; at < picture.width * picture.height; at++) {
            sum += linear[texels[at][channel]] * (float)texels[at][3];
            seen += texels[at][3];
            texels[at][channel] = faded[texels[at][channel]];
        }
        mean[channel] = (float)(sum / seen);
    }
    return gltf_embed_texture(file, &picture);
}

static mesh_vertex convert_vertex(const plant_model *model, const plant_material *material, float3 mean,
                                  const plant_vertex *from) {
    float position_m[3];
    plant_vertex_position(model, from, position_m);
    float3 own = {linear_of(from->colour[0]), linear_of(from->colour[1]), linear_of(from->colour[2])};
    float3 graded = mix3(load3(material->bottom), load3(material->top), (float)from->height / 255);
    float3 shown = mix3(mean * load3(material->colour) * own, graded, material->gradient);
    return (mesh_vertex){load3(position_m),
                         unit3((float3){from->normal[0], from->normal[1], from->normal[2]}),
                         saturate3(shown / mix3(mean, WHITE, material->gradient)),
                         {float_of_half(from->uv[0]), float_of_half(from->uv[1])}};
}

static json_t *add_primitive(const placements *found, const plant_model *model, const plant_detail *detail,
                             int material_index, gltf *file) {
    const plant_library *library = &found->stock.library;
    const plant_material *material = &library->materials[material_index];
    float mean[3] = {0};
    gltf_material look = {material->name, add_faded_texture(&found->textures, material, file, mean),
                          material->roughness, material->alpha_cutoff, true};
    ON_EXIT(mesh_free) mesh mesh = {0};
    SCOPED uint32_t *copies = ALLOC(file->job, uint32_t, library->header->vertex_count); // index + 1
    const uint32_t *indices = library->indices + detail->first_index;
    for (const uint32_t *corners = indices; copies && corners < indices + detail->index_count; corners += 3) {
        if (library->vertices[corners[0]].material != material_index) {
            continue;
        }
        for (int i = 0; i < 3; i++) {
            if (copies[corners[i]] == 0) {
                copies[corners[i]] = 1 + mesh_add_vertex(file->job, &mesh,
                                                         convert_vertex(model, material, load3(mean),
                                                                        &library->vertices[corners[i]]));
            }
        }
        mesh_add_triangle(file->job, &mesh, copies[corners[0]] - 1, copies[corners[1]] - 1,
                          copies[corners[2]] - 1);
    }
    return gltf_primitive(file, &mesh, gltf_add_material(file, &look), true);
}

int plant_model_add(const placements *found, int model, int most_triangles, gltf *file) {
    const plant_library *library = &found->stock.library;
    const plant_model *facts = &library->models[model];
    const plant_detail *detail = facts->details;
    while (detail->index_count / 3 > most_triangles && detail + 1 < facts->details + facts->detail_count) {
        detail++;
    }
    bool is_added[MAX_PLANT_MATERIALS] = {0};
    json_t *primitives = json_array();
    for (int i = 0; i < detail->index_count; i += 3) {
        int material = library->vertices[library->indices[detail->first_index + i]].material;
        if (!is_added[material]) {
            is_added[material] = true;
            json_array_append_new(primitives, add_primitive(found, facts, detail, material, file));
        }
    }
    return gltf_add_mesh(file, facts->name, primitives);
}
