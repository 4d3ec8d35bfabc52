#include "formats/raster/tiff_handle.h"

#include <stdio.h>
#include <string.h>

static tmsize_t read_bytes(thandle_t context, void *buffer, tmsize_t size) {
    tiff_handle *handle = context;
    size_t count = raster_read_bytes(handle->file, handle->offset, buffer, size);
    handle->offset += count;
    return (tmsize_t)count;
}

static tmsize_t write_nothing(thandle_t, void *, tmsize_t) {
    return -1;
}

static toff_t file_size(thandle_t context) {
    return ((const tiff_handle *)context)->file->size;
}

static toff_t seek(thandle_t context, toff_t offset, int from) {
    tiff_handle *handle = context;
    handle->offset = offset + (from == SEEK_CUR ? handle->offset : from == SEEK_END ? file_size(context) : 0);
    return handle->offset;
}

static int close_nothing(thandle_t) {
    return 0;
}

static int on_error(TIFF *, void *context, const char *, const char *format, va_list arguments) {
    tiff_handle *handle = context;
    if (handle->offset < handle->file->size) {
        vsnprintf(handle->error, sizeof handle->error, format, arguments);
    }
    return 1;
}

static int on_warning(TIFF *, void *, const char *, const char *, va_list) {
    return 1;
}

bool tiff_load(job *job, tiff_api *api) {
    return library_load(job, TIFF_SONAME, "reading TIFF files", TIFF_FUNCTIONS(LIBRARY_NAME), api);
}

bool tiff_handle_open(tiff_handle *handle, const tiff_api *api, const raster *file) {
    *handle = (tiff_handle){.api = api, .file = file, .error = "it ends early"};
    TIFFOpenOptions *options = api->TIFFOpenOptionsAlloc();
    if (!options) {
        return job_fail(file->job, KNOLL_ERROR_MEMORY, "%s: out of memory", file->request.name);
    }
    api->TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, handle);
    api->TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
    api->TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)file->job->run.memory_bytes);
    handle->tiff = api->TIFFClientOpenExt(path_base_name(file->request.name), "rm", handle, read_bytes,
                                          write_nothing, seek, close_nothing, file_size, NULL, NULL, options);
    api->TIFFOpenOptionsFree(options);
    return handle->tiff || raster_damaged(file, handle->error);
}

void tiff_handle_close(tiff_handle *handle) {
    if (handle->tiff) {
        handle->api->TIFFClose(handle->tiff);
        handle->tiff = NULL;
    }
}

// How a tag is fetched changes once GDAL, in the same process, has described it to libtiff.
size_t tiff_extra_tag(const tiff_handle *handle, uint32_t tag, TIFFDataType type,
                      const void *pointer_to_values) {
    const tiff_api *api = handle->api;
    const TIFFField *field = api->TIFFFindField(handle->tiff, tag, TIFF_ANY);
    if (!field || api->TIFFFieldDataType(field) != type) {
        return 0;
    }
    if (!api->TIFFFieldPassCount(field)) {
        bool found = type == TIFF_ASCII && api->TIFFGetField(handle->tiff, tag, pointer_to_values);
        return found ? strlen(*(const char *const *)pointer_to_values) : 0;
    }
    if (api->TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
        uint32_t count = 0;
        return api->TIFFGetField(handle->tiff, tag, &count, pointer_to_values) ? count : 0;
    }
    uint16_t count = 0;
    return api->TIFFGetField(handle->tiff, tag, &count, pointer_to_values) ? count : 0;
}
