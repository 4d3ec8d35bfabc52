#include "formats/raster/formats.h"

#include "base/memory.h"
#include "formats/image.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const sample_traits sample_types[] = {
    [SAMPLE_U8] = {"8-bit", 1, true, {0, UINT8_MAX}},
    [SAMPLE_U16] = {"16-bit", 2, true, {0, UINT16_MAX}},
    [SAMPLE_I16] = {"16-bit signed", 2, true, {INT16_MIN, INT16_MAX}},
    // Text grids come as this, and nothing uses its whole range.
    [SAMPLE_I32] = {"32-bit integer", 4, true, {0, UINT16_MAX}},
    [SAMPLE_F32] = {"float", 4, false, {0, 1}},
    [SAMPLE_F64] = {"64-bit float", 8, false, {0, 1}},
};

#define CONVERT(type) \
    for (size_t i = 0; i < count; i++) { \
        values[i] = (float)((const type *)samples)[i]; \
    } \
    return

void samples_to_floats(sample_type type, const void *samples, size_t count, float *values) {
    switch (type) {
    case SAMPLE_U8:
        CONVERT(uint8_t);
    case SAMPLE_U16:
        CONVERT(uint16_t);
    case SAMPLE_I16:
        CONVERT(int16_t);
    case SAMPLE_I32:
        CONVERT(int32_t);
    case SAMPLE_F32:
        CONVERT(float);
    case SAMPLE_F64:
        CONVERT(double);
    }
}

void tags_use_degrees(raster_tags *tags) {
    tags->crs = CRS_GEOGRAPHIC;
    tags->map_unit = M_PI / 180.0;
    tags->radius_m = WGS84_RADIUS_M;
    tags->flattening = WGS84_FLATTENING;
}

bool name_has_any_extension(const char *name, const char *const *extensions) {
    while (*extensions && !path_has_extension(name, *extensions)) {
        extensions++;
    }
    return *extensions != NULL;
}

bool name_is_raster(const char *name) {
    static const char *const grids[] = {".asc", ".hgt", ".dem", ".img", ".bil", ".flt", ".bt",
                                        ".ter", ".dt0", ".dt1", ".dt2", ".xyz", ".grd", ".nc",
                                        ".jp2", ".pgm", ".zip", ".gz",  NULL};
    return path_base_name(name)[0] != '.' &&
           (image_has_extension(name) || raw_has_extension(name) || name_has_any_extension(name, grids));
}

size_t raster_read_bytes(const raster *file, uint64_t offset, void *buffer, size_t size) {
    size = offset < file->size ? MIN(size, file->size - offset) : 0;
    if (file->request.contents && size > 0) {
        memcpy(buffer, file->request.contents->data + offset, size);
        return size;
    }
    size_t done = 0;
    for (ssize_t got = 1; done < size && got > 0; done += MAX(got, 0)) {
        got = pread(file->descriptor, (uint8_t *)buffer + done, size - done, (off_t)(offset + done));
    }
    return done;
}

