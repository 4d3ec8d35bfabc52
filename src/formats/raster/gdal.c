// Every other format, through GDAL.
#include "formats/raster/gdal_call.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Each read starts a thread, so strips are large.
enum { STRIP_BYTES = 4 << 20, PALETTE_SIZE = 256 };

static const GDALDataType gdal_types[] = {[SAMPLE_U8] = GDT_Byte,     [SAMPLE_U16] = GDT_UInt16,
                                          [SAMPLE_I16] = GDT_Int16,   [SAMPLE_I32] = GDT_Int32,
                                          [SAMPLE_F32] = GDT_Float32, [SAMPLE_F64] = GDT_Float64};

typedef struct gdal_state {
    gdal_api api;
    raster *file;
    path name; // in GDAL's own file system
    GDALDatasetH dataset;
    bool has_palette, has_void_mask;
    uint8_t palette[PALETTE_SIZE][4];

    // The read in progress.
    rect block;
    uint8_t *samples;
} gdal_state;

static bool fail_as_gdal_says(const gdal_state *state) {
    const char *message = state->api.CPLGetLastErrorMsg();
    if (strstr(message, "://") || strstr(message, "/vsis3") || strcasestr(message, "connect")) {
        return job_fail(state->file->job, KNOLL_ERROR_INPUT,
                        "%s: refers to data on the network, which Knoll does not fetch; download it first",
                        state->file->request.name);
    }
    return raster_damaged(state->file, message[0] ? message : "GDAL gives no reason");
}

static bool find_in_archive(gdal_state *state, const char *archive) {
    path root = path_format("/vsizip/{%s}", archive);
    char **members = state->api.VSIReadDirRecursive(root.text);
    const char *found[2] = {0};
    for (char **member = members; member && *member; member++) {
        if (name_is_raster(*member)) {
            found[found[0] != NULL] = *member;
        }
    }
    const raster *file = state->file;
    if (!members) {
        raster_damaged(file, "it has no list of contents");
    } else if (!found[0]) {
        job_fail(file->job, KNOLL_ERROR_INPUT, "%s: holds no heightmap or picture", file->request.name);
    } else if (found[1]) {
        job_fail(file->job, KNOLL_ERROR_INPUT,
                 "%s: holds both %s and %s; unpack it and name one, or the folder", file->request.name,
                 found[0], found[1]);
    } else {
        state->name = path_format("%s/%s", root.text, found[0]);
    }
    state->api.CSLDestroy(members);
    return job_ok(file->job);
}

static bool choose_name(gdal_state *state) {
    const raster *file = state->file;
    const char *name = file->request.name;
    if (file->request.contents) {
        state->name = path_format("/vsimem/knoll-%p/%s", (void *)state, path_base_name(name));
        state->api.VSIFCloseL(state->api.VSIFileFromMemBuffer(state->name.text, file->request.contents->data,
                                                              file->size, false));
        return true;
    }
    // To GDAL, a bare name such as "PG:dem" is an address.
    path local = path_format("%s%s", name[0] == '/' ? "" : "./", name);
    char start[8] = {0};
    raster_read_bytes(file, 0, start, sizeof start - 1);
    size_t mark_size = byte_order_mark_size(start);
    if (path_has_extension(name, ".zip")) {
        return find_in_archive(state, local.text);
    }
    if (mark_size > 0 && start[mark_size] != '<') {
        state->name = path_format("/vsisubfile/%zu,%s", mark_size, local.text);
    } else if (memcmp(start, "\xff\xfe", 2) == 0 && start[3] == '\0') {
        return job_fail(file->job, KNOLL_ERROR_INPUT, "%s: is text in UTF-16; save it as UTF-8", name);
    } else {
        state->name = path_format("%s%s", path_has_extension(name, ".gz") ? "/vsigzip/" : "", local.text);
    }
    return true;
}

