#include "kernels/run/block_codec.h"

static size_t block_count(int width, int height) {
    return (size_t)DIVIDE_UP(width, BLOCK_SIDE) * (size_t)DIVIDE_UP(height, BLOCK_SIDE);
}

size_t blocks_size(knoll_texture_format format, int width, int height) {
    if (format == KNOLL_FORMAT_RGBA8) {
        return (size_t)width * (size_t)height * 4;
    }
    return block_count(width, height) * (format == KNOLL_FORMAT_BC4 ? BC4_BYTES : BC7_BYTES);
}

static void launch(compute_queue *queue, const kernel *kernel, const void *params, block_source source,
                   compute_buffer texels, compute_buffer blocks) {
    int rows = (int)DIVIDE_UP(block_count(source.width, source.height), BLOCKS_A_LAUNCH_ROW);
    compute_launch(queue, &(kernel_launch){kernel, params, BLOCKS_A_LAUNCH_ROW, rows, {texels, blocks}});
}

void blocks_encode(compute_queue *queue, block_encoding encoding, block_source source, compute_buffer rgba,
                   compute_buffer blocks) {
    if (encoding.format == KNOLL_FORMAT_BC7) {
        bc7_params params = {source, .thorough = encoding.quality == KNOLL_QUALITY_BEST};
        const kernel *kernel = encoding.quality == KNOLL_QUALITY_FAST ? &kernel_bc7_fast : &kernel_bc7;
        launch(queue, kernel, &params, source, rgba, blocks);
    } else {
        static const int starts[] = {
            [KNOLL_QUALITY_FAST] = 0, [KNOLL_QUALITY_DEFAULT] = 2, [KNOLL_QUALITY_BEST] = BC4_MAX_STARTS};
        bc4_params params = {source, encoding.first_channel, encoding.format == KNOLL_FORMAT_BC5 ? 2 : 1,
                             starts[encoding.quality]};
        launch(queue, &kernel_bc4, &params, source, rgba, blocks);
    }
}

void weights_encode(compute_queue *queue, const weight_blocks_params *params, compute_buffer planes,
                    compute_buffer blocks) {
    launch(queue, &kernel_weight_blocks, params, params->source, planes, blocks);
}
