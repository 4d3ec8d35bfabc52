// GeoTIFF tags, for the usual files: metres or degrees, unscaled. Loading GDAL and its database of
// coordinate systems takes longer than reading most of them.
#include "formats/raster/tiff_handle.h"

#include "formats/geotiff_tags.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// False if they do not fit.
static bool read_keys(const tiff_handle *handle, geo_keys *keys) {
    const uint16_t *directory = NULL;
    const double *numbers = NULL;
    const char *text = "";
    size_t directory_count = tiff_extra_tag(handle, TAG_GEO_DIRECTORY, TIFF_SHORT, (void *)&directory);
    size_t number_count = tiff_extra_tag(handle, TAG_GEO_NUMBERS, TIFF_DOUBLE, (void *)&numbers);
    size_t text_size = tiff_extra_tag(handle, TAG_GEO_TEXT, TIFF_ASCII, (void *)&text);
    *keys = (geo_keys){0};
    if (directory_count > COUNT_OF(keys->directory) || number_count > COUNT_OF(keys->numbers) ||
        text_size >= sizeof keys->text) {
        return false;
    }
    for (; keys->directory_count < (int)directory_count; keys->directory_count++) {
        keys->directory[keys->directory_count] = directory[keys->directory_count];
    }
    for (; keys->number_count < (int)number_count; keys->number_count++) {
        keys->numbers[keys->number_count] = numbers[keys->number_count];
    }
    snprintf(keys->text, sizeof keys->text, "%.*s", (int)text_size, text);
    return true;
}

bool tiff_read_keys(job *job, const char *name, bytes contents, geo_keys *keys) {
    raster file = {.job = job, .request = {.name = name, .contents = &contents}, .size = contents.size};
    tiff_api api;
    ON_EXIT(tiff_handle_close) tiff_handle handle = {0};
    if (!tiff_load(job, &api) || !tiff_handle_open(&handle, &api, &file)) {
        return false;
    }
    if (!read_keys(&handle, keys)) {
        job_note(job, KNOLL_NOTE_WARNING, "%s: its coordinate system is too long to pass on to the results",
                 name);
    }
    return true;
}

static uint16_t *find_key(geo_keys *keys, int id) {
    for (int at = KEY_SIZE; at + KEY_SIZE <= keys->directory_count; at += KEY_SIZE) {
        if (keys->directory[at + KEY_ID] == id) {
            return &keys->directory[at];
        }
    }
    return NULL;
}

// 0 if it is absent.
static int key_value(geo_keys *keys, int id) {
    const uint16_t *key = find_key(keys, id);
    return key && key[KEY_LOCATION] == 0 ? key[KEY_VALUE] : 0;
}

static void name_crs(raster_tags *tags, int code_key, int citation_key) {
    geo_keys *keys = &tags->place.keys;
    const uint16_t *citation = find_key(keys, citation_key);
    int code = key_value(keys, code_key);
    if (citation && citation[KEY_LOCATION] == TAG_GEO_TEXT && citation[KEY_VALUE] < strlen(keys->text)) {
        const char *text = keys->text + citation[KEY_VALUE];
        snprintf(tags->crs_name, sizeof tags->crs_name, "%.*s", (int)strcspn(text, "|\r\n"), text);
    } else {
        snprintf(tags->crs_name, sizeof tags->crs_name, code == USER_DEFINED ? "unnamed" : "EPSG:%d", code);
    }
}

static bool may_be_mercator(geo_keys *keys) {
    static const int codes[] = {3395, 3785, 3832, EPSG_WEB_MERCATOR};
    bool found = key_value(keys, KEY_PROJECTION_METHOD) == METHOD_MERCATOR ||
                 (strcasestr(keys->text, "Mercator") && !strcasestr(keys->text, "Transverse"));
    for (int i = 0; i < COUNT_OF(codes); i++) {
        found |= key_value(keys, KEY_PROJECTED_CRS) == codes[i];
    }
    return found;
}

