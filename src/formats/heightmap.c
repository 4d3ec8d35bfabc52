#include "formats/heightmap.h"

#include "formats/height_repair.h"
#include "formats/height_units.h"
#include "formats/recipe.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool check_desc(job *job, const char *name, const knoll_heightmap_desc *desc) {
    const double *range_m = desc->height_range_m;
    bool is_valid = (range_m[0] < range_m[1] || (range_m[0] == 0.0 && range_m[1] == 0.0)) &&
                    (desc->size[0] > 0 ? desc->size[1] > 0 : desc->size[0] == 0) &&
                    (unsigned)desc->height_unit <= KNOLL_UNIT_US_FEET &&
                    (unsigned)desc->encoding <= KNOLL_ENCODING_ALPHA &&
                    (unsigned)desc->sample_type <= KNOLL_SAMPLE_F32 &&
                    (unsigned)desc->byte_order <= KNOLL_BYTE_ORDER_BIG;
    return is_valid || job_fail(job, KNOLL_ERROR_ARGUMENT,
                                "%s: the height range must rise, the size must be positive, and each choice "
                                "must be a known one",
                                name);
}

static void keep_summary(heightmap *map, const value_summary *summary) {
    map->lowest_m = summary->lowest;
    map->highest_m = summary->highest;
    map->nodata_count = summary->void_count;
}

static bool change_values(job *job, heightmap *map, const value_change *change) {
    value_summary summary;
    bool changed = heights_summarise(job, &map->field.metres, change, &summary);
    keep_summary(map, &summary);
    return changed;
}

static bool find_voids(const height_source *source, heightmap *map) {
    job *job = source->job;
    plane *values = &map->field.metres;
    value_summary summary;
    if (!heights_summarise(job, values, NULL, &summary)) {
        return false;
    }
    keep_summary(map, &summary);

    // In a share of a range, 0 and full scale are heights like any other.
    bool may_have_fill =
        heights_are_absolute(source->grid) ||
        (!sample_types[source->grid->facts.type].is_integer && summary.highest - summary.lowest > 2.0f);
    float fill = NAN;
    if (may_have_fill && !source->desc->has_nodata &&
        !heights_find_void_value(job, values, &summary, &fill)) {
        return false;
    }
    if (!isnan(fill) && !change_values(job, map, &(value_change){fill, 1.0, 0.0})) {
        return false;
    }
    uint64_t count = (uint64_t)values->width * values->height;
    if (map->nodata_count == count) {
        return job_fail(
            job, KNOLL_ERROR_INPUT,
            "%s: every sample is nodata; export another area, or give --nodata none if the value is a height",
            source->name);
    }
    if (!isnan(fill)) {
        // As a setting it would replace the tag, whose voids would then be lost.
        map->assumed.has_nodata = !source->grid->facts.tags.has_nodata;
        map->assumed.nodata = fill;
        job_note(
            job, KNOLL_NOTE_WARNING,
            "%s: %" PRIu64
            " samples of %g meet the ground in cliffs, so they are taken as nodata; --nodata none keeps them",
            source->name, map->nodata_count - summary.void_count, fill);
    } else if (map->nodata_count > 0) {
        job_note(job, KNOLL_NOTE_INFO, "%s: %" PRIu64 " samples (%.3g%%) are nodata", source->name,
                 map->nodata_count, 100.0 * (double)map->nodata_count / (double)count);
    }
    return true;
}

static bool convert_to_metres(const height_source *source, heightmap *map) {
    job *job = source->job;
    const grid *grid = source->grid;
    height_scale scale;
    if (!find_height_scale(source, map, &scale)) {
        return false;
    }
    bool is_packed = encoding_is_packed(grid->encoding);
    double step = is_packed ? (grid->encoding == KNOLL_ENCODING_TERRARIUM ? 1.0 / 256.0 : 0.1)
                            : sample_types[grid->facts.type].is_integer;
    map->step_m = fabs(step * scale.factor);

    bool has_terraces = grid->facts.type == SAMPLE_U8 && !is_packed;
    if (has_terraces) {
        job_note(job, KNOLL_NOTE_WARNING,
                 "%s: 8-bit heights rise in steps of %.3g m, smoothed by at most half a step; 16-bit or "
                 "float keeps more detail",
                 source->name, map->step_m);
        if (!heights_smooth_terraces(job, &map->field.metres)) {
            return false;
        }
    }
    bool changes = has_terraces || scale.factor != 1.0 || scale.offset_m != 0.0;
    if (changes && !change_values(job, map, &(value_change){NAN, scale.factor, scale.offset_m})) {
        return false;
    }
    float furthest_m = -map->lowest_m > map->highest_m ? map->lowest_m : map->highest_m;
    return fabsf(furthest_m) <= HEIGHTMAP_MAX_HEIGHT_M ||
           job_fail(
               job, KNOLL_ERROR_INPUT,
               "%s: a height of %.9g m is past the limit of %.0f m; if it marks voids, give it as --nodata",
               source->name, furthest_m, HEIGHTMAP_MAX_HEIGHT_M);
}

static void name_format(const grid *grid, heightmap *map) {
    const raster_facts *facts = &grid->facts;
    const char *samples =
        encoding_is_packed(grid->encoding) ? encoding_names[grid->encoding] : sample_types[facts->type].name;
    if (grid->tile_count > 1) {
        snprintf(map->format, sizeof map->format, "%d tiles of %s, %s", grid->tile_count, facts->format,
                 samples);
    } else {
        snprintf(map->format, sizeof map->format, "%s, %s", facts->format, samples);
    }
}

bool heightmap_read(job *job, const char *name, const knoll_heightmap_desc *desc, heightmap *map) {
    *map = (heightmap){0};
    if (name && recipe_is_named(name)) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: is a recipe; name its heightmap, or bake it first",
                        name);
    }
    knoll_heightmap_desc defaults = knoll_heightmap_defaults();
    desc = desc ? desc : &defaults;
    grid grid = {0};
    bool read =
        check_desc(job, name, desc) && job_stage(job, "read", 1) && grid_read(job, name, desc, true, &grid);
    map->field.metres = grid.values;
    map->assumed = grid.assumed;
    if (read && MIN(grid.facts.width, grid.facts.height) < HEIGHTMAP_MIN_SIDE) {
        read =
            job_fail(job, KNOLL_ERROR_INPUT, "%s: %dx%d is too small; a heightmap needs %d samples each way",
                     name, grid.facts.width, grid.facts.height, HEIGHTMAP_MIN_SIDE);
    }
    height_source source = {job, name, desc, &grid};
    if (read && find_voids(&source, map) && find_cell_size(&source, map) && convert_to_metres(&source, map)) {
        name_format(&grid, map);
        return true;
    }
    heightmap_free(map);
    return false;
}

void heightmap_free(heightmap *map) {
    plane_free(&map->field.metres);
    *map = (heightmap){0};
}
