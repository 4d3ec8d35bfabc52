// The stored form of layer weights: linear BC7 maps, four layers a map.
//
// Layer i has channel i % 4 of map i / 4. When one map holds every layer, its channels are running
// totals, which leaves BC7 one less thing to store. Both forms are linear, so hardware filtering
// blends them correctly. A shader samples each map and does what weights_decode does:
//
//     if (layer_count <= 4) { maps[0] = max(maps[0] - vec4f(0, maps[0].xyz), vec4f(0)); }
//     weight[i] = maps[i / 4][i % 4] / max(sum of all channels of all maps, 1e-6);
//
// A layer that is zero throughout a 4x4 block decodes to exactly zero there.
#pragma once

#include "kernels/blocks.h"

enum { LAYERS_A_MAP = 4 };

#define WEIGHT_MAPS(layer_count) (((layer_count) + LAYERS_A_MAP - 1) / LAYERS_A_MAP)

// Buffers: 0 a byte plane a layer, totalling 255 at each texel; 1 the blocks of each map in turn.
// Launch it through kernels/run/block_codec.h.
typedef struct weight_blocks_params {
    block_source source;
    int32_t plane; // bytes from one layer to the next
    int32_t layer_count;
} weight_blocks_params;
KERNEL_DECLARE(weight_blocks);
