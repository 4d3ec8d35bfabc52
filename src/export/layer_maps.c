#include "export/layer_maps.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/srgb.h"

#include <math.h>

typedef uint8_t rgba[4];

static uint8_t byte_of(float value) {
    return (uint8_t)(CLAMP(value, 0.0f, 1.0f) * 255 + 0.5f);
}

// What a value of one of the colour's four channels becomes.
static uint8_t colour_for(const manifest_layer *layer, layer_channel channel, int value) {
    float stored = (float)value / 255;
    return byte_of(channel == CHANNEL_HEIGHT
                       ? stored - layer->mean_height + 0.5f
                       : LANE(linear_to_srgb(srgb_to_linear(stored) * layer->tint[channel]), 0));
}

// The largest mip's colour, and then its surface.
static rgba *read_layer(job *job, const baked_world *world, int layer) {
    const manifest *manifest = &world->manifest;
    int side = manifest->material_side;
    int last_step = material_step_count(manifest) - 1;
    SCOPED uint8_t *blocks = ALLOC(job, uint8_t, material_step_of(manifest, last_step).layer_size);
    if (!blocks || !world_read_material(job, world, last_step, layer, blocks)) {
        return NULL;
    }
    rgba *texels = ALLOC(job, rgba, MATERIAL_MAPS * side * side);
    for (int map = 0; texels && map < MATERIAL_MAPS; map++) {
        blocks_decode(KNOLL_FORMAT_BC7, blocks + map * material_map_size(manifest, 0), side, side,
                      texels[map * side * side]);
    }
    return texels;
}

static void copy_through(const uint8_t table[256], const uint8_t *from, int count, int step, uint8_t *to) {
    for (int at = 0; at < count; at++) {
        to[at * step] = table[from[at * sizeof(rgba)]];
    }
}

static void find_normal_z(const rgba *surface, int count, int step, uint8_t *restrict to) {
    for (int at = 0; at < count; at++) {
        float x = (float)surface[at][0] / 127.5f - 1;
        float y = (float)surface[at][1] / 127.5f - 1;
        to[at * step] = byte_of(0.5f + 0.5f * sqrtf(MAX(1 - x * x - y * y, 0.0f)));
    }
}

static bool pack(job *job, const manifest *manifest, int layer, const rgba *texels,
                 const layer_packing *packing, image *picture) {
    // Those that are one of the surface's, or its opposite.
    static const struct {
        int channel;
        bool is_inverted;
    } of_surface[LAYER_CHANNELS] = {
        [CHANNEL_NORMAL_X] = {0},  [CHANNEL_NORMAL_UP] = {1},        [CHANNEL_NORMAL_DOWN] = {1, true},
        [CHANNEL_ROUGHNESS] = {2}, [CHANNEL_SMOOTHNESS] = {2, true}, [CHANNEL_OCCLUSION] = {3},
    };
    int count = manifest->material_side * manifest->material_side;
    int step = packing->channel_count;
    *picture = (image){manifest->material_side, manifest->material_side, step, IMAGE_U8};
    if (!image_allocate(job, picture)) {
        return false;
    }
    for (int i = 0; i < step; i++) {
        layer_channel channel = packing->channels[i];
        uint8_t *to = (uint8_t *)picture->pixels + i;
        bool is_colour = channel <= CHANNEL_HEIGHT;
        uint8_t table[256];
        for (int value = 0; value < 256; value++) {
            table[value] = is_colour ? colour_for(&manifest->layers[layer], channel, value)
                                     : (uint8_t)(of_surface[channel].is_inverted ? 255 - value : value);
        }
        if (channel == CHANNEL_NORMAL_Z) {
            find_normal_z(texels + count, count, step, to);
        } else if (channel != CHANNEL_ZERO) {
            copy_through(table, is_colour ? *texels + channel : texels[count] + of_surface[channel].channel,
                         count, step, to);
        }
    }
    return true;
}

bool layer_map_make(job *job, const baked_world *world, int layer, const layer_packing *packing,
                    image *picture) {
    SCOPED rgba *texels = read_layer(job, world, layer);
    return texels && pack(job, &world->manifest, layer, texels, packing, picture);
}

typedef struct layer_writer {
    const export_work *work;
    const layer_packing *packings;
    int packing_count;
} layer_writer;

static bool write_layer(void *context, int layer, int) {
    const layer_writer *writer = context;
    const export_work *work = writer->work;
    const baked_world *world = &work->source->world;
    SCOPED rgba *texels = read_layer(work->job, world, layer);
    bool written = texels != NULL;
    for (const layer_packing *packing = writer->packings;
         written && packing < writer->packings + writer->packing_count; packing++) {
        ON_EXIT(image_free) image picture = {0};
        path name = path_format("layers/%s_%s.png", world->manifest.layers[layer].name, packing->name);
        json_object_set_new(layer_description(work, layer), packing->name, json_string(name.text));
        written = pack(work->job, &world->manifest, layer, texels, packing, &picture) &&
                  export_png(work, "", name.text, &picture);
    }
    return written;
}

bool layer_maps_write(const export_work *work, const layer_packing *packings, int packing_count) {
    int layer_count = source_layer_count(work->source);
    return job_stage(work->job, "layers", layer_count) &&
           parallel_for(work->job, layer_count, write_layer, &(layer_writer){work, packings, packing_count});
}
