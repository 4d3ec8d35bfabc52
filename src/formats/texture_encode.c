// Compresses a texture in bands of rows, spread over the threads.
#include "base/library.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "formats/astc.h"
#include "formats/texture.h"

#include <string.h>

// The smaller still holds a row of the widest texture's blocks.
enum { CPU_BAND_TEXELS = TEXTURE_MAX_SIDE * BLOCK_SIDE, GPU_BAND_TEXELS = 1 << 22 };

typedef struct encode_work {
    job *job;
    const texture *source;
    texture *encoded;
    block_encoding encoding;
    int band_texels;

    compute_device *device;
    astc_api astc;
    struct {
        compute_buffer texels, blocks;
        astc_encoder *astc;
    } workers[MAX_THREADS];
} encode_work;

typedef struct band {
    knoll_pixels pixels;
    bytes blocks;
} band;

static int band_rows(const encode_work *work, int level) {
    int width = ROUND_UP(texture_level_side(work->source->width, level), BLOCK_SIDE);
    return work->band_texels / width / BLOCK_SIDE * BLOCK_SIDE;
}

// Of one layer.
static int bands_of_level(const encode_work *work, int level) {
    return DIVIDE_UP(texture_level_side(work->source->height, level), band_rows(work, level));
}

static band find_band(const encode_work *work, int index) {
    int layer = index % work->source->layer_count, level = 0;
    for (index /= work->source->layer_count; index >= bands_of_level(work, level); level++) {
        index -= bands_of_level(work, level);
    }
    int width = texture_level_side(work->source->width, level);
    int top = index * band_rows(work, level);
    int rows = MIN(band_rows(work, level), texture_level_side(work->source->height, level) - top);
    knoll_texture_format format = work->encoding.format;
    return (band){
        {texture_at(work->source, level, layer) + blocks_size(KNOLL_FORMAT_RGBA8, width, top), width, rows},
        {texture_at(work->encoded, level, layer) + blocks_size(format, width, top),
         blocks_size(format, width, rows)},
    };
}

static int band_count(const encode_work *work) {
    int count = 0;
    for (int level = 0; level < work->source->level_count; level++) {
        count += bands_of_level(work, level) * work->source->layer_count;
    }
    return count;
}

int texture_encode_steps(const texture *source) {
    return band_count(&(encode_work){.source = source, .band_texels = CPU_BAND_TEXELS});
}

static bool encode_bc_band(void *context, int index, int worker) {
    encode_work *work = context;
    compute_buffer *texels = &work->workers[worker].texels, *blocks = &work->workers[worker].blocks;
    if (!texels->host) {
        *texels = compute_alloc(work->device, (size_t)work->band_texels * 4);
        *blocks = compute_alloc(work->device, (size_t)work->band_texels);
    }
    if (!job_ok(work->job)) {
        return false;
    }
    // The host's side of each buffer is the texture itself, so a CPU copies nothing.
    band band = find_band(work, index);
    texels->host = (void *)band.pixels.rgba;
    blocks->host = band.blocks.data;
    block_source source = {band.pixels.width, band.pixels.height, .stride = band.pixels.width};
    compute_queue *queue = compute_queue_of(work->device, worker);
    compute_upload(queue, *texels, blocks_size(KNOLL_FORMAT_RGBA8, source.width, source.height));
    blocks_encode(queue, work->encoding, source, *texels, *blocks);
    return compute_download(queue, *blocks, band.blocks.size);
}

static bool encode_bc(compute_device *device, void *context) {
    encode_work *work = context;
    memset(work->workers, 0, sizeof work->workers);
    work->device = device;
    work->band_texels = compute_is_gpu(device) ? GPU_BAND_TEXELS : CPU_BAND_TEXELS;
    return parallel_for(work->job, band_count(work), encode_bc_band, work);
}

static bool encode_astc_band(void *context, int index, int worker) {
    encode_work *work = context;
    astc_encoder **encoder = &work->workers[worker].astc;
    bool is_srgb = work->source->content == KNOLL_CONTENT_COLOUR;
    const char *fault = *encoder ? NULL : astc_open(&work->astc, work->encoding.quality, is_srgb, encoder);
    if (!fault) {
        band band = find_band(work, index);
        fault = astc_encode(&work->astc, *encoder, band.pixels, band.blocks.data, band.blocks.size);
    }
    return !fault || job_fail(work->job, KNOLL_ERROR_LIBRARY, "libastcenc failed with %s", fault);
}

static bool encode_astc(encode_work *work) {
    work->band_texels = CPU_BAND_TEXELS;
    bool done =
        library_load(work->job, ASTCENC_SONAME, "writing ASTC", ASTC_FUNCTIONS(LIBRARY_NAME), &work->astc) &&
        parallel_for(work->job, band_count(work), encode_astc_band, work);
    for (int worker = 0; worker < work->job->run.threads; worker++) {
        astc_close(&work->astc, work->workers[worker].astc);
    }
    return done;
}

// Rough, for choosing a device.
static double core_seconds(const texture *source, block_encoding encoding) {
    static const double bc7_texels_a_second[] = {500e6, 60e6, 10e6};
    double speed = bc7_texels_a_second[encoding.quality] * (encoding.format == KNOLL_FORMAT_BC7 ? 1 : 6);
    return (double)texture_size(source) / 4 / speed;
}

bool texture_encode(job *job, const texture *source, block_encoding encoding, texture *encoded) {
    *encoded = *source;
    encoded->format = encoding.format;
    encoded->data = NULL;
    if (!texture_allocate(job, encoded)) {
        return false;
    }
    if (encoding.format == KNOLL_FORMAT_RGBA8) {
        memcpy(encoded->data, source->data, texture_size(source));
        return true;
    }
    encode_work work = {job, source, encoded, encoding};
    if (encoding.format == KNOLL_FORMAT_ASTC) {
        return encode_astc(&work);
    }
    return compute_run(job, core_seconds(source, encoding), encode_bc, &work);
}
