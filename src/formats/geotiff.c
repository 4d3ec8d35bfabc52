// Every tile's place in the file is known from the start, so threads write their own parts with no
// lock and in any order. libtiff cannot do that: it appends tiles as they come.
#include "formats/geotiff.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/geotiff_tags.h"

#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <tiff.h>
#include <unistd.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are written as they lie in memory");

enum { MAX_FIELDS = 20, PAGE_BYTES = 4096, TILE_SIDE_MULTIPLE = 16 };

// Room for all of the header but the two lists of tiles.
enum { FIXED_HEADER_BYTES = 1024 + sizeof(geo_keys) };

typedef struct header {
    uint8_t *data;
    size_t word_size; // of offsets and counts: 4, or 8 in a BigTIFF
    size_t field_at;  // where the next field goes
    size_t values_at; // where the next list goes that does not fit in its field
    int field_count;
} header;

static void put(header *header, uint64_t value, size_t size) {
    memcpy(header->data + header->field_at, &value, size);
    header->field_at += size;
}

// Returns where the field's values go. Tags must come in rising order.
static uint8_t *add_field(header *header, int tag, TIFFDataType type, size_t count) {
    static const size_t sizes[] = {
        [TIFF_ASCII] = 1, [TIFF_SHORT] = 2, [TIFF_LONG] = 4, [TIFF_DOUBLE] = 8, [TIFF_LONG8] = 8};
    header->field_count++;
    put(header, tag, 2);
    put(header, type, 2);
    put(header, count, header->word_size);
    size_t at = header->field_at;
    put(header, 0, header->word_size);
    if (count * sizes[type] <= header->word_size) {
        return header->data + at;
    }
    memcpy(header->data + at, &header->values_at, header->word_size);
    uint8_t *values = header->data + header->values_at;
    header->values_at += ROUND_UP(count * sizes[type], 8);
    return values;
}

static void add_short(header *header, int tag, uint16_t value) {
    memcpy(add_field(header, tag, TIFF_SHORT, 1), &value, sizeof value);
}

static void add_long(header *header, int tag, uint32_t value) {
    memcpy(add_field(header, tag, TIFF_LONG, 1), &value, sizeof value);
}

static void add_doubles(header *header, int tag, const double *values, size_t count) {
    memcpy(add_field(header, tag, TIFF_DOUBLE, count), values, count * sizeof *values);
}

static void add_text(header *header, int tag, const char *text) {
    size_t size = strlen(text) + 1;
    memcpy(add_field(header, tag, TIFF_ASCII, size), text, size);
}

static void add_series(header *header, int tag, int count, uint64_t first, uint64_t step) {
    uint8_t *values = add_field(header, tag, header->word_size == 8 ? TIFF_LONG8 : TIFF_LONG, count);
    for (int i = 0; i < count; i++) {
        uint64_t value = first + i * step;
        memcpy(values + i * header->word_size, &value, header->word_size);
    }
}

static void add_place(header *header, const georeference *place) {
    const double *corner = place->corner, *column = place->column_step, *row = place->row_step;
    if (column[1] == 0.0 && row[0] == 0.0 && row[1] < 0.0) {
        add_doubles(header, TAG_PIXEL_SCALE, (double[]){column[0], -row[1], 0.0}, 3);
        add_doubles(header, TAG_TIEPOINTS, (double[]){0.0, 0.0, 0.0, corner[0], corner[1], 0.0}, 6);
    } else {
        double matrix[16] = {column[0], row[0], 0.0,       corner[0], column[1],
                             row[1],    0.0,    corner[1], [15] = 1.0};
        add_doubles(header, TAG_TRANSFORMATION, matrix, COUNT_OF(matrix));
    }
    const geo_keys *keys = &place->keys;
    if (keys->directory_count > 0) {
        memcpy(add_field(header, TAG_GEO_DIRECTORY, TIFF_SHORT, keys->directory_count), keys->directory,
               keys->directory_count * sizeof *keys->directory);
    }
    if (keys->number_count > 0) {
        add_doubles(header, TAG_GEO_NUMBERS, keys->numbers, keys->number_count);
    }
    if (keys->text[0]) {
        add_text(header, TAG_GEO_TEXT, keys->text);
    }
}

static uint64_t tile_bytes(const geotiff *file) {
    return (uint64_t)file->tile_side * file->tile_side * sizeof(float);
}

