// Position, units, scale and nodata, as GDAL understands them.
#include "formats/raster/gdal_call.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// 0 if the name is unknown.
static double unit_metres(const char *name) {
    static const struct {
        double metres;
        const char *names[8];
    } units[] = {
        {1.0, {"m", "metre", "metres", "meter", "meters"}},
        {FOOT_M, {"ft", "foot", "feet", "international foot"}},
        {US_FOOT_M, {"US survey foot", "US survey feet", "ftUS", "us-ft", "foot_us"}},
        {0.1, {"dm", "decimetre", "decimeter"}},
        {0.01, {"cm", "centimetre", "centimetres", "centimeter", "centimeters"}},
        {0.001, {"mm", "millimetre", "millimetres", "millimeter", "millimeters"}},
        {1000.0, {"km", "kilometre", "kilometres", "kilometer", "kilometers"}},
    };
    for (int i = 0; name && i < COUNT_OF(units); i++) {
        if (text_find(name, units[i].names) >= 0) {
            return units[i].metres;
        }
    }
    return 0.0;
}

static void read_place(const gdal_api *api, GDALDatasetH dataset, georeference *place) {
    double terms[6];
    if (api->GDALGetGeoTransform(dataset, terms) != CE_None) {
        return;
    }
    bool counts_pixels = terms[0] == 0.0 && terms[1] == 1.0 && terms[3] == 0.0 && terms[5] == 1.0;
    if (!counts_pixels || api->GDALGetSpatialRef(dataset)) {
        *place = (georeference){.is_placed = true,
                                .corner = {terms[0], terms[3]},
                                .column_step = {terms[1], terms[4]},
                                .row_step = {terms[2], terms[5]}};
    }
}

// Has GDAL write a GeoTIFF of one pixel, for the sake of its keys.
static bool read_keys(const gdal_api *api, const raster *file, OGRSpatialReferenceH crs, geo_keys *keys) {
    path name = path_format("/vsimem/knoll-keys-%p.tif", (const void *)keys);
    GDALDatasetH pixel =
        api->GDALCreate(api->GDALGetDriverByName("GTiff"), name.text, 1, 1, 1, GDT_Byte, NULL);
    if (!pixel) {
        return job_fail(file->job, KNOLL_ERROR_LIBRARY, "%s: GDAL cannot write GeoTIFFs", file->request.name);
    }
    api->GDALSetSpatialRef(pixel, crs);
    api->GDALClose(pixel);
    vsi_l_offset size = 0;
    uint8_t *data = api->VSIGetMemFileBuffer(name.text, &size, false);
    bool read = tiff_read_keys(file->job, file->request.name, (bytes){data, size}, keys);
    api->VSIUnlink(name.text);
    api->VSIUnlink(path_format("%s.aux.xml", name.text).text);
    return read;
}

// A Mercator that is true to scale elsewhere than on the equator is a local map, and needs no help.
static bool is_world_mercator(const gdal_api *api, OGRSpatialReferenceH crs) {
    const char *method = api->OSRGetAttrValue(crs, "PROJECTION", 0);
    return method && (strstr(method, "Mercator") == method || strstr(method, "Pseudo")) &&
           api->OSRGetProjParm(crs, SRS_PP_SCALE_FACTOR, 1.0, NULL) == 1.0 &&
           api->OSRGetProjParm(crs, SRS_PP_STANDARD_PARALLEL_1, 0.0, NULL) == 0.0 &&
           api->OSRGetProjParm(crs, SRS_PP_FALSE_NORTHING, 0.0, NULL) == 0.0;
}

static bool read_crs(const gdal_api *api, const raster *file, OGRSpatialReferenceH crs, raster_tags *tags) {
    const char *name = api->OSRGetName(crs);
    snprintf(tags->crs_name, sizeof tags->crs_name, "%s", name ? name : "unnamed");
    tags->crs = api->OSRIsGeographic(crs)     ? CRS_GEOGRAPHIC
                : is_world_mercator(api, crs) ? CRS_MERCATOR
                                              : CRS_PROJECTED;
    tags->map_unit =
        tags->crs == CRS_GEOGRAPHIC ? api->OSRGetAngularUnits(crs, NULL) : api->OSRGetLinearUnits(crs, NULL);
    tags->radius_m = api->OSRGetSemiMajor(crs, NULL);
    tags->flattening = 1.0 - api->OSRGetSemiMinor(crs, NULL) / tags->radius_m;
    if (tags->height_unit_m == 0.0 && api->OSRIsVertical(crs)) {
        tags->height_unit_m = api->OSRGetTargetLinearUnits(crs, "VERT_CS", NULL);
    }
    return read_keys(api, file, crs, &tags->place.keys);
}

// GDAL overlooks a .prj beside a picture, and one with a byte order mark.
static bool read_prj(const gdal_api *api, const raster *file, raster_tags *tags) {
    path name = raster_sidecar(file->request.name, ".prj");
    char **lines = name.text[0] ? api->CSLLoad(name.text) : NULL;
    if (!lines) {
        return true;
    }
    const char *first = lines[0] + byte_order_mark_size(lines[0]);
    memmove(lines[0], first, strlen(first) + 1);
    OGRSpatialReferenceH crs = api->OSRNewSpatialReference(NULL);
    bool read = api->OSRImportFromESRI(crs, lines) != OGRERR_NONE || read_crs(api, file, crs, tags);
    api->OSRRelease(crs);
    api->CSLDestroy(lines);
    return read;
}

bool gdal_dataset_tags(const gdal_api *api, const raster *file, GDALDatasetH dataset, raster_tags *tags) {
    *tags = (raster_tags){0};
    GDALRasterBandH band = api->GDALGetRasterBand(dataset, 1);
    int has_nodata = 0;
    tags->nodata = api->GDALGetRasterNoDataValue(band, &has_nodata);
    tags->has_nodata = has_nodata;
    tags->scale = api->GDALGetRasterScale(band, NULL);
    tags->offset = api->GDALGetRasterOffset(band, NULL);
    tags->has_scale =
        isnormal(tags->scale) && isfinite(tags->offset) && (tags->scale != 1.0 || tags->offset != 0.0);
    tags->height_unit_m = unit_metres(api->GDALGetRasterUnitType(band));
    read_place(api, dataset, &tags->place);

    OGRSpatialReferenceH crs = api->GDALGetSpatialRef(dataset);
    return !tags->place.is_placed || (crs ? read_crs(api, file, crs, tags) : read_prj(api, file, tags));
}
