#include "plants/looks.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <strings.h>

// The mean difference, in linear light, that vertex colours may have from the picture that they replace.
#define ABSORBED_ERROR 0.012f

bool plant_name_matches(const char *pattern, const char *name) {
    return strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static float3 picture_at(const plant_picture *picture, float2 uv) {
    return colour_of_bytes(plant_layer_texel(picture->texture.data, PLANT_TEXTURE_SIDE, uv));
}

static bool is_absorbable(const mesh *mesh, int material, const plant_picture *picture) {
    float error = 0.0f;
    int count = 0;
    for (int first = 0; first < mesh->index_count; first += 3) {
        float2 middle = {};
        float3 mixed = {};
        if (mesh->vertices[mesh->indices[first]].material != material) {
            continue;
        }
        for (int corner = 0; corner < 3; corner++) {
            float2 uv = mesh->vertices[mesh->indices[first + corner]].uv;
            middle += uv / 3.0f;
            mixed += picture_at(picture, uv) / 3.0f;
        }
        error += length3(picture_at(picture, middle) - mixed);
        count++;
    }
    return error <= ABSORBED_ERROR * (float)count;
}

// A palette is read along lines and at points, so its triangles cover almost none of it.
static bool reads_as_palette(const mesh *mesh, int material) {
    float largest = 0.0f;
    for (int first = 0; first < mesh->index_count; first += 3) {
        const mesh_vertex *corner = &mesh->vertices[mesh->indices[first]];
        float2 a = mesh->vertices[mesh->indices[first + 1]].uv - corner->uv;
        float2 b = mesh->vertices[mesh->indices[first + 2]].uv - corner->uv;
        float longest = sqrtf(fmaxf(a[X] * a[X] + a[Y] * a[Y], b[X] * b[X] + b[Y] * b[Y]));
        if (corner->material == material && longest > 0.0f) {
            largest = fmaxf(largest, fabsf(a[X] * b[Y] - a[Y] * b[X]) / longest);
        }
    }
    return largest < 1.0f / 16;
}

bool look_absorb_picture(model *model, int material, const plant_picture *picture) {
    mesh *mesh = &model->mesh;
    if (picture->is_cut || !reads_as_palette(mesh, material) || !is_absorbable(mesh, material, picture)) {
        return false;
    }
    for (mesh_vertex *vertex = mesh->vertices; vertex < mesh->vertices + mesh->vertex_count; vertex++) {
        if (vertex->material == material) {
            vertex->colour *= picture_at(picture, vertex->uv);
        }
    }
    return true;
}

static wind_kind wind_of(const model *model, const char *name) {
    if (model->kind == PLANT_ROCK || model->kind == PLANT_PROP || plant_name_matches("*bark*", name) ||
        plant_name_matches("*trunk*", name)) {
        return WIND_RIGID;
    }
    return plant_name_matches("Leaves_*", name) ? WIND_LEAVES
           : plant_name_matches("Grass*", name) ? WIND_GRASS
                                                : WIND_FOLIAGE;
}

// Of a material's vertices, and whether they are all of one hue.
static float3 mean_vertex_colour(const mesh *mesh, int material, bool *is_grey) {
    float3 sum = {};
    int count = 0;
    *is_grey = true;
    for (const mesh_vertex *vertex = mesh->vertices; vertex < mesh->vertices + mesh->vertex_count; vertex++) {
        if (vertex->material == material) {
            *is_grey &= length3(vertex->colour - rotate3(vertex->colour)) < 0.02f;
            sum += vertex->colour;
            count++;
        }
    }
    return sum / (float)MAX(count, 1);
}

static void store_colour(float *to, float3 colour) {
    store3(to, saturate3(colour));
}

static void override_colour(float *to, const float *srgb) {
    if (srgb[0] != NOT_GIVEN) {
        store_colour(to, colour_of_srgb(load3(srgb)));
    }
}

static void override_number(float *to, float given) {
    *to = given == NOT_GIVEN ? *to : given;
}

static void override(plant_material *material, const recipe_plant_material *given) {
    material->wind = given->wind == NOT_GIVEN ? material->wind : given->wind;
    if (given->tint[0] != NOT_GIVEN) {
        float3 tint = colour_of_srgb(load3(given->tint));
        store_colour(material->colour, load3(material->colour) * tint);
        store_colour(material->top, load3(material->top) * tint);
        store_colour(material->bottom, load3(material->bottom) * tint);
    }
    override_colour(material->top, given->top);
    override_colour(material->bottom, given->bottom);
    override_colour(material->subsurface, given->subsurface);
    if (given->top[0] != NOT_GIVEN || given->bottom[0] != NOT_GIVEN) {
        material->gradient = 1.0f;
    }
    override_number(&material->gradient, given->gradient);
    override_number(&material->subsurface_strength, given->subsurface_strength);
    override_number(&material->wind_strength, given->wind_strength);
}

plant_look look_of(const model *model, int material, const plant_picture *picture,
                   const recipe_plants *recipe) {
    const model_material *source = &model->materials[material];
    plant_look look = {{.alpha_cutoff = picture->is_cut ? source->alpha_cutoff : 0.0f,
                        .roughness = source->roughness,
                        .wind = wind_of(model, source->name),
                        .wind_strength = 1.0f},
                       picture};
    plant_material *made = &look.material;
    memcpy(made->name, source->name, sizeof made->name);
    store_colour(made->colour, source->colour);

    bool is_grey = true;
    float3 of_vertices = mean_vertex_colour(&model->mesh, material, &is_grey);
    float3 mean = picture->mean * source->colour * (is_grey ? WHITE : of_vertices);
    if (made->wind == WIND_LEAVES && picture->is_flat && is_grey) {
        const float3 leaf_green = {0.09f, 0.2f, 0.025f};
        made->gradient = 1.0f;
        mean = length3(mean - rotate3(mean)) < 0.05f ? leaf_green : mean;
    }
    // Sunlit leaves are yellower, and shaded ones bluer.
    store_colour(made->top, mean * (float3){1.5f, 1.25f, 1.0f} + 0.012f);
    store_colour(made->bottom, mean * (float3){0.35f, 0.5f, 0.6f} + 0.006f);
    store_colour(made->subsurface, mean * (float3){2.0f, 1.9f, 0.8f});
    made->subsurface_strength = made->wind == WIND_RIGID ? 0.0f : made->gradient > 0.0f ? 0.5f : 0.35f;

    for (int i = 0; i < recipe->material_count; i++) {
        if (plant_name_matches(recipe->materials[i].name, source->name)) {
            override(made, &recipe->materials[i]);
        }
    }
    return look;
}

float3 look_albedo(const plant_look *look, const uint8_t texel[3], float3 vertex_colour, float height) {
    const plant_material *material = &look->material;
    return mix3(colour_of_bytes(texel) * load3(material->colour) * vertex_colour,
                mix3(load3(material->bottom), load3(material->top), height), material->gradient);
}
