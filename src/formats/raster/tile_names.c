#include "formats/raster/tile_names.h"

#include "formats/geotiff_tags.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { MAX_DIGITS = 8, MAX_ZOOM = 24 };

// Reads "x12" or "y3" at `*text`, and moves past it.
static bool read_index(const char **text, char axis, int *index) {
    size_t digits = tolower((unsigned char)**text) == axis ? strspn(*text + 1, DIGITS) : 0;
    if (digits == 0 || digits > MAX_DIGITS) {
        return false;
    }
    *index = (int)strtol(*text + 1, NULL, 10);
    *text += 1 + digits;
    *text += strspn(*text, "_- ");
    return true;
}

bool tile_name_position(const char *name, int *column, int *row, path *series) {
    name = path_base_name(name);
    for (const char *start = name; *start; start++) {
        const char *x_first = start, *y_first = start;
        const char *end = read_index(&x_first, 'x', column) && read_index(&x_first, 'y', row)   ? x_first
                          : read_index(&y_first, 'y', row) && read_index(&y_first, 'x', column) ? y_first
                                                                                                : NULL;
        if (end) {
            *series = path_format("%.*s*%s", (int)(start - name), name, end);
            return true;
        }
    }
    return false;
}

knoll_encoding tile_name_encoding(const char *name) {
    static const char *const terrain_rgb[] = {"terrain-rgb", "terrain_rgb", "terrainrgb"};
    path rest = path_format("%s", name);
    char *part = (char *)path_base_name(rest.text);
    while (part > rest.text && isdigit((unsigned char)*part)) {
        part[-1] = '\0';
        part = (char *)path_base_name(rest.text);
    }
    for (int i = 0; i < COUNT_OF(terrain_rgb); i++) {
        if (strcasestr(part, terrain_rgb[i])) {
            return KNOLL_ENCODING_TERRAIN_RGB;
        }
    }
    return strcasestr(part, "terrarium") ? KNOLL_ENCODING_TERRARIUM : KNOLL_ENCODING_AUTO;
}

// Reads the number that ends at `*end`, and moves back past it and the mark before it.
static bool read_number_before(const char *name, const char **end, long *number) {
    const char *start = *end;
    while (start > name && isdigit((unsigned char)start[-1])) {
        start--;
    }
    if (start == *end || *end - start > MAX_DIGITS) {
        return false;
    }
    *number = strtol(start, NULL, 10);
    *end = start > name && strchr("/_-", start[-1]) ? start - 1 : start;
    return true;
}

bool tile_name_web_place(const char *name, int side, raster_tags *tags) {
    const char *end = path_base_name(name);
    end += strcspn(end, "@.");
    long zoom = 0, x = 0, y = 0;
    if (!read_number_before(name, &end, &y) || !read_number_before(name, &end, &x) ||
        !read_number_before(name, &end, &zoom) || zoom > MAX_ZOOM || MAX(x, y) >= 1L << zoom) {
        return false;
    }
    double half_world = M_PI * WGS84_RADIUS_M;
    double span = ldexp(2.0 * half_world, -(int)zoom);
    *tags = (raster_tags){
        .place = {.is_placed = true,
                  .corner = {(double)x * span - half_world, half_world - (double)y * span},
                  .column_step = {span / side, 0.0},
                  .row_step = {0.0, -span / side},
                  .keys = {.directory_count = 4 * KEY_SIZE,
                           .directory = {1, 1, 0, 3, // the version, and the number of keys
                                         KEY_MODEL, 0, 1, MODEL_PROJECTED,     //
                                         KEY_RASTER_TYPE, 0, 1, PIXEL_IS_AREA, //
                                         KEY_PROJECTED_CRS, 0, 1, EPSG_WEB_MERCATOR}}},
        .crs = CRS_MERCATOR,
        .crs_name = "Web Mercator",
        .map_unit = 1.0,
        .radius_m = WGS84_RADIUS_M,
        .flattening = WGS84_FLATTENING,
    };
    return true;
}
