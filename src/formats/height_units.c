#include "formats/height_units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_CELL_M 1.0

// Without a scale, full height is this share of the longer side: mountainous, but walkable.
#define DEFAULT_RELIEF_SHARE 0.15

// Floats that pass 0 to 1 by no more than this, as filters leave them, are still shares of a range.
#define UNIT_RANGE_SLACK 0.1

// A cell with no coordinate system that is smaller than this is in degrees, if its place allows.
#define LARGEST_DEGREE_CELL 0.02

bool heights_are_absolute(const grid *grid) {
    const raster_facts *facts = &grid->facts;
    return facts->tags.place.is_placed || facts->tags.has_scale || encoding_is_packed(grid->encoding) ||
           facts->type == SAMPLE_I16 || facts->type == SAMPLE_I32;
}

static bool looks_like_degrees(const raster_facts *facts) {
    const georeference *place = &facts->tags.place;
    double south = place->corner[1] + facts->height * place->row_step[1];
    bool starts_at_origin = fabs(place->corner[0]) + fabs(south) < 2.0 * place->column_step[0];
    return place->column_step[0] < LARGEST_DEGREE_CELL && fabs(place->corner[0]) <= 360.0 &&
           fmax(fabs(place->corner[1]), fabs(south)) <= 91.0 && !starts_at_origin;
}

// The ground that one map unit covers east and north, at the middle of the map.
static void metres_per_unit(const raster_tags *tags, double middle_y, double metres[2]) {
    metres[0] = metres[1] = tags->crs == CRS_UNKNOWN ? 1.0 : tags->map_unit;
    if (tags->crs != CRS_GEOGRAPHIC && tags->crs != CRS_MERCATOR) {
        return;
    }
    double latitude = middle_y * tags->map_unit;
    if (tags->crs == CRS_MERCATOR) {
        latitude = atan(sinh(latitude / tags->radius_m));
        metres[0] /= tags->radius_m;
        metres[1] *= cos(latitude) / tags->radius_m;
    }
    // Radians to metres, by the ellipsoid's two radii of curvature.
    double eccentricity_squared = tags->flattening * (2.0 - tags->flattening);
    double w = sqrt(1.0 - eccentricity_squared * sin(latitude) * sin(latitude));
    metres[0] *= tags->radius_m / w * cos(latitude);
    metres[1] *= tags->radius_m * (1.0 - eccentricity_squared) / (w * w * w);
    // The last digits differ between maths libraries.
    metres[0] = (float)metres[0];
    metres[1] = (float)metres[1];
}

static void measure_cells(const height_source *source, heightmap *map) {
    const raster_facts *facts = &source->grid->facts;
    raster_tags tags = facts->tags;
    if (tags.crs == CRS_UNKNOWN && looks_like_degrees(facts)) {
        job_note(source->job, KNOLL_NOTE_INFO,
                 "%s: has no coordinate system; its cells look like degrees, and are taken so; --cell-size "
                 "sets them",
                 source->name);
        tags_use_degrees(&tags);
    }
    const double *column = tags.place.column_step, *row = tags.place.row_step;
    double metres[2];
    metres_per_unit(&tags, tags.place.corner[1] + (facts->width * column[1] + facts->height * row[1]) / 2.0,
                    metres);
    map->field.cell_x_m = hypot(column[0] * metres[0], column[1] * metres[1]);
    map->field.cell_z_m = hypot(row[0] * metres[0], row[1] * metres[1]);
    if (column[1] != 0.0) {
        job_note(source->job, KNOLL_NOTE_INFO,
                 "%s: its grid is turned %.1f degrees from the map's; its top row counts as north",
                 source->name, atan2(column[1], column[0]) * 180.0 / M_PI);
    }
}

static bool is_cell_size(double size_m) {
    return size_m >= HEIGHTMAP_MIN_CELL_M && size_m <= HEIGHTMAP_MAX_CELL_M;
}

bool find_cell_size(const height_source *source, heightmap *map) {
    const raster_tags *tags = &source->grid->facts.tags;
    const double *given = source->desc->cell_size_m;
    heightfield *field = &map->field;
    if (given[0] != 0.0) {
        field->cell_x_m = given[0];
        field->cell_z_m = given[1] != 0.0 ? given[1] : given[0];
    } else if (tags->place.is_placed) {
        measure_cells(source, map);
    } else {
        field->cell_x_m = field->cell_z_m = map->assumed.cell_size_m[0] = map->assumed.cell_size_m[1] =
            DEFAULT_CELL_M;
        job_note(source->job, KNOLL_NOTE_INFO, "%s: has no cell size; assumed %g m; --cell-size sets it",
                 source->name, DEFAULT_CELL_M);
    }
    if (!is_cell_size(field->cell_x_m) || !is_cell_size(field->cell_z_m)) {
        return job_fail(
            source->job, KNOLL_ERROR_INPUT,
            "%s: cells of %g by %g m are outside the limits of %g to %g m; give another --cell-size",
            source->name, field->cell_x_m, field->cell_z_m, HEIGHTMAP_MIN_CELL_M, HEIGHTMAP_MAX_CELL_M);
    }
    map->place = tags->place.is_placed
                     ? tags->place
                     : georeference_local(source->grid->facts.height, field->cell_x_m, field->cell_z_m);
    snprintf(map->coordinate_system, sizeof map->coordinate_system, "%s", tags->crs_name);
    return true;
}

