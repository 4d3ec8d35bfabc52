#include "export/layer_maps.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/srgb.h"

#include <math.h>

typedef uint8_t rgba[4];

static uint8_t byte_of(float value) {
    return (uint8_t)(CLAMP(value, 0.0f, 1.0f) * 255 + 0.5f);
}

// What each value of the colour's four channels becomes.
static void list_colours(const manifest_layer *layer, rgba table[256]) {
    for (int value = 0; value < 256; value++) {
        float stored = (float)value / 255;
        for (int channel = CHANNEL_RED; channel <= CHANNEL_BLUE; channel++) {
            table[value][channel] =
                byte_of(LANE(linear_to_srgb(srgb_to_linear(stored) * layer->tint[channel]), 0));
        }
        table[value][CHANNEL_HEIGHT] = byte_of(stored - layer->mean_height + 0.5f);
    }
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

static bool pack(job *job, const manifest *manifest, int layer, const rgba *texels,
                 const layer_packing *packing, image *picture) {
    int side = manifest->material_side;
    *picture = (image){side, side, packing->channel_count, IMAGE_U8};
    if (!image_allocate(job, picture)) {
        return false;
    }
    rgba table[256];
    list_colours(&manifest->layers[layer], table);
    uint8_t *to = picture->pixels;
    for (int at = 0; at < side * side; at++) {
        const uint8_t *colour = texels[at];
        const uint8_t *surface = texels[side * side + at];
        float x = (float)surface[0] / 127.5f - 1;
        float y = (float)surface[1] / 127.5f - 1;
        uint8_t channels[LAYER_CHANNELS] = {
            [CHANNEL_NORMAL_X] = surface[0],
            [CHANNEL_NORMAL_UP] = surface[1],
            [CHANNEL_NORMAL_DOWN] = 255 - surface[1],
            [CHANNEL_NORMAL_Z] = byte_of(0.5f + 0.5f * sqrtf(fmaxf(1 - x * x - y * y, 0))),
            [CHANNEL_ROUGHNESS] = surface[2],
            [CHANNEL_SMOOTHNESS] = 255 - surface[2],
            [CHANNEL_OCCLUSION] = surface[3],
        };
        for (int channel = CHANNEL_RED; channel <= CHANNEL_HEIGHT; channel++) {
            channels[channel] = table[colour[channel]][channel];
        }
        for (int channel = 0; channel < packing->channel_count; channel++) {
            *to++ = channels[packing->channels[channel]];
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
