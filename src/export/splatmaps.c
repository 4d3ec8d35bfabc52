#include "export/splatmaps.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum { BAND_ROWS = 32 };

typedef struct splat_encoder {
    job *job;
    weight_planes weights;
    texture plain; // RGBA8
    texture *encoded;
    int level;
} splat_encoder;

static bool interleave_row(void *context, int y, int) {
    const splat_encoder *encoder = context;
    const weight_planes *from = &encoder->weights;
    size_t width = (size_t)encoder->plain.width;
    for (int layer = 0; layer < from->layer_count; layer++) {
        const uint8_t *row = from->bytes + layer * from->plane + y * from->stride;
        uint8_t *to = texture_at(&encoder->plain, 0, layer / LAYERS_A_MAP) + y * width * LAYERS_A_MAP;
        for (size_t x = 0; x < width; x++) {
            to[x * LAYERS_A_MAP + layer % LAYERS_A_MAP] = row[x];
        }
    }
    return true;
}

static void round_band(const splat_encoder *encoder, size_t first, weight_planes to) {
    const uint8_t *maps = texture_at(&encoder->plain, encoder->level, 0) + first * LAYERS_A_MAP;
    size_t map_size = texture_layer_size(&encoder->plain, encoder->level);
    for (size_t at = 0; at < to.plane; at++) {
        float weights[MAX_LAYERS];
        for (int layer = 0; layer < to.layer_count; layer++) {
            const uint8_t *map = maps + layer / LAYERS_A_MAP * map_size;
            weights[layer] = map[at * LAYERS_A_MAP + layer % LAYERS_A_MAP];
        }
        weights_round(weights, to, at);
    }
}

static bool encode_band(void *context, int index, int) {
    const splat_encoder *encoder = context;
    int width = texture_level_side(encoder->plain.width, encoder->level);
    int top = index * BAND_ROWS;
    int rows = MIN(BAND_ROWS, texture_level_side(encoder->plain.height, encoder->level) - top);
    // With an empty fifth layer, the encoder keeps a layer a channel instead of running totals.
    weight_blocks_params params = {
        {width, rows, width, 0}, width * rows, MAX(encoder->weights.layer_count, LAYERS_A_MAP + 1)};
    size_t map_size = blocks_size(KNOLL_FORMAT_BC7, width, rows);
    SCOPED uint8_t *planes = memory_alloc(encoder->job, params.layer_count, params.plane);
    SCOPED uint8_t *blocks = memory_alloc(encoder->job, WEIGHT_MAPS(params.layer_count), map_size);
    if (!planes || !blocks) {
        return false;
    }
    if (encoder->level > 0) {
        round_band(encoder, (size_t)top * width,
                   (weight_planes){planes, encoder->weights.layer_count, width, params.plane});
    }
    for (int layer = 0; encoder->level == 0 && layer < encoder->weights.layer_count; layer++) {
        memcpy(planes + layer * params.plane,
               encoder->weights.bytes + layer * encoder->weights.plane + top * encoder->weights.stride,
               params.plane);
    }
    weights_encode(NULL, &params, (compute_buffer){.host = planes}, (compute_buffer){.host = blocks});
    for (int map = 0; map < encoder->encoded->layer_count; map++) {
        memcpy(texture_at(encoder->encoded, encoder->level, map) + blocks_size(KNOLL_FORMAT_BC7, width, top),
               blocks + map * map_size, map_size);
    }
    return true;
}

bool splatmaps_encode(job *job, weight_planes weights, grid_size size, texture *splatmaps) {
    *splatmaps = (texture){KNOLL_FORMAT_BC7,
                           KNOLL_CONTENT_DATA,
                           size.width,
                           size.height,
                           WEIGHT_MAPS(weights.layer_count),
                           texture_full_levels(size.width, size.height),
                           true};
    splat_encoder encoder = {job, weights, *splatmaps, splatmaps};
    encoder.plain.format = KNOLL_FORMAT_RGBA8;
    bool encoded = texture_allocate(job, splatmaps) && texture_allocate(job, &encoder.plain) &&
                   parallel_for(job, size.height, interleave_row, &encoder) &&
                   texture_fill_mips(job, &encoder.plain, 0);
    for (; encoded && encoder.level < splatmaps->level_count; encoder.level++) {
        int bands = DIVIDE_UP(texture_level_side(size.height, encoder.level), BAND_ROWS);
        encoded = parallel_for(job, bands, encode_band, &encoder);
    }
    texture_free(&encoder.plain);
    return encoded;
}
