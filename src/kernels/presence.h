// Which layers a texel holds any of. BC7 gives a texel a little of its neighbours' layers; these bits take
// that away again where weights leave as plain pictures.
#pragma once

#include "kernels/weight_blocks.h"

// Layer i has bit i % 8 of map i / 8. A map is a byte a texel in blocks of 4 by 4, and so has BC7's layout.
enum { LAYERS_A_PRESENCE_MAP = 8 };

#define PRESENCE_MAPS(layer_count) (((layer_count) + LAYERS_A_PRESENCE_MAP - 1) / LAYERS_A_PRESENCE_MAP)

// The buffers are those of weight_blocks. Launch it through kernels/run/block_codec.h.
typedef weight_blocks_params presence_blocks_params;
KERNEL_DECLARE(presence_blocks);
