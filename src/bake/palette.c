#include "bake/palette.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/srgb.h"

#include <math.h>
#include <string.h>

// A mip of a few texels shows nothing but its own grid, so the mean stands in for it.
static int choose_mip_side(const manifest *manifest, double repeat_texels) {
    enum { LEAST_USEFUL_SIDE = 4 };
    int side = manifest->material_side;
    while (side > 1 && side / 2.0 >= repeat_texels * LEAST_TEXELS_A_TEXEL) {
        side /= 2;
    }
    return side < LEAST_USEFUL_SIDE ? 1 : side;
}

typedef uint8_t rgba[4];

typedef struct loader {
    job *job;
    palette *palette;
    texture arrays[MATERIAL_MAPS];
    uint8_t root_of_srgb[256];
} loader;

static bool decode_layer(void *context, int index, int) {
    const loader *loader = context;
    compose_layer *layer = &loader->palette->layers[index];
    int side = layer->side;
    SCOPED rgba *colours = ALLOC(loader->job, rgba, MATERIAL_MAPS * side * side);
    if (!colours) {
        return false;
    }
    rgba *surfaces = colours + side * side;
    int level = __builtin_ctz((unsigned)(loader->arrays[0].width / side));
    blocks_decode(KNOLL_FORMAT_BC7, texture_at(&loader->arrays[ARRAY_COLOUR], level, index), side, side,
                  *colours);
    blocks_decode(KNOLL_FORMAT_BC7, texture_at(&loader->arrays[ARRAY_SURFACE], level, index), side, side,
                  *surfaces);
    layer->mean_occlusion = (float)surfaces[0][3] / 255;

    const uint8_t *root = loader->root_of_srgb;
    uint32_t *to = loader->palette->texels + layer->first;
    for (int at = 0; at < side * side; at++) {
        const uint8_t *colour = colours[at];
        memcpy(to++, (rgba){root[colour[0]], root[colour[1]], root[colour[2]], colour[3]}, sizeof(rgba));
        memcpy(to++, surfaces[at], sizeof(rgba));
    }
    return true;
}

// Where a texel covers many stones, the blend is of their averages, and so is as soft as the weights.
static float choose_sharpness(const manifest *manifest, double texel_m) {
    double near = 1 / CLAMP(manifest->blend.height_blend, 0.1, 1.0);
    return (float)(near + (1 - near) * fmin(4 * texel_m, 1));
}

bool palette_load(job *job, const baked_world *world, double texel_m, float least_repeat_texels,
                  palette *palette) {
    const manifest *manifest = &world->manifest;
    loader loader = {job, palette};
    int count = 0;
    int largest_side = 1;
    for (int i = 0; i < manifest->rules.layer_count; i++) {
        const manifest_layer *from = &manifest->layers[i];
        double size_m = fmax(from->size_m, least_repeat_texels * texel_m);
        compose_layer *layer = &palette->layers[i];
        *layer = (compose_layer){.first = count,
                                 .side = choose_mip_side(manifest, size_m / texel_m),
                                 .repeats_per_m = (float)(1 / size_m),
                                 .mean_height = from->mean_height,
                                 .mean_roughness = from->mean_roughness,
                                 .is_regular = from->role == ROLE_PAVING};
        memcpy(layer->tint, from->tint, sizeof layer->tint);
        memcpy(layer->mean_albedo, from->mean_albedo, sizeof layer->mean_albedo);
        count += layer->side * layer->side * MATERIAL_MAPS;
        largest_side = MAX(largest_side, layer->side);
    }
    for (int value = 0; value < 256; value++) {
        loader.root_of_srgb[value] =
            (uint8_t)(sqrtf(LANE(srgb_to_linear((float)value / 255), 0)) * 255 + 0.5f);
    }
    palette->params = (compose_params){.layer_count = manifest->rules.layer_count,
                                       .shows_grain = largest_side > 1,
                                       .triplanar_sharpness = manifest->blend.triplanar_sharpness,
                                       .blend_sharpness = choose_sharpness(manifest, texel_m)};
    palette->texels = ALLOC(job, uint32_t, count);
    palette->texel_bytes = count * sizeof(uint32_t);
    bool loaded = palette->texels && world_read_arrays(job, world, largest_side, loader.arrays) &&
                  parallel_for(job, manifest->rules.layer_count, decode_layer, &loader);
    texture_free(&loader.arrays[ARRAY_COLOUR]);
    texture_free(&loader.arrays[ARRAY_SURFACE]);
    return loaded;
}

void palette_free(palette *palette) {
    memory_free(palette->texels);
}