static bool open_dataset(gdal_state *state) {
    const gdal_api *api = &state->api;
    const raster *file = state->file;
    if (!choose_name(state)) {
        return false;
    }
    state->dataset = api->GDALOpenEx(state->name.text, GDAL_OF_RASTER, NULL, NULL, NULL);
    if (!state->dataset && api->CPLGetLastErrorType() >= CE_Failure) {
        return fail_as_gdal_says(state);
    }
    if (!state->dataset && path_has_extension(state->name.text, ".hgt")) {
        return job_fail(
            file->job, KNOLL_ERROR_INPUT,
            "%s: is cut short, or has lost its place in a name such as N44W072.hgt; download it again",
            file->request.name);
    }
    if (!state->dataset) {
        return job_fail(file->job, KNOLL_ERROR_INPUT, "%s: is damaged, or in no format that Knoll reads; %s",
                        file->request.name,
                        file->request.raw ? "if it holds bare samples, give --size WxH"
                                          : "save it as PNG, JPEG, TIFF or EXR");
    }
    return api->GDALGetRasterCount(state->dataset) > 0 ||
           job_fail(file->job, KNOLL_ERROR_INPUT,
                    "%s: holds several grids, or none; extract one with gdal_translate", file->request.name);
}

static void read_palette(gdal_state *state, GDALColorTableH table) {
    state->has_palette = true;
    state->file->facts.channels = 3;
    for (int i = 0; i < PALETTE_SIZE; i++) {
        const GDALColorEntry *colour = state->api.GDALGetColorEntry(table, i);
        if (colour) {
            memcpy(state->palette[i], (uint8_t[]){colour->c1, colour->c2, colour->c3, colour->c4}, 4);
            state->file->facts.channels = colour->c4 < UINT8_MAX ? 4 : state->file->facts.channels;
        }
    }
}

static void read_channels(gdal_state *state, GDALRasterBandH first) {
    const gdal_api *api = &state->api;
    raster *file = state->file;
    raster_facts *facts = &file->facts;
    facts->type = SAMPLE_F64;
    for (int type = 0; type < COUNT_OF(gdal_types); type++) {
        facts->type = api->GDALGetRasterDataType(first) == gdal_types[type] ? (sample_type)type : facts->type;
    }
    // GDAL gives a list of points the narrowest type that holds its numbers, which says nothing of their
    // scale.
    if (facts->type < SAMPLE_I32 &&
        strcmp(api->GDALGetDriverShortName(api->GDALGetDatasetDriver(state->dataset)), "XYZ") == 0) {
        facts->type = SAMPLE_I32;
    }
    int bands = api->GDALGetRasterCount(state->dataset);
    int mask_flags = api->GDALGetMaskFlags(first);
    bool is_colour = bands >= 3 && (facts->type == SAMPLE_U8 ||
                                    api->GDALGetRasterColorInterpretation(first) == GCI_RedBand);
    bool has_alpha = bands == 2 && api->GDALGetRasterColorInterpretation(
                                       api->GDALGetRasterBand(state->dataset, 2)) == GCI_AlphaBand;
    facts->channels = is_colour || has_alpha ? MIN(bands, 4) : 1;
    if (facts->channels < bands) {
        job_note(file->job, KNOLL_NOTE_INFO, "%s: using the first %d of its %d bands", file->request.name,
                 facts->channels, bands);
    }
    GDALColorTableH table = api->GDALGetRasterColorTable(first);
    if (table && bands == 1 && facts->type == SAMPLE_U8) {
        read_palette(state, table);
        facts->tags.has_nodata = false;
    } else if (file->request.raw && facts->channels == 1 && mask_flags == GMF_PER_DATASET) {
        state->has_void_mask = true;
        facts->type = SAMPLE_F32;
    }
}

static bool describe(void *context) {
    gdal_state *state = context;
    const gdal_api *api = &state->api;
    raster *file = state->file;
    if (!open_dataset(state) ||
        !raster_set_size(file, api->GDALGetRasterXSize(state->dataset),
                         api->GDALGetRasterYSize(state->dataset)) ||
        (file->request.raw && !gdal_dataset_tags(api, file, state->dataset, &file->facts.tags))) {
        return false;
    }
    snprintf(file->facts.format, sizeof file->facts.format, "%s",
             api->GDALGetDriverLongName(api->GDALGetDatasetDriver(state->dataset)));
    GDALRasterBandH first = api->GDALGetRasterBand(state->dataset, 1);
    read_channels(state, first);
    int block_width = 0, block_height = 0;
    api->GDALGetBlockSize(first, &block_width, &block_height);
    raster_use_strips(file, MAX(block_height, 1), STRIP_BYTES);
    return ascii_grid_check(api, file, state->dataset, state->name.text);
}

