#include "formats/raster/png_grey.h"

#include "base/memory.h"
#include "formats/raster/formats.h"

#include <endian.h>
#include <libdeflate.h>
#include <png.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8, FIELD_BYTES = 4, FRAME_BYTES = 3 * FIELD_BYTES, SAMPLE_BYTES = 2 };

static size_t row_size(int width) {
    return 1 + (size_t)width * SAMPLE_BYTES;
}

static uint32_t number_at(const uint8_t *field) {
    uint32_t number = 0;
    memcpy(&number, field, sizeof number);
    return be32toh(number);
}

// Moves the data chunks' contents to the front, and gives their size; 0 if one is damaged.
static size_t join_chunks(bytes file) {
    size_t joined = 0;
    for (size_t at = SIGNATURE_BYTES; at + FRAME_BYTES <= file.size;) {
        size_t size = number_at(file.data + at);
        const uint8_t *type = file.data + at + FIELD_BYTES;
        if (size > file.size - at - FRAME_BYTES) {
            break;
        }
        if (memcmp(type, "IDAT", FIELD_BYTES) == 0) {
            if (libdeflate_crc32(0, type, FIELD_BYTES + size) != number_at(type + FIELD_BYTES + size)) {
                return 0;
            }
            memmove(file.data + joined, type + FIELD_BYTES, size);
            joined += size;
        }
        at += FRAME_BYTES + size;
    }
    return joined;
}

uint8_t *png_grey_inflate(const raster *file) {
    job *job = file->job;
    size_t stride = row_size(file->facts.width);
    size_t size = stride * file->facts.height;
    // Each thread may be reading a tile.
    uint64_t room = (job->run.memory_bytes - atomic_load(&job->memory_used_bytes)) / 2 / job->run.threads;
    if (size + file->size > room) {
        return NULL;
    }
    SCOPED uint8_t *stream = ALLOC(job, uint8_t, file->size);
    uint8_t *rows = ALLOC(job, uint8_t, stride + size); // above the first lies a row of zeros
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_sound =
        stream && rows && inflater &&
        libdeflate_zlib_decompress(
            inflater, stream, join_chunks((bytes){stream, raster_read_bytes(file, 0, stream, file->size)}),
            rows + stride, size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    for (int y = 1; is_sound && y <= file->facts.height; y++) {
        is_sound = rows[y * stride] < PNG_FILTER_VALUE_LAST;
    }
    if (!is_sound) {
        memory_free(rows);
        return NULL;
    }
    return rows;
}

// A sample's two bytes, each in a lane.
typedef VECTOR(int16_t, 8) byte_pair;

static byte_pair magnitude(byte_pair value) {
    return (value ^ value >> 15) - (value >> 15);
}

static byte_pair choose(byte_pair mask, byte_pair yes, byte_pair no) {
    return (mask & yes) | (~mask & no);
}

static inline byte_pair predict(int filter, byte_pair left, byte_pair above, byte_pair corner) {
    switch (filter) {
    case PNG_FILTER_VALUE_SUB:
        return left;
    case PNG_FILTER_VALUE_UP:
        return above;
    case PNG_FILTER_VALUE_AVG:
        return (left + above) >> 1;
    default:
        byte_pair off_left = magnitude(above - corner);
        byte_pair off_above = magnitude(left - corner);
        byte_pair off_corner = magnitude(above - corner + left - corner);
        return choose((off_left > off_above) | (off_left > off_corner),
                      choose(off_above > off_corner, corner, above), left);
    }
}

void png_grey_read_row(uint8_t *inflated, int width, int y, uint16_t *samples) {
    const uint8_t *upper = inflated + y * row_size(width) + 1;
    uint8_t *row = inflated + (y + 1) * row_size(width) + 1;
    int filter = row[-1];
    byte_pair left = {0};
    byte_pair corner = {0};
    for (int at = 0; filter != PNG_FILTER_VALUE_NONE && at < width * SAMPLE_BYTES; at += SAMPLE_BYTES) {
        byte_pair above = {upper[at], upper[at + 1]};
        left = ((byte_pair){row[at], row[at + 1]} + predict(filter, left, above, corner)) & UINT8_MAX;
        row[at] = (uint8_t)left[0];
        row[at + 1] = (uint8_t)left[1];
        corner = above;
    }
    for (int x = 0; x < width; x++) {
        samples[x] = (uint16_t)(row[SAMPLE_BYTES * x] << 8 | row[SAMPLE_BYTES * x + 1]);
    }
}
