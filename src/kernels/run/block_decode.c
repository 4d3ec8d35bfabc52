// The decoding half of kernels/run/block_codec.h. It needs no kernel.
#include "kernels/bc7_format.h"
#include "kernels/run/block_codec.h"

#include <string.h>

typedef uint8_t decoded_block[BLOCK_TEXELS][4];

typedef VECTOR(int16_t, 4) channel_ints;
typedef VECTOR(uint8_t, 4) channel_bytes;

typedef struct bit_reader {
    uint64_t low, high;
} bit_reader;

static int take_bits(bit_reader *reader, int count) {
    int value = (int)(reader->low & ((1U << count) - 1));
    reader->low = reader->low >> count | reader->high << 1 << (63 - count);
    reader->high >>= count;
    return value;
}

static void decode_bc4(const uint8_t *block, int channel, decoded_block texels) {
    bit_reader reader = {0};
    memcpy(&reader.low, block, BC4_BYTES);
    int palette[8] = {[6] = 0, [7] = 255};
    palette[0] = take_bits(&reader, 8);
    palette[1] = take_bits(&reader, 8);
    int last = palette[0] > palette[1] ? 7 : 5;
    for (int step = 1; step < last; step++) {
        palette[step + 1] = (palette[0] * (last - step) + palette[1] * step + last / 2) / last;
    }
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        texels[i][channel] = (uint8_t)palette[take_bits(&reader, 3)];
    }
}

// `ends` has each subset's two endpoints in turn.
static void take_ends(bit_reader *reader, const bc7_mode *mode, channel_ints *ends) {
    int bits[4] = {mode->colour_bits, mode->colour_bits, mode->colour_bits, mode->alpha_bits};
    for (int c = 0; c < 4; c++) {
        for (int end = 0; end < 2 * mode->subsets; end++) {
            ends[end][c] = (int16_t)take_bits(reader, bits[c]);
        }
    }
    int parity_bits = mode->parity != PARITY_NONE;
    for (int end = 0, parity = 0; end < 2 * mode->subsets; end++) {
        if (mode->parity == PARITY_AN_END || end % 2 == 0) {
            parity = take_bits(reader, parity_bits);
        }
        for (int c = 0; c < 4; c++) {
            ends[end][c] =
                (int16_t)(bits[c] ? BC7_EXPAND(ends[end][c] << parity_bits | parity, bits[c] + parity_bits)
                                  : 255);
        }
    }
}

// Each index becomes its share of the second endpoint, in sixty-fourths.
static void take_weights(bit_reader *reader, int bits, int anchor_texels, int16_t *weights) {
    int step = (64 << 16) / ((1 << bits) - 1);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        weights[i] = (int16_t)((take_bits(reader, bits - (anchor_texels >> i & 1)) * step + (1 << 15)) >> 16);
    }
}

static void decode_bc7(const uint8_t *block, decoded_block texels) {
    if (block[0] == 0) { // a reserved mode
        memset(texels, 0, sizeof(decoded_block));
        return;
    }
    bit_reader reader;
    memcpy(&reader, block, BC7_BYTES);
    int number = __builtin_ctz(block[0]);
    const bc7_mode *mode = &bc7_modes[number];
    take_bits(&reader, number + 1);
    int row = BC7_SHAPE_ROW(mode->subsets, take_bits(&reader, mode->partition_bits));
    int scalar = (take_bits(&reader, mode->rotation_bits) + ALPHA) % 4;
    int swapped = take_bits(&reader, mode->swap_bits);
    uint32_t shape = mode->subsets > 1 ? bc7_shapes[row] : 0;
    int anchors = mode->subsets > 1 ? bc7_anchors[row] : 0;

    channel_ints ends[2 * BC7_MAX_SUBSETS] = {0};
    int16_t weights[2][BLOCK_TEXELS];
    take_ends(&reader, mode, ends);
    take_weights(&reader, mode->index_bits, 1 | 1 << BC7_ANCHOR(anchors, 1) | 1 << BC7_ANCHOR(anchors, 2),
                 weights[0]);
    if (mode->scalar_index_bits) {
        take_weights(&reader, mode->scalar_index_bits, 1, weights[1]);
    }
    const int16_t *colour_weights = weights[mode->scalar_index_bits && swapped];
    const int16_t *scalar_weights = weights[mode->scalar_index_bits && !swapped];
    for (int end = 0; end < 2 * mode->subsets; end++) {
        int16_t rotated = ends[end][scalar];
        ends[end][scalar] = ends[end][ALPHA];
        ends[end][ALPHA] = rotated;
    }
    channel_ints is_scalar = (channel_ints){0, 1, 2, 3} == (int16_t)scalar;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        const channel_ints *pair = ends + 2 * ((shape >> i & 1) + 2 * (shape >> (16 + i) & 1));
        channel_ints weight = (is_scalar & scalar_weights[i]) | (~is_scalar & colour_weights[i]);
        channel_bytes texel =
            __builtin_convertvector((64 * pair[0] + weight * (pair[1] - pair[0]) + 32) >> 6, channel_bytes);
        memcpy(texels[i], &texel, sizeof texel);
    }
}

// Returns the next block.
static const uint8_t *decode_block(knoll_texture_format format, const uint8_t *block, decoded_block texels) {
    if (format == KNOLL_FORMAT_BC7) {
        decode_bc7(block, texels);
        return block + BC7_BYTES;
    }
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        memcpy(texels[i], (uint8_t[]){0, 0, 0, 255}, 4);
    }
    for (int c = 0; c < (format == KNOLL_FORMAT_BC5 ? 2 : 1); c++, block += BC4_BYTES) {
        decode_bc4(block, c, texels);
    }
    return block;
}

void blocks_decode(knoll_texture_format format, const uint8_t *blocks, int width, int height, uint8_t *rgba) {
    for (int y = 0; y < height; y += BLOCK_SIDE) {
        for (int x = 0; x < width; x += BLOCK_SIDE) {
            decoded_block texels;
            blocks = decode_block(format, blocks, texels);
            for (int row = 0; row < MIN(BLOCK_SIDE, height - y); row++) {
                uint8_t *to = rgba + ((size_t)(y + row) * width + x) * 4;
                // In WASM a copy whose size is not a constant leaves the module.
                if (x + BLOCK_SIDE <= width) {
                    memcpy(to, texels[row * BLOCK_SIDE], sizeof(channel_bytes[BLOCK_SIDE]));
                } else {
                    memcpy(to, texels[row * BLOCK_SIDE], (size_t)(width - x) * 4);
                }
            }
        }
    }
}

void weights_decode(float *channels, int layer_count) {
    int count = WEIGHT_MAPS(layer_count) * LAYERS_A_MAP;
    float total = 0.0f;
    for (int i = count - 1; i >= 0; i--) {
        if (count == LAYERS_A_MAP && i > 0) {
            channels[i] = MAX(channels[i] - channels[i - 1], 0.0f);
        }
        total += channels[i];
    }
    for (int i = 0; i < count; i++) {
        channels[i] /= MAX(total, 1e-6f);
    }
}