static bool read_band(const gdal_state *state, GDALRasterBandH band, sample_type type, void *samples,
                      int pixel_size) {
    const gdal_api *api = &state->api;
    rect block = state->block;
    CPLErr result = api->GDALRasterIO(band, GF_Read, 0, block.y, block.width, block.height, samples,
                                      block.width, block.height, gdal_types[type], pixel_size, 0);
    // A VRT whose source is missing can report the error and still succeed, with zeros.
    return (result == CE_None && api->CPLGetLastErrorType() < CE_Failure) || fail_as_gdal_says(state);
}

static bool apply_void_mask(const gdal_state *state, size_t count) {
    SCOPED uint8_t *is_valid = ALLOC(state->file->job, uint8_t, count);
    GDALRasterBandH mask = state->api.GDALGetMaskBand(state->api.GDALGetRasterBand(state->dataset, 1));
    if (!is_valid || !read_band(state, mask, SAMPLE_U8, is_valid, 1)) {
        return false;
    }
    float *values = (float *)state->samples;
    for (size_t i = 0; i < count; i++) {
        values[i] = is_valid[i] ? values[i] : NAN;
    }
    return true;
}

static bool read_bands(void *context) {
    const gdal_state *state = context;
    const raster_facts *facts = &state->file->facts;
    int size = (int)sample_types[facts->type].size;
    int bands = state->has_palette ? 1 : facts->channels;
    for (int i = 0; i < bands; i++) {
        if (!read_band(state, state->api.GDALGetRasterBand(state->dataset, i + 1), facts->type,
                       state->samples + i * size, facts->channels * size)) {
            return false;
        }
    }
    // No strip is read twice, and GDAL's cache is outside the memory budget.
    for (int i = 0; i < bands; i++) {
        state->api.GDALFlushRasterCache(state->api.GDALGetRasterBand(state->dataset, i + 1));
    }
    size_t count = (size_t)state->block.width * state->block.height;
    for (size_t i = 0; state->has_palette && i < count; i++) {
        uint8_t *pixel = state->samples + i * facts->channels;
        memcpy(pixel, state->palette[*pixel], facts->channels);
    }
    return !state->has_void_mask || apply_void_mask(state, count);
}

static bool read_block(raster *file, rect block, int, uint8_t *samples) {
    gdal_state *state = file->state;
    state->block = block;
    state->samples = samples;
    return gdal_call(file->job, &state->api, read_bands, state);
}

static bool close_dataset(void *context) {
    const gdal_state *state = context;
    if (state->dataset) {
        state->api.GDALClose(state->dataset);
    }
    if (state->file->request.contents) {
        state->api.VSIUnlink(state->name.text);
    }
    return true;
}

static void close_gdal(raster *file) {
    gdal_state *state = file->state;
    gdal_call(file->job, &state->api, close_dataset, state);
}

bool gdal_open(raster *file) {
    gdal_state *state = file->state = ALLOC(file->job, gdal_state, 1);
    if (!state || !gdal_load(file->job, &state->api)) {
        return false;
    }
    state->file = file;
    file->read = read_block;
    file->close = close_gdal;
    file->is_serial = true;
    return gdal_call(file->job, &state->api, describe, state);
}

static bool read_tags_only(void *context) {
    gdal_state *state = context;
    bool read = open_dataset(state) &&
                gdal_dataset_tags(&state->api, state->file, state->dataset, &state->file->facts.tags);
    close_dataset(state);
    return read;
}

bool gdal_read_tags(raster *file) {
    gdal_state state = {.file = file};
    return gdal_load(file->job, &state.api) && gdal_call(file->job, &state.api, read_tags_only, &state);
}