path raster_sidecar(const char *name, const char *extension) {
    const char *dot = strrchr(path_base_name(name), '.');
    int stem_length = dot ? (int)(dot - name) : (int)strlen(name);
    path sidecar = path_format("%.*s%s", stem_length, name, extension);
    if (path_exists(sidecar.text)) {
        return sidecar;
    }
    for (char *letter = sidecar.text + stem_length; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    return path_exists(sidecar.text) ? sidecar : (path){0};
}

bool raster_set_size(raster *file, int64_t width, int64_t height) {
    if (width < 1 || height < 1) {
        return raster_damaged(file, "it has no samples");
    }
    if (MAX(width, height) > file->request.max_side) {
        return job_fail(file->job, KNOLL_ERROR_INPUT,
                        "%s: %" PRId64 "x%" PRId64 " is over the limit of %d a side; cut or shrink it",
                        file->request.name, width, height, file->request.max_side);
    }
    file->facts.width = (int)width;
    file->facts.height = (int)height;
    return true;
}

void raster_use_strips(raster *file, int rows, size_t size) {
    file->block_width = file->facts.width;
    size_t groups = MAX(size / raster_block_row_size(file) / rows, DIVIDE_UP(BATCH_ROWS, (size_t)rows));
    file->block_height = (int)MIN(groups * rows, (size_t)file->facts.height);
}

bool raster_damaged(const raster *file, const char *detail) {
    return job_fail(file->job, KNOLL_ERROR_INPUT,
                    "%s: is cut short or damaged (%.*s); copy or export it again", file->request.name,
                    (int)strcspn(detail, "\r\n"), detail);
}

int raster_block_count(const raster *file) {
    return DIVIDE_UP(file->facts.width, file->block_width) *
           DIVIDE_UP(file->facts.height, file->block_height);
}

rect raster_block(const raster *file, int index) {
    int across = DIVIDE_UP(file->facts.width, file->block_width);
    int x = index % across * file->block_width;
    int y = index / across * file->block_height;
    return (rect){x, y, MIN(file->block_width, file->facts.width - x),
                  MIN(file->block_height, file->facts.height - y)};
}

size_t raster_block_row_size(const raster *file) {
    return (size_t)file->block_width * file->facts.channels * sample_types[file->facts.type].size;
}

static bool open_bytes(raster *file) {
    const char *name = file->request.name;
    if (file->request.contents) {
        file->size = file->request.contents->size;
    } else {
        struct stat status;
        // Without O_NONBLOCK, opening a pipe would wait for ever.
        file->descriptor = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
            return file_fail(file->job, KNOLL_ERROR_INPUT, name);
        }
        if (!S_ISREG(status.st_mode)) {
            return job_fail(file->job, KNOLL_ERROR_INPUT, "%s: not a file", name);
        }
        file->size = status.st_size;
    }
    return file->size > 0 ||
           job_fail(file->job, KNOLL_ERROR_INPUT, "%s: is empty; copy or export it again", name);
}

static bool open_format(raster *file) {
    static const struct {
        char start[4];
        size_t size;
        bool (*open)(raster *);
    } formats[] = {
        {"\x89PNG", 4, png_open}, {"\xff\xd8\xff", 3, jpeg_open}, {"v/1\x01", 4, exr_open},
        {"II*", 4, tiff_open},    {"II+", 4, tiff_open},          {"MM\0*", 4, tiff_open},
        {"MM\0+", 4, tiff_open},
    };
    const raster_request *request = &file->request;
    // Samples can start with any bytes, so for RAW files the name comes first.
    if (request->raw && raw_has_extension(request->name) && !raster_sidecar(request->name, ".hdr").text[0]) {
        return raw_open(file);
    }
    char start[4] = {0};
    raster_read_bytes(file, 0, start, sizeof start);
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (memcmp(start, formats[i].start, formats[i].size) == 0) {
            return formats[i].open(file);
        }
    }
    bool said_raw = request->raw && (request->raw->size[0] || request->raw->sample_type);
    return said_raw ? raw_open(file) : gdal_open(file);
}

static bool has_geographic_sidecar(const char *name) {
    static const char *const world_files[] = {".tfw", ".tifw", ".pgw", ".pngw", ".jgw", ".wld"};
    bool found = path_exists(path_format("%s.aux.xml", name).text);
    for (int i = 0; !found && i < COUNT_OF(world_files); i++) {
        found = raster_sidecar(name, world_files[i]).text[0];
    }
    return found;
}

bool raster_open(job *job, const raster_request *request, raster *file) {
    *file = (raster){.job = job, .request = *request, .descriptor = -1};
    if (!open_bytes(file) || !open_format(file)) {
        return false;
    }
    return !request->raw || !file->takes_sidecars || !has_geographic_sidecar(request->name) ||
           gdal_read_tags(file);
}

void raster_close(raster *file) {
    if (file->close) {
        file->close(file);
    }
    memory_free(file->state);
    if (file->job && file->descriptor >= 0) {
        close(file->descriptor);
    }
    *file = (raster){0};
}