static bool read_crs(raster_tags *tags) {
    geo_keys *keys = &tags->place.keys;
    if (key_value(keys, KEY_VERTICAL_UNIT) == EPSG_METRE) {
        tags->height_unit_m = 1.0;
    } else if (find_key(keys, KEY_VERTICAL_CRS) || find_key(keys, KEY_VERTICAL_UNIT)) {
        return false;
    }
    switch (key_value(keys, KEY_MODEL)) {
    case MODEL_PROJECTED:
        tags->crs = CRS_PROJECTED;
        tags->map_unit = 1.0;
        name_crs(tags, KEY_PROJECTED_CRS, KEY_CITATION);
        return key_value(keys, KEY_LINEAR_UNIT) == EPSG_METRE && !may_be_mercator(keys);
    case MODEL_GEOGRAPHIC:
        tags_use_degrees(tags);
        name_crs(tags, KEY_GEOGRAPHIC_CRS, KEY_GEOGRAPHIC_CITATION);
        // EPSG's codes are all on Earth, whose ellipsoids differ too little to matter here.
        return key_value(keys, KEY_ANGULAR_UNIT) == EPSG_DEGREE &&
               key_value(keys, KEY_GEOGRAPHIC_CRS) != USER_DEFINED;
    default:
        return keys->directory_count == 0;
    }
}

static bool read_place(const tiff_handle *handle, georeference *place) {
    const double *scale = NULL, *tie = NULL, *matrix = NULL;
    size_t scale_count = tiff_extra_tag(handle, TAG_PIXEL_SCALE, TIFF_DOUBLE, (void *)&scale);
    size_t tie_count = tiff_extra_tag(handle, TAG_TIEPOINTS, TIFF_DOUBLE, (void *)&tie);
    size_t matrix_count = tiff_extra_tag(handle, TAG_TRANSFORMATION, TIFF_DOUBLE, (void *)&matrix);
    if (scale_count != 3 || tie_count != 6 || matrix_count != 0) {
        return scale_count + tie_count + matrix_count == 0;
    }
    place->is_placed = true;
    place->column_step[0] = scale[0];
    place->row_step[1] = -scale[1];

    uint16_t *raster_type = find_key(&place->keys, KEY_RASTER_TYPE);
    double inset = 0.0;
    if (raster_type && raster_type[KEY_VALUE] == PIXEL_IS_POINT) {
        raster_type[KEY_VALUE] = PIXEL_IS_AREA;
        inset = 0.5;
    }
    place->corner[0] = tie[3] - (tie[0] + inset) * scale[0];
    place->corner[1] = tie[4] + (tie[1] + inset) * scale[1];
    bool scales_heights =
        find_key(&place->keys, KEY_VERTICAL_CRS) && ((scale[2] != 0.0 && scale[2] != 1.0) || tie[5] != 0.0);
    return scale[0] > 0.0 && scale[1] > 0.0 && !scales_heights;
}

static void read_nodata(const tiff_handle *handle, raster_tags *tags) {
    const char *text = NULL;
    size_t size = tiff_extra_tag(handle, TAG_GDAL_NODATA, TIFF_ASCII, (void *)&text);
    locale_t plain = size > 0 ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (plain) {
        char number[64], *end = NULL;
        snprintf(number, sizeof number, "%.*s", (int)MIN(size, sizeof number), text);
        tags->nodata = strtod_l(number, &end, plain);
        tags->has_nodata = end != number;
        freelocale(plain);
    }
}

bool tiff_read_tags(const tiff_handle *handle, raster_tags *tags) {
    static const char *const roles[] = {"role=\"scale\"", "role=\"offset\"", "role=\"unittype\""};
    const char *metadata = "";
    size_t size = tiff_extra_tag(handle, TAG_GDAL_METADATA, TIFF_ASCII, (void *)&metadata);
    for (int i = 0; i < COUNT_OF(roles); i++) {
        if (memmem(metadata, size, roles[i], strlen(roles[i]))) {
            return false;
        }
    }
    read_nodata(handle, tags);
    return read_keys(handle, &tags->place.keys) && read_place(handle, &tags->place) && read_crs(tags);
}
