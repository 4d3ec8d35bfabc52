// libpng compresses through zlib. One filter and libdeflate do the same work several times faster.
#include "formats/image.h"

#include "base/files.h"
#include "base/memory.h"

#include <assert.h>
#include <endian.h>
#include <libdeflate.h>
#include <png.h>
#include <string.h>
#include <turbojpeg.h>

enum { DEFLATE_LEVEL = 1, CHUNK_FRAME_BYTES = 12, HEADER_BYTES = 13, MAX_CHUNK_BYTES = 1 << 30 };

static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};

static void append(bytes *png, const void *data, size_t size) {
    memmove(png->data + png->size, data, size);
    png->size += size;
}

static void append_number(bytes *png, uint32_t number) {
    append(png, &(uint32_t){htobe32(number)}, sizeof number);
}

static void append_chunk(bytes *png, const char type[4], const void *data, size_t size) {
    append_number(png, size);
    const uint8_t *start = png->data + png->size;
    append(png, type, 4);
    append(png, data, size);
    append_number(png, libdeflate_crc32(0, start, 4 + size));
}

// Stores each byte less the one above it, with 16-bit samples high byte first.
static void filter_row(const image *image, int y, uint8_t *restrict filtered) {
    size_t size = image_row_size(image);
    const uint8_t *row = image_row(image, y);
    *filtered++ = PNG_FILTER_VALUE_UP;
    memcpy(filtered, row, size);
    if (y > 0) {
        const uint8_t *above = row - size;
        for (size_t i = 0; i < size; i++) {
            filtered[i] -= above[i];
        }
    }
    for (size_t i = 0; image->type == IMAGE_U16 && i < size; i += 2) {
        uint16_t sample = 0;
        memcpy(&sample, filtered + i, sizeof sample);
        memcpy(filtered + i, &(uint16_t){htobe16(sample)}, sizeof sample);
    }
}

static void append_header(bytes *png, const image *image) {
    static const uint8_t colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                           PNG_COLOR_TYPE_RGBA};
    uint8_t fields[HEADER_BYTES] = {0};
    bytes header = {fields, 0};
    append_number(&header, image->width);
    append_number(&header, image->height);
    append(&header, (uint8_t[]){8 * image_sample_size(image->type), colour_types[image->channels - 1]}, 2);
    append(png, signature, sizeof signature);
    append_chunk(png, "IHDR", fields, sizeof fields);
}

bool image_encode_png(job *job, const image *image, bytes *png) {
    assert(image->type != IMAGE_F32);
    *png = (bytes){0};
    size_t row_size = 1 + image_row_size(image);
    size_t size = row_size * image->height;
    size_t bound = libdeflate_zlib_compress_bound(NULL, size);
    size_t frames = sizeof signature + HEADER_BYTES + (bound / MAX_CHUNK_BYTES + 3) * CHUNK_FRAME_BYTES;
    SCOPED uint8_t *filtered = ALLOC(job, uint8_t, size);
    png->data = filtered ? ALLOC(job, uint8_t, frames + bound) : NULL;
    struct libdeflate_compressor *compressor = png->data ? libdeflate_alloc_compressor(DEFLATE_LEVEL) : NULL;
    if (!compressor) {
        memory_free(png->data);
        png->data = NULL;
        return job_fail(job, KNOLL_ERROR_MEMORY, "out of memory while compressing a picture");
    }
    for (int y = 0; y < image->height; y++) {
        filter_row(image, y, filtered + y * row_size);
    }
    // The stream starts far enough in that the chunks around it never catch up with it.
    uint8_t *stream = png->data + frames;
    size_t stream_size = libdeflate_zlib_compress(compressor, filtered, size, stream, bound);
    libdeflate_free_compressor(compressor);

    append_header(png, image);
    for (size_t at = 0; at < stream_size; at += MAX_CHUNK_BYTES) {
        append_chunk(png, "IDAT", stream + at, MIN(stream_size - at, MAX_CHUNK_BYTES));
    }
    append_chunk(png, "IEND", "", 0);
    return true;
}

bool image_write_png(job *job, const char *name, const image *image) {
    bytes png;
    bool written = image_encode_png(job, image, &png) && file_write(job, name, png.data, png.size);
    memory_free(png.data);
    return written;
}

bool image_write_jpeg(job *job, const char *name, const image *image) {
    enum { QUALITY = 90 };
    assert(image->type == IMAGE_U8 && image->channels == 3);
    tjhandle encoder = tjInitCompress();
    unsigned char *jpeg = NULL;
    unsigned long size = 0;
    bool encoded = encoder && tjCompress2(encoder, image->pixels, image->width, 0, image->height, TJPF_RGB,
                                          &jpeg, &size, TJSAMP_444, QUALITY, 0) == 0;
    bool written = encoded ? file_write(job, name, jpeg, size)
                           : job_fail(job, KNOLL_ERROR_MEMORY, "%s: %s", name, tjGetErrorStr2(encoder));
    tjFree(jpeg);
    tjDestroy(encoder);
    return written;
}
