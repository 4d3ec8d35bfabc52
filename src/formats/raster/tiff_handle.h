// A libtiff handle on a raster's bytes. Each thread needs its own.
#pragma once

#include "base/library.h"
#include "formats/raster/formats.h"

#include <tiffio.h>

// clang-format off
#define TIFF_FUNCTIONS(X) \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR) \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFOpenOptionsSetMaxSingleMemAlloc) X(TIFFClientOpenExt) \
    X(TIFFClose) X(TIFFGetField) X(TIFFGetFieldDefaulted) X(TIFFFindField) X(TIFFFieldDataType) \
    X(TIFFFieldPassCount) X(TIFFFieldReadCount) X(TIFFIsTiled) X(TIFFIsCODECConfigured) X(TIFFNumberOfStrips) \
    X(TIFFNumberOfTiles) X(TIFFGetStrileByteCount) X(TIFFReadEncodedStrip) X(TIFFReadEncodedTile) \
    X(TIFFComputeTile) X(TIFFReadDirectory)
// clang-format on

typedef struct tiff_api {
    TIFF_FUNCTIONS(LIBRARY_POINTER)
} tiff_api;

typedef struct tiff_handle {
    const tiff_api *api;
    const raster *file;
    TIFF *tiff;
    uint64_t offset;
    char error[256]; // libtiff's last, unless it had run off the file's end
} tiff_handle;

bool tiff_load(job *job, tiff_api *api);

// The handle must not move while it is open. A zeroed one can be closed.
bool tiff_handle_open(tiff_handle *handle, const tiff_api *api, const raster *file);
void tiff_handle_close(tiff_handle *handle);

// The values of a tag that libtiff itself does not know, if it has that type. Returns their count.
size_t tiff_extra_tag(const tiff_handle *handle, uint32_t tag, TIFFDataType type,
                      const void *pointer_to_values);

// False if the file has tags whose meaning only GDAL knows.
bool tiff_read_tags(const tiff_handle *handle, raster_tags *tags);
