// Into and out of BC blocks, at any size and with no padding. Blocks lie in reading order.
// Nothing here allocates or fails, and all of it also builds as WASM.
#pragma once

#include "kernels/run/compute.h"
#include "kernels/weight_blocks.h"
#include "knoll/compress.h"

// The size of `width` by `height` texels in any format.
size_t blocks_size(knoll_texture_format format, int width, int height);

typedef struct block_encoding {
    knoll_texture_format format; // BC7 keeps an opaque block exactly opaque
    knoll_quality quality;
    int first_channel; // BC4 takes this one, and BC5 also the next
} block_encoding;

// Launches BC7, BC5 or BC4 on RGBA texels. A NULL queue runs here and now.
void blocks_encode(compute_queue *queue, block_encoding encoding, block_source source, compute_buffer rgba,
                   compute_buffer blocks);

// Launches the weight encoder. Each of the WEIGHT_MAPS maps takes the blocks_size of BC7.
void weights_encode(compute_queue *queue, const weight_blocks_params *params, compute_buffer planes,
                    compute_buffer blocks);

// Writes width * height RGBA texels as a GPU would sample them: channels that BC4 and BC5 lack
// are 0, and alpha 255. Safe on any bytes.
void blocks_decode(knoll_texture_format format, const uint8_t *blocks, int width, int height, uint8_t *rgba);

// Turns one texel's channels (decoded, perhaps filtered, four for each map) into weights that total
// one, in place.
void weights_decode(float *channels, int layer_count);
