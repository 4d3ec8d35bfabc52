// The only way into GDAL: loaded on demand, silent, and cut off from the network.
#pragma once

#include "base/library.h"
#include "formats/raster/formats.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <ogr_srs_api.h>

// clang-format off
#define GDAL_FUNCTIONS(X) \
    X(GDALAllRegister) X(CPLPushErrorHandlerEx) X(CPLPopErrorHandler) X(CPLQuietErrorHandler) \
    X(CPLGetLastErrorType) X(CPLGetLastErrorMsg) X(CPLSetThreadLocalConfigOption) X(CSLLoad) X(CSLDestroy) \
    X(VSIReadDirRecursive) X(VSIFileFromMemBuffer) X(VSIGetMemFileBuffer) X(VSIFCloseL) X(VSIUnlink) \
    X(VSIFOpenL) X(VSIFReadL) X(GDALGetDriverShortName) X(GDALGetFileList) \
    X(GDALOpenEx) X(GDALClose) X(GDALCreate) X(GDALGetDriverByName) X(GDALGetDatasetDriver) \
    X(GDALGetDriverLongName) X(GDALGetRasterXSize) X(GDALGetRasterYSize) X(GDALGetRasterCount) \
    X(GDALGetRasterBand) X(GDALGetRasterDataType) X(GDALGetBlockSize) X(GDALGetRasterColorInterpretation) \
    X(GDALGetRasterColorTable) X(GDALGetColorEntry) X(GDALGetMaskFlags) X(GDALGetMaskBand) X(GDALRasterIO) \
    X(GDALFlushRasterCache) X(GDALGetRasterNoDataValue) X(GDALGetRasterScale) X(GDALGetRasterOffset) \
    X(GDALGetRasterUnitType) X(GDALGetGeoTransform) X(GDALGetSpatialRef) X(GDALSetSpatialRef) \
    X(OSRNewSpatialReference) X(OSRRelease) X(OSRImportFromESRI) X(OSRGetName) X(OSRIsGeographic) X(OSRIsVertical) \
    X(OSRGetAngularUnits) X(OSRGetLinearUnits) X(OSRGetTargetLinearUnits) X(OSRGetSemiMajor) X(OSRGetSemiMinor) \
    X(OSRGetAttrValue) X(OSRGetProjParm)
// clang-format on

typedef struct gdal_api {
    GDAL_FUNCTIONS(LIBRARY_POINTER)
} gdal_api;

bool gdal_load(job *job, gdal_api *api);

// Runs `task` on a thread that cannot open a socket, and waits for it.
bool gdal_call(job *job, const gdal_api *api, bool (*task)(void *context), void *context);

// For tasks.
bool gdal_dataset_tags(const gdal_api *api, const raster *file, GDALDatasetH dataset, raster_tags *tags);

// For tasks: refuses a text grid that GDAL would misread, or a VRT that has one among its sources.
bool ascii_grid_check(const gdal_api *api, const raster *file, GDALDatasetH dataset, const char *gdal_name);

// How many bytes of a Unicode byte order mark `text` starts with.
size_t byte_order_mark_size(const char *text);