static double height_unit(const height_source *source, heightmap *map) {
    static const double units_m[] = {
        [KNOLL_UNIT_METRES] = 1.0, [KNOLL_UNIT_FEET] = FOOT_M, [KNOLL_UNIT_US_FEET] = US_FOOT_M};
    const raster_tags *tags = &source->grid->facts.tags;
    if (source->desc->height_unit) {
        return units_m[source->desc->height_unit];
    }
    if (tags->height_unit_m > 0.0) {
        return tags->height_unit_m;
    }
    for (knoll_height_unit unit = KNOLL_UNIT_FEET; tags->crs == CRS_PROJECTED && unit <= KNOLL_UNIT_US_FEET;
         unit++) {
        if (fabs(tags->map_unit - units_m[unit]) < 1e-8) {
            map->assumed.height_unit = unit;
            job_note(source->job, KNOLL_NOTE_INFO,
                     "%s: names no unit for its heights; assumed feet, like its map; --height-unit sets it",
                     source->name);
            return units_m[unit];
        }
    }
    if (!heights_are_absolute(source->grid)) {
        map->assumed.height_unit = KNOLL_UNIT_METRES;
        job_note(source->job, KNOLL_NOTE_INFO,
                 "%s: its values pass 0 to 1, so they are taken as metres; --height-unit or --height-range "
                 "changes that",
                 source->name);
    }
    return 1.0;
}

static height_scale scale_to_range(sample_type type, const double range_m[2]) {
    const double *full = sample_types[type].full_scale;
    double factor = (range_m[1] - range_m[0]) / (full[1] - full[0]);
    return (height_scale){factor, range_m[0] - factor * full[0]};
}

static void assume_range(const height_source *source, heightmap *map) {
    const raster_facts *facts = &source->grid->facts;
    double relief_m = DEFAULT_RELIEF_SHARE * fmax((facts->width - 1) * map->field.cell_x_m,
                                                  (facts->height - 1) * map->field.cell_z_m);
    relief_m = fmin(relief_m < 10.0 ? relief_m : round(relief_m), HEIGHTMAP_MAX_HEIGHT_M);
    map->assumed.height_range_m[1] = relief_m;
    job_note(source->job, KNOLL_NOTE_INFO,
             "%s: has no height scale; assumed that 0 to %g is 0 to %g m; --height-range sets it",
             source->name, sample_types[facts->type].full_scale[1], relief_m);
}

bool find_height_scale(const height_source *source, heightmap *map, height_scale *scale) {
    const grid *grid = source->grid;
    const double *range_m = source->desc->height_range_m;
    const double *full = sample_types[grid->facts.type].full_scale;
    bool is_in_scale =
        map->lowest_m >= full[0] - UNIT_RANGE_SLACK && map->highest_m <= full[1] + UNIT_RANGE_SLACK;
    if (range_m[0] != 0.0 || range_m[1] != 0.0) {
        if (encoding_is_packed(grid->encoding)) {
            return job_fail(source->job, KNOLL_ERROR_INPUT,
                            "%s: %s is already in metres; leave out --height-range", source->name,
                            encoding_names[grid->encoding]);
        }
        *scale = scale_to_range(grid->facts.type, range_m);
        bool keeps_values = scale->factor == 1.0 && scale->offset_m == 0.0;
        if (!is_in_scale && !keeps_values) {
            job_note(source->job, KNOLL_NOTE_WARNING,
                     "%s: --height-range maps %g to %g, but its values run from %g to %g", source->name,
                     full[0], full[1], map->lowest_m, map->highest_m);
        }
    } else if (is_in_scale && !heights_are_absolute(grid) && !source->desc->height_unit) {
        assume_range(source, map);
        *scale = scale_to_range(grid->facts.type, map->assumed.height_range_m);
    } else {
        const raster_tags *tags = &grid->facts.tags;
        double unit_m = height_unit(source, map);
        *scale = tags->has_scale ? (height_scale){tags->scale * unit_m, tags->offset * unit_m}
                                 : (height_scale){unit_m, 0.0};
    }
    return true;
}
