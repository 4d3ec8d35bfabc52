#include "formats/raster/formats.h"

#include "base/memory.h"
#include "formats/raster/png_grey.h"

#include <png.h>
#include <string.h>

enum { BEST_DEFLATE_RATIO = 1032 };

typedef struct png_state {
    png_structp png;
    png_infop info;
    uint64_t offset;
    int passes;
    uint8_t *inflated; // if png_grey.h reads the file
} png_state;

static void on_error(png_structp png, const char *message) {
    raster_damaged(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp, const char *) {
}

static void read_bytes(png_structp png, png_bytep buffer, size_t size) {
    const raster *file = png_get_io_ptr(png);
    png_state *state = file->state;
    if (raster_read_bytes(file, state->offset, buffer, size) != size) {
        png_error(png, "it ends early");
    }
    state->offset += size;
}

static bool read_block(raster *file, rect block, int, uint8_t *samples) {
    png_state *state = file->state;
    if (block.y == 0 && state->passes == 1 && file->facts.channels == 1 && file->facts.type == SAMPLE_U16) {
        state->inflated = png_grey_inflate(file);
    }
    if (state->inflated) {
        for (int row = 0; row < block.height; row++) {
            png_grey_read_row(state->inflated, block.width, block.y + row,
                              (uint16_t *)samples + row * block.width);
        }
        return true;
    }
    if (!job_ok(file->job)) {
        return false;
    }
    if (setjmp(png_jmpbuf(state->png))) {
        return false;
    }
    for (int pass = 0; pass < state->passes; pass++) {
        for (int row = 0; row < block.height; row++) {
            png_read_row(state->png, samples + row * raster_block_row_size(file), NULL);
        }
    }
    return true;
}

static void close_png(raster *file) {
    png_state *state = file->state;
    memory_free(state->inflated);
    png_destroy_read_struct(&state->png, &state->info, NULL);
}

static bool read_header(raster *file, png_structp png, png_infop info) {
    png_set_read_fn(png, file, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); // each chunk has a CRC too
    png_read_info(png, info);
    if (!raster_set_size(file, png_get_image_width(png, info), png_get_image_height(png, info))) {
        return false;
    }
    if (png_get_rowbytes(png, info) * file->facts.height / BEST_DEFLATE_RATIO > file->size) {
        return raster_damaged(file, "it is too small for the size in its header");
    }
    png_state *state = file->state;
    png_set_expand(png);
    png_set_swap(png);
    state->passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    strcpy(file->facts.format, "PNG");
    file->facts.channels = png_get_channels(png, info);
    file->facts.type = png_get_bit_depth(png, info) == 16 ? SAMPLE_U16 : SAMPLE_U8;
    raster_use_strips(file, state->passes > 1 ? file->facts.height : 1, CACHED_STRIP_BYTES);
    return true;
}

bool png_open(raster *file) {
    png_state *state = file->state = ALLOC(file->job, png_state, 1);
    if (!state) {
        return false;
    }
    file->read = read_block;
    file->close = close_png;
    file->is_serial = file->takes_sidecars = true;
    state->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, file, on_error, on_warning);
    state->info = png_create_info_struct(state->png);
    if (!state->info) {
        return job_fail(file->job, KNOLL_ERROR_MEMORY, "%s: out of memory", file->request.name);
    }
    if (setjmp(png_jmpbuf(state->png))) {
        return false;
    }
    return read_header(file, state->png, state->info);
}
