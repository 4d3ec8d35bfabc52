#include "formats/raster/mosaic.h"

#include "base/memory.h"
#include "formats/heightmap.h"
#include "formats/raster/tile_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// How far, in cells, a tile may lie off the others' grid.
#define GRID_TOLERANCE 0.05

static void reverse_axis(georeference *place, double step[2], int count) {
    for (int axis = 0; axis < 2; axis++) {
        place->corner[axis] += count * step[axis];
        step[axis] = 0.0 - step[axis];
    }
}

static void turn_north_up(raster_facts *facts, mosaic_tile *tile) {
    georeference *place = &facts->tags.place;
    tile->east_first = place->column_step[0] < 0.0;
    tile->south_first = place->row_step[1] > 0.0;
    if (tile->east_first) {
        reverse_axis(place, place->column_step, facts->width);
    }
    if (tile->south_first) {
        reverse_axis(place, place->row_step, facts->height);
    }
    memcpy(tile->corner, place->corner, sizeof tile->corner);
}

// What stops two tiles from being parts of one grid, or NULL.
static const char *difference(const raster_facts *a, const raster_facts *b) {
    const raster_tags *ours = &a->tags, *theirs = &b->tags;
    if (sample_types[a->type].full_scale[1] != sample_types[b->type].full_scale[1] &&
        !ours->place.is_placed) {
        return "depth";
    }
    if (ours->has_scale != theirs->has_scale ||
        (ours->has_scale && (ours->scale != theirs->scale || ours->offset != theirs->offset))) {
        return "height scale";
    }
    if (ours->place.is_placed != theirs->place.is_placed || ours->crs != theirs->crs ||
        ours->map_unit != theirs->map_unit ||
        (ours->crs == CRS_PROJECTED && strcmp(ours->crs_name, theirs->crs_name) != 0)) {
        return "coordinate system";
    }
    double drift = fabs(ours->place.column_step[0] - theirs->place.column_step[0]) * b->width +
                   fabs(ours->place.row_step[1] - theirs->place.row_step[1]) * b->height;
    return drift <= GRID_TOLERANCE * ours->place.column_step[0] ? NULL : "cell size";
}

static bool describe_tile(mosaic *set, int index, raster *file) {
    mosaic_tile *tile = &set->tiles[index];
    raster_request request = set->request;
    request.name = tile->name;
    if (!raster_open(set->job, &request, file)) {
        return false;
    }
    raster_facts facts = file->facts;
    if (index == 0 && !set->encoding && facts.channels >= 3 && facts.type == SAMPLE_U8) {
        set->encoding = tile_name_encoding(tile->name);
    }
    if (encoding_is_packed(set->encoding) && !facts.tags.place.is_placed && facts.width == facts.height) {
        tile_name_web_place(tile->name, facts.width, &facts.tags);
    }
    turn_north_up(&facts, tile);
    tile->area = (rect){0, 0, facts.width, facts.height};
    if (index == 0) {
        set->facts = facts;
        return true;
    }
    const char *differs = difference(&set->facts, &facts);
    return !differs || job_fail(set->job, KNOLL_ERROR_INPUT,
                                "%s: differs in %s from %s; keep only one set of tiles there", tile->name,
                                differs, path_base_name(set->tiles[0].name));
}

static bool set_size(mosaic *set, double width, double height) {
    if (!(fmax(width, height) <= set->request.max_side)) {
        return job_fail(set->job, KNOLL_ERROR_INPUT,
                        "%s: the tiles span %.0fx%.0f, over the limit of %d a side; remove some",
                        set->request.name, width, height, set->request.max_side);
    }
    set->facts.width = (int)width;
    set->facts.height = (int)height;
    return true;
}

static bool check_distinct(const mosaic *set, const mosaic_tile *tile) {
    for (const mosaic_tile *other = set->tiles; other < tile; other++) {
        if (memcmp(&other->area, &tile->area, sizeof tile->area) == 0) {
            return job_fail(
                set->job, KNOLL_ERROR_INPUT,
                "%s: covers the same ground as %s; name one file, or keep only tiles in the folder",
                tile->name, path_base_name(other->name));
        }
    }
    return true;
}

static bool place_on_map(mosaic *set) {
    georeference *place = &set->facts.tags.place;
    for (int i = 0; i < set->count; i++) {
        place->corner[0] = fmin(place->corner[0], set->tiles[i].corner[0]);
        place->corner[1] = fmax(place->corner[1], set->tiles[i].corner[1]);
    }
    double width = 0.0, height = 0.0;
    for (mosaic_tile *tile = set->tiles; tile < set->tiles + set->count; tile++) {
        double x = (tile->corner[0] - place->corner[0]) / place->column_step[0];
        double y = (tile->corner[1] - place->corner[1]) / place->row_step[1];
        if (!(fabs(x - round(x)) + fabs(y - round(y)) <= GRID_TOLERANCE) || place->row_step[0] != 0.0) {
            return job_fail(set->job, KNOLL_ERROR_INPUT,
                            "%s: its cells do not line up with the other tiles'; merge them with gdalwarp",
                            tile->name);
        }
        width = fmax(width, round(x) + tile->area.width);
        height = fmax(height, round(y) + tile->area.height);
        if (!set_size(set, width, height)) {
            return false;
        }
        tile->area.x = (int)round(x);
        tile->area.y = (int)round(y);
        if (!check_distinct(set, tile)) {
            return false;
        }
    }
    return true;
}

