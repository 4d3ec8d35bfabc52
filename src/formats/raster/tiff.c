// The common TIFF layouts, straight from libtiff: it loads in a fraction of GDAL's time, and every
// core can decode strips or tiles.
#include "formats/raster/tiff_handle.h"

#include "base/memory.h"

#include <string.h>

typedef struct tiff_state {
    tiff_api api;
    int strip_rows;        // 0 if the file is tiled
    tiff_handle handles[]; // one for each worker, opened when first used
} tiff_state;

static bool read_block(raster *file, rect block, int worker, uint8_t *samples) {
    tiff_state *state = file->state;
    const tiff_api *api = &state->api;
    tiff_handle *handle = &state->handles[worker];
    if (!handle->tiff && !tiff_handle_open(handle, api, file)) {
        return false;
    }
    tmsize_t row_size = (tmsize_t)raster_block_row_size(file);
    if (state->strip_rows == 0) {
        uint32_t tile = api->TIFFComputeTile(handle->tiff, block.x, block.y, 0, 0);
        tmsize_t size = row_size * file->block_height;
        return api->TIFFReadEncodedTile(handle->tiff, tile, samples, size) == size ||
               raster_damaged(file, handle->error);
    }
    for (int row = 0; row < block.height; row += state->strip_rows) {
        tmsize_t size = row_size * MIN(state->strip_rows, block.height - row);
        if (api->TIFFReadEncodedStrip(handle->tiff, (block.y + row) / state->strip_rows,
                                      samples + row * row_size, size) != size) {
            return raster_damaged(file, handle->error);
        }
    }
    return true;
}

static void close_tiff(raster *file) {
    tiff_state *state = file->state;
    for (int i = 0; i < file->job->run.threads; i++) {
        tiff_handle_close(&state->handles[i]);
    }
}

static uint16_t short_field(const tiff_handle *handle, uint32_t tag) {
    uint16_t value = 0;
    handle->api->TIFFGetFieldDefaulted(handle->tiff, tag, &value);
    return value;
}

static uint32_t long_field(const tiff_handle *handle, uint32_t tag) {
    uint32_t value = 0;
    handle->api->TIFFGetFieldDefaulted(handle->tiff, tag, &value);
    return value;
}

static bool read_sample_type(const tiff_handle *handle, sample_type *type) {
    static const uint16_t formats[] = {
        [SAMPLE_U8] = SAMPLEFORMAT_UINT,    [SAMPLE_U16] = SAMPLEFORMAT_UINT,
        [SAMPLE_I16] = SAMPLEFORMAT_INT,    [SAMPLE_I32] = SAMPLEFORMAT_INT,
        [SAMPLE_F32] = SAMPLEFORMAT_IEEEFP, [SAMPLE_F64] = SAMPLEFORMAT_IEEEFP};
    for (*type = 0; *type < COUNT_OF(formats); (*type)++) {
        if (short_field(handle, TIFFTAG_SAMPLEFORMAT) == formats[*type] &&
            short_field(handle, TIFFTAG_BITSPERSAMPLE) == 8 * sample_types[*type].size) {
            return true;
        }
    }
    return false;
}

static bool has_plain_pixels(const tiff_handle *handle, int channels) {
    uint16_t compression = short_field(handle, TIFFTAG_COMPRESSION);
    // LERC keeps voids in a mask of its own.
    if (!handle->api->TIFFIsCODECConfigured(compression) || compression == COMPRESSION_LERC) {
        return false;
    }
    uint16_t colours = short_field(handle, TIFFTAG_PHOTOMETRIC);
    if (channels == 1) {
        return colours == PHOTOMETRIC_MINISBLACK;
    }
    return colours == PHOTOMETRIC_RGB && (channels == 3 || channels == 4) &&
           short_field(handle, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
}

static bool read_blocks(raster *file, const tiff_handle *handle) {
    tiff_state *state = file->state;
    const tiff_api *api = handle->api;
    bool is_tiled = api->TIFFIsTiled(handle->tiff);
    if (is_tiled) {
        file->block_width = (int)MIN(long_field(handle, TIFFTAG_TILEWIDTH), INT32_MAX);
        file->block_height = (int)MIN(long_field(handle, TIFFTAG_TILELENGTH), INT32_MAX);
    } else {
        state->strip_rows =
            (int)CLAMP(long_field(handle, TIFFTAG_ROWSPERSTRIP), 1, (uint32_t)file->facts.height);
        raster_use_strips(file, state->strip_rows, CACHED_STRIP_BYTES);
    }
    // GDAL may leave out the blocks that hold only nodata.
    uint32_t count = is_tiled ? api->TIFFNumberOfTiles(handle->tiff) : api->TIFFNumberOfStrips(handle->tiff);
    for (uint32_t i = 0; i < count; i++) {
        if (api->TIFFGetStrileByteCount(handle->tiff, i) == 0) {
            return false;
        }
    }
    return count > 0 && MAX(file->block_width, file->block_height) <= file->request.max_side;
}

// Leaves the handle on another directory.
static bool has_void_mask(const raster *file, const tiff_handle *handle) {
    while (handle->api->TIFFReadDirectory(handle->tiff)) {
        if (long_field(handle, TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) {
            return true;
        }
    }
    return !file->request.contents && path_exists(path_format("%s.msk", file->request.name).text);
}

bool tiff_open(raster *file) {
    tiff_state *state = file->state =
        memory_alloc(file->job, 1, sizeof *state + file->job->run.threads * sizeof(tiff_handle));
    ON_EXIT(tiff_handle_close) tiff_handle handle = {0};
    if (!state || !tiff_load(file->job, &state->api) || !tiff_handle_open(&handle, &state->api, file) ||
        !raster_set_size(file, long_field(&handle, TIFFTAG_IMAGEWIDTH),
                         long_field(&handle, TIFFTAG_IMAGELENGTH))) {
        return false;
    }
    raster_facts *facts = &file->facts;
    facts->channels = short_field(&handle, TIFFTAG_SAMPLESPERPIXEL);
    bool knows_tags = !file->request.raw || tiff_read_tags(&handle, &facts->tags);
    if (!read_sample_type(&handle, &facts->type) || !has_plain_pixels(&handle, facts->channels) ||
        !read_blocks(file, &handle) || has_void_mask(file, &handle)) {
        tiff_handle_close(&handle);
        memory_free(state);
        file->state = NULL;
        return gdal_open(file);
    }
    file->read = read_block;
    file->close = close_tiff;
    file->takes_sidecars = knows_tags;
    bool tagged = knows_tags || gdal_read_tags(file);
    strcpy(facts->format, facts->tags.place.is_placed ? "GeoTIFF" : "TIFF");
    return tagged;
}
