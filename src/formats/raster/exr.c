// The first part of an OpenEXR file, at its finest level, in scan lines or tiles.
#include "formats/raster/formats.h"

#include "base/library.h"
#include "base/memory.h"

#include <openexr.h>
#include <string.h>
#include <strings.h>

// clang-format off
#define EXR_FUNCTIONS(X) \
    X(exr_start_read) X(exr_finish) X(exr_get_default_error_message) X(exr_get_storage) \
    X(exr_get_data_window) X(exr_get_channels) X(exr_get_tile_sizes) \
    X(exr_get_scanlines_per_chunk) X(exr_read_scanline_chunk_info) X(exr_read_tile_chunk_info) \
    X(exr_decoding_initialize) X(exr_decoding_choose_default_routines) X(exr_decoding_run) \
    X(exr_decoding_destroy)
// clang-format on

enum { MAX_CHANNELS = 64 };

typedef struct exr_state {
    struct {
        EXR_FUNCTIONS(LIBRARY_POINTER)
    } api;
    exr_context_t context;
    bool is_tiled, is_all_halves;
    int top, chunk_rows;
    int stored_channels;
    int chosen[4]; // the stored channel for each of ours
} exr_state;

static int64_t read_bytes(exr_const_context_t, void *file, void *buffer, uint64_t size, uint64_t offset,
                          exr_stream_error_func_ptr_t) {
    return (int64_t)raster_read_bytes(file, offset, buffer, size);
}

static int64_t file_size(exr_const_context_t, void *file) {
    return (int64_t)((const raster *)file)->size;
}

static void stay_quiet(exr_const_context_t, exr_result_t, const char *) {
}

static bool check(const raster *file, exr_result_t result) {
    const exr_state *state = file->state;
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED) {
        return job_fail(file->job, KNOLL_ERROR_INPUT,
                        "%s: its compression cannot be read here; save it with ZIP", file->request.name);
    }
    return result == EXR_ERR_SUCCESS ||
           raster_damaged(file, state->api.exr_get_default_error_message(result));
}

// OpenEXRCore 3.1.5 mixes up float channels in B44, and reports success. B44 only shrinks halves.
static bool misreads(const exr_state *state, exr_compression_t compression) {
    return !state->is_all_halves &&
           (compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A);
}

// Decodes every stored channel into a plane of its own.
static bool decode_planes(raster *file, rect block, float *planes) {
    const exr_state *state = file->state;
    exr_chunk_info_t chunk;
    exr_result_t found =
        state->is_tiled
            ? state->api.exr_read_tile_chunk_info(state->context, 0, block.x / file->block_width,
                                                  block.y / file->block_height, 0, 0, &chunk)
            : state->api.exr_read_scanline_chunk_info(state->context, 0, state->top + block.y, &chunk);
    if (!check(file, found)) {
        return false;
    }
    if (misreads(state, chunk.compression)) {
        return check(file, EXR_ERR_FEATURE_NOT_IMPLEMENTED);
    }
    bool is_short = chunk.compression == EXR_COMPRESSION_NONE && chunk.packed_size != chunk.unpacked_size;
    if (chunk.width != block.width || chunk.height != block.height || is_short) {
        return raster_damaged(file, "a block has the wrong size");
    }
    exr_decode_pipeline_t decoder = {0};
    bool decoded = check(file, state->api.exr_decoding_initialize(state->context, 0, &chunk, &decoder));
    for (int i = 0; decoded && i < decoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder.channels[i];
        channel->decode_to_ptr = (uint8_t *)(planes + (size_t)i * block.width * block.height);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = block.width * (int)sizeof(float);
    }
    decoded = decoded &&
              check(file, state->api.exr_decoding_choose_default_routines(state->context, 0, &decoder)) &&
              check(file, state->api.exr_decoding_run(state->context, 0, &decoder));
    state->api.exr_decoding_destroy(state->context, &decoder);
    return decoded;
}

static bool read_chunk(raster *file, rect block, uint8_t *samples) {
    const exr_state *state = file->state;
    size_t plane_size = (size_t)block.width * block.height;
    SCOPED float *planes = ALLOC(file->job, float, plane_size * state->stored_channels);
    if (!planes || !decode_planes(file, block, planes)) {
        return false;
    }
    int channels = file->facts.channels;
    for (int row = 0; row < block.height; row++) {
        float *to = (float *)(samples + row * raster_block_row_size(file));
        for (int channel = 0; channel < channels; channel++) {
            const float *from = planes + state->chosen[channel] * plane_size + (size_t)row * block.width;
            for (int x = 0; x < block.width; x++) {
                to[x * channels + channel] = from[x];
            }
        }
    }
    return true;
}