static bool read_positions(mosaic *set) {
    path first_series, series;
    for (mosaic_tile *tile = set->tiles; tile < set->tiles + set->count; tile++) {
        if (!tile_name_position(tile->name, &tile->column, &tile->row,
                                tile == set->tiles ? &first_series : &series)) {
            return job_fail(set->job, KNOLL_ERROR_INPUT,
                            "%s: has no georeference and no position such as _x0_y0 in its name; name one "
                            "file, or keep only tiles in the folder",
                            tile->name);
        }
        if (tile > set->tiles && strcasecmp(series.text, first_series.text) != 0) {
            return job_fail(
                set->job, KNOLL_ERROR_INPUT,
                "%s: holds several sets of tiles; name one by its pattern, such as '%s/%s' or '%s'",
                set->request.name, path_folder(tile->name).text, first_series.text, series.text);
        }
    }
    return true;
}

static int compare_positions(const void *a, const void *b) {
    const mosaic_tile *first = a, *second = b;
    return first->row != second->row ? first->row - second->row : first->column - second->column;
}

static bool place_by_name(mosaic *set) {
    if (!read_positions(set)) {
        return false;
    }
    mosaic_tile *tiles = set->tiles;
    qsort(tiles, set->count, sizeof *tiles, compare_positions);
    int first_column = tiles[0].column, last_column = first_column;
    for (int i = 0; i < set->count; i++) {
        first_column = MIN(first_column, tiles[i].column);
        last_column = MAX(last_column, tiles[i].column);
    }
    set->columns = last_column - first_column + 1;
    set->rows = DIVIDE_UP(set->count, set->columns);
    double width = 0.0, height = 0.0;
    for (int i = 0; i < set->columns * set->rows; i++) {
        int column = i % set->columns, row = i / set->columns;
        if (i == set->count || tiles[i].column != first_column + column ||
            tiles[i].row != tiles[0].row + row) {
            return job_fail(set->job, KNOLL_ERROR_INPUT, "%s: the tile x%d_y%d is missing; export it again",
                            set->request.name, first_column + column, tiles[0].row + row);
        }
        if (tiles[i].area.width != tiles[column].area.width ||
            tiles[i].area.height != tiles[i - column].area.height) {
            return job_fail(set->job, KNOLL_ERROR_INPUT,
                            "%s: its size does not fit its row and column of tiles; export it again",
                            tiles[i].name);
        }
        width += row == 0 ? tiles[i].area.width : 0;
        height += column == 0 ? tiles[i].area.height : 0;
    }
    if (!set_size(set, width, height)) {
        return false;
    }
    mosaic_arrange(set, (seams){0});
    return true;
}

void mosaic_arrange(mosaic *set, seams seams) {
    int x = 0, y = 0;
    for (int i = 0; i < set->rows; i++) {
        mosaic_tile *row = set->tiles + (seams.y0_is_south ? set->rows - 1 - i : i) * set->columns;
        x = 0;
        for (mosaic_tile *tile = row; tile < row + set->columns; tile++) {
            tile->area.x = x;
            tile->area.y = y;
            x += tile->area.width - seams.overlap;
        }
        y += row->area.height - seams.overlap;
    }
    set->facts.width = x + seams.overlap;
    set->facts.height = y + seams.overlap;
}

bool mosaic_open(job *job, const raster_request *request, knoll_encoding encoding, mosaic *set) {
    *set = (mosaic){.job = job, .request = *request, .encoding = encoding};
    if (!mosaic_list(set) || !describe_tile(set, 0, &set->first)) {
        return false;
    }
    for (int i = 1; i < set->count; i++) {
        ON_EXIT(raster_close) raster file = {0};
        if (!describe_tile(set, i, &file) || !job_advance(job, 0)) {
            return false;
        }
    }
    return set->count == 1 || (set->facts.tags.place.is_placed ? place_on_map(set) : place_by_name(set));
}

bool mosaic_is_likely(const knoll_run_desc *run, const char *name) {
    job probe;
    job_begin(&probe, &(knoll_run_desc){.threads = 1, .memory_bytes = run->memory_bytes});
    knoll_heightmap_desc defaults = knoll_heightmap_defaults();
    ON_EXIT(mosaic_close)
    mosaic set = {&probe, {.name = name, .raw = &defaults, .max_side = HEIGHTMAP_MAX_SIDE}};
    if (!mosaic_list(&set)) {
        return false;
    }
    mosaic_tile *first = set.tiles;
    path series;
    return tile_name_position(first->name, &first->column, &first->row, &series) ||
           (describe_tile(&set, 0, &set.first) &&
            (set.facts.tags.place.is_placed || (set.count == 1 && set.facts.channels == 1)));
}

void mosaic_close(mosaic *set) {
    raster_close(&set->first);
    for (int i = 0; i < set->count; i++) {
        memory_free(set->tiles[i].name);
    }
    memory_free(set->tiles);
    *set = (mosaic){0};
}