static void fill_header(header *header, const geotiff *file, int tiles, const georeference *place) {
    bool is_big = header->word_size == 8;
    put(header, TIFF_LITTLEENDIAN, 2);
    put(header, is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    put(header, header->word_size, is_big ? 4 : 0);
    put(header, header->field_at + header->word_size, header->word_size);
    uint8_t *field_count = header->data + header->field_at;
    put(header, 0, is_big ? 8 : 2);
    header->values_at = ROUND_UP(header->field_at + (MAX_FIELDS + 1) * (4 + 2 * header->word_size), 8);

    add_long(header, TIFFTAG_IMAGEWIDTH, file->width);
    add_long(header, TIFFTAG_IMAGELENGTH, file->height);
    add_short(header, TIFFTAG_BITSPERSAMPLE, 32);
    add_short(header, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    add_short(header, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    add_short(header, TIFFTAG_SAMPLESPERPIXEL, 1);
    add_short(header, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    add_short(header, TIFFTAG_TILEWIDTH, file->tile_side);
    add_short(header, TIFFTAG_TILELENGTH, file->tile_side);
    add_series(header, TIFFTAG_TILEOFFSETS, tiles, file->first_tile_offset, tile_bytes(file));
    add_series(header, TIFFTAG_TILEBYTECOUNTS, tiles, tile_bytes(file), 0);
    add_short(header, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    if (place && place->is_placed) {
        add_place(header, place);
    }
    add_text(header, TAG_GDAL_NODATA, "nan");
    *field_count = header->field_count;
}

// A short write leaves errno unset, so the rest is tried until the system gives its reason.
static bool write_parts(geotiff *file, struct iovec *parts, int count, uint64_t offset) {
    while (count > 0) {
        ssize_t written = pwritev(file->descriptor, parts, count, (off_t)offset);
        if (written < 0) {
            return file_fail(file->job, KNOLL_ERROR_OUTPUT, file->name.text);
        }
        offset += written;
        for (; count > 0 && (size_t)written >= parts->iov_len; parts++, count--) {
            written -= (ssize_t)parts->iov_len;
        }
        if (count > 0) {
            *parts = (struct iovec){(uint8_t *)parts->iov_base + written, parts->iov_len - written};
        }
    }
    return true;
}

bool geotiff_create(job *job, geotiff *file, const char *name, int width, int height,
                    const georeference *place) {
    *file = (geotiff){.name = path_format("%s", name), .width = width, .height = height};
    file->tile_side = MIN(GEOTIFF_TILE_SIDE, ROUND_UP(MAX(width, height), TILE_SIDE_MULTIPLE));
    int tiles = tile_count(width, height, file->tile_side);
    file->first_tile_offset = ROUND_UP(FIXED_HEADER_BYTES + 2 * sizeof(uint64_t) * tiles, PAGE_BYTES);
    uint64_t file_size = file->first_tile_offset + tiles * tile_bytes(file);

    SCOPED uint8_t *data = ALLOC(job, uint8_t, file->first_tile_offset);
    if (!data) {
        return false;
    }
    fill_header(&(header){.data = data, .word_size = file_size > UINT32_MAX ? 8 : 4}, file, tiles, place);

    file->descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file->descriptor < 0) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, name);
    }
    file->job = job;
    return (ftruncate(file->descriptor, (off_t)file_size) == 0 || file_fail(job, KNOLL_ERROR_OUTPUT, name)) &&
           write_parts(file, &(struct iovec){data, file->first_tile_offset}, 1, 0);
}

// `part` lies within one tile.
static bool write_in_tile(geotiff *file, rect part, const float *values, size_t stride) {
    static const float zeros[GEOTIFF_TILE_SIDE];
    int side = file->tile_side;
    uint64_t tile = (uint64_t)(part.y / side) * DIVIDE_UP(file->width, side) + part.x / side;
    uint64_t offset = file->first_tile_offset + tile * tile_bytes(file) +
                      (part.y % side * side + part.x % side) * sizeof(float);
    bool fills_rows = part.x % side == 0 && (part.width == side || part.x + part.width == file->width);

    struct iovec parts[2 * GEOTIFF_TILE_SIDE];
    int count = 0;
    for (int row = 0; row < part.height; row++) {
        struct iovec line = {(void *)(values + row * stride), part.width * sizeof(float)};
        if (fills_rows) {
            parts[count++] = line;
            parts[count++] = (struct iovec){(void *)zeros, (side - part.width) * sizeof(float)};
        } else if (!write_parts(file, &line, 1, offset + row * side * sizeof(float))) {
            return false;
        }
    }
    return write_parts(file, parts, count, offset);
}

bool geotiff_write(geotiff *file, rect area, const float *values, size_t stride) {
    int side = file->tile_side;
    int right = MIN(area.x + area.width, file->width);
    int bottom = MIN(area.y + area.height, file->height);
    for (int y = area.y; y < bottom; y += side - y % side) {
        for (int x = area.x; x < right; x += side - x % side) {
            rect part = {x, y, MIN(side - x % side, right - x), MIN(side - y % side, bottom - y)};
            if (!write_in_tile(file, part, values + (y - area.y) * stride + (x - area.x), stride)) {
                return false;
            }
        }
    }
    return true;
}

bool geotiff_close(geotiff *file) {
    job *job = file->job;
    if (!job) {
        return false;
    }
    file->job = NULL;
    return (close(file->descriptor) == 0 || file_fail(job, KNOLL_ERROR_OUTPUT, file->name.text)) &&
           job_ok(job);
}

typedef struct plane_copy {
    geotiff *file;
    const plane *values;
    float *scratch; // a tile for each worker
} plane_copy;

static bool copy_tile(void *context, int index, int worker) {
    const plane_copy *copy = context;
    float *values = copy->scratch + worker * GEOTIFF_TILE_SIDE * GEOTIFF_TILE_SIDE;
    rect area = tile_area(copy->values->width, copy->values->height, GEOTIFF_TILE_SIDE, index);
    plane_read(copy->values, area, values, area.width);
    return geotiff_write(copy->file, area, values, area.width);
}

bool geotiff_write_plane(job *job, const char *name, const plane *values, const georeference *place) {
    SCOPED float *scratch = ALLOC(job, float, job->run.threads * GEOTIFF_TILE_SIDE * GEOTIFF_TILE_SIDE);
    ON_EXIT(geotiff_close) geotiff file = {0};
    int tiles = tile_count(values->width, values->height, GEOTIFF_TILE_SIDE);
    return scratch && geotiff_create(job, &file, name, values->width, values->height, place) &&
           parallel_for(job, tiles, copy_tile, &(plane_copy){&file, values, scratch}) && geotiff_close(&file);
}