static bool read_block(raster *file, rect block, int, uint8_t *samples) {
    const exr_state *state = file->state;
    for (int row = 0; row < block.height; row += state->chunk_rows) {
        rect chunk = {block.x, block.y + row, block.width, MIN(state->chunk_rows, block.height - row)};
        if (!read_chunk(file, chunk, samples + row * raster_block_row_size(file))) {
            return false;
        }
    }
    return true;
}

// A channel of that name, or else the first of that name in any layer; -1 if there is none.
static int find_channel(const exr_attr_chlist_t *list, const char *name) {
    int found = -1;
    for (int i = list->num_channels - 1; i >= 0; i--) {
        const char *full = list->entries[i].name.str;
        const char *dot = strrchr(full, '.');
        if (strcasecmp(full, name) == 0) {
            return i;
        }
        found = dot && strcasecmp(dot + 1, name) == 0 ? i : found;
    }
    return found;
}

static bool choose_channels(raster *file, const exr_attr_chlist_t *list) {
    exr_state *state = file->state;
    bool is_plain = list->num_channels >= 1 && list->num_channels <= MAX_CHANNELS;
    state->is_all_halves = true;
    for (int i = 0; i < list->num_channels; i++) {
        state->is_all_halves &= list->entries[i].pixel_type == EXR_PIXEL_HALF;
        is_plain &= list->entries[i].x_sampling == 1 && list->entries[i].y_sampling == 1;
    }
    if (!is_plain) {
        return job_fail(file->job, KNOLL_ERROR_INPUT,
                        "%s: has subsampled channels, or more than %d; save it as grey or RGB",
                        file->request.name, MAX_CHANNELS);
    }
    state->stored_channels = list->num_channels;
    int red = find_channel(list, "R"), green = find_channel(list, "G"), blue = find_channel(list, "B");
    int luminance = find_channel(list, "Y"), alpha = find_channel(list, "A");
    int count = 0;
    if (red >= 0 && green >= 0 && blue >= 0) {
        state->chosen[count++] = red;
        state->chosen[count++] = green;
        state->chosen[count++] = blue;
    } else {
        state->chosen[count++] = luminance >= 0 ? luminance : red >= 0 ? red : list->num_channels - 1;
    }
    if (alpha >= 0 && alpha != state->chosen[0]) {
        state->chosen[count++] = alpha;
    }
    file->facts.channels = count;
    return true;
}

static bool read_header(raster *file) {
    exr_state *state = file->state;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *channels = NULL;
    if (!check(file, state->api.exr_get_storage(state->context, 0, &storage)) ||
        !check(file, state->api.exr_get_data_window(state->context, 0, &window)) ||
        !check(file, state->api.exr_get_channels(state->context, 0, &channels)) ||
        !raster_set_size(file, (int64_t)window.max.x - window.min.x + 1,
                         (int64_t)window.max.y - window.min.y + 1) ||
        !choose_channels(file, channels)) {
        return false;
    }
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) {
        return job_fail(file->job, KNOLL_ERROR_INPUT, "%s: holds deep data; save it flat",
                        file->request.name);
    }
    strcpy(file->facts.format, "OpenEXR");
    file->facts.type = SAMPLE_F32;
    state->top = window.min.y;
    state->is_tiled = storage == EXR_STORAGE_TILED;
    if (state->is_tiled) {
        exr_result_t result =
            state->api.exr_get_tile_sizes(state->context, 0, 0, 0, &file->block_width, &file->block_height);
        state->chunk_rows = file->block_height;
        return check(file, result);
    }
    if (!check(file, state->api.exr_get_scanlines_per_chunk(state->context, 0, &state->chunk_rows))) {
        return false;
    }
    raster_use_strips(file, MAX(state->chunk_rows, 1), CACHED_STRIP_BYTES);
    return state->chunk_rows > 0 || check(file, EXR_ERR_FEATURE_NOT_IMPLEMENTED);
}

static void close_exr(raster *file) {
    exr_state *state = file->state;
    state->api.exr_finish(&state->context);
}

bool exr_open(raster *file) {
    exr_state *state = file->state = ALLOC(file->job, exr_state, 1);
    if (!state || !library_load(file->job, OPENEXR_SONAME, "reading EXR files", EXR_FUNCTIONS(LIBRARY_NAME),
                                &state->api)) {
        return false;
    }
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = file;
    setup.read_fn = read_bytes;
    setup.size_fn = file_size;
    setup.error_handler_fn = stay_quiet;
    file->read = read_block;
    file->close = close_exr;
    return check(file, state->api.exr_start_read(&state->context, file->request.name, &setup)) &&
           read_header(file);
}
