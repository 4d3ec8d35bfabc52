// Times one encoder on one thread, for bench/compress.py. As in bc7enc, the clock is the processor's
// and covers encoding alone: the texels are read and the output is allocated before it starts.
//
//     encode_blocks DEVICE FORMAT QUALITY WIDTH HEIGHT RGBA_FILE BLOCKS_FILE
//     encode_blocks DEVICE weights LAYERS WIDTH HEIGHT PLANES_FILE BLOCKS_FILE
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/texture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct trial {
    job job;
    block_encoding encoding;
    block_source source;
    int layer_count; // 0 for a picture
    bytes texels;
    const char *output;
} trial;

static bool encode(compute_device *device, void *context) {
    trial *trial = context;
    block_source source = trial->source;
    size_t size = trial->layer_count ? blocks_size(KNOLL_FORMAT_BC7, source.width, source.height) *
                                           WEIGHT_MAPS(trial->layer_count)
                                     : blocks_size(trial->encoding.format, source.width, source.height);
    compute_buffer texels = compute_share(device, trial->texels.data, trial->texels.size);
    compute_buffer blocks = compute_alloc(device, size);
    if (!job_ok(&trial->job)) {
        return false;
    }
    memset(blocks.host, 1, size);
    compute_queue *queue = compute_queue_of(device, 0);

    clock_t start = clock();
    if (trial->layer_count) {
        weight_blocks_params params = {source, source.width * source.height, trial->layer_count};
        weights_encode(queue, &params, texels, blocks);
    } else {
        blocks_encode(queue, trial->encoding, source, texels, blocks);
    }
    bool done = compute_download(queue, blocks, size);
    printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return done && file_write(&trial->job, trial->output, blocks.host, size);
}

static int number(const char *text) {
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv) {
    if (argc != 8) {
        fputs("encode_blocks is run by bench/compress.py\n", stderr);
        return EXIT_FAILURE;
    }
    trial trial = {
        .encoding = {text_find(argv[2], texture_format_names), text_find(argv[3], texture_quality_names)},
        .layer_count = number(argv[3]),
        .source = {number(argv[4]), number(argv[5]), number(argv[4])},
        .output = argv[7],
    };
    job_begin(&trial.job, &(knoll_run_desc){.threads = 1, .device = argv[1]});
    if (!file_read(&trial.job, argv[6], SIZE_MAX, &trial.texels) ||
        !compute_run(&trial.job, 0.0, encode, &trial)) {
        fprintf(stderr, "%s\n", trial.job.error.message);
    }
    memory_free(trial.texels.data);
    return job_end(&trial.job, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
