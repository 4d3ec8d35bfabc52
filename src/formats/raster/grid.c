#include "formats/raster/grid.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "formats/heightmap.h"
#include "formats/raster/mosaic.h"

#include <math.h>

// Lossy and dithered pictures are grey if their colours differ by less than this share of full scale.
#define GREY_TOLERANCE (3.0 / 255.0)

enum { VAST_SAMPLES = 1 << 26, USUAL_SAMPLES_A_BYTE = 64 };

typedef struct loader {
    job *job;
    const knoll_heightmap_desc *desc;
    mosaic *set;
    grid *grid;
    bool owns_stage;
    bool keeps_earlier; // where a tile has a void, what an overlapping one gave stays
    atomic_bool is_coloured, has_green_or_blue;
} loader;

typedef struct tile_loader {
    loader *loader;
    const mosaic_tile *tile;
    raster *file;
    float nodata;
    bool south_first;
    uint8_t *scratch[MAX_THREADS]; // for each worker: a block of samples, then rows of floats
} tile_loader;

static float decode_pixel(knoll_encoding encoding, const float *pixel, int channels) {
    if (encoding == KNOLL_ENCODING_ALPHA || channels < 3) {
        return pixel[encoding == KNOLL_ENCODING_ALPHA ? channels - 1 : 0];
    }
    float red = pixel[0], green = pixel[1], blue = pixel[2];
    switch (encoding) {
    case KNOLL_ENCODING_TERRARIUM:
        return red * 256.0f + green - 32768.0f + blue / 256.0f;
    case KNOLL_ENCODING_TERRAIN_RGB:
        return (red * 65536.0f + green * 256.0f + blue - 100000.0f) / 10.0f;
    case KNOLL_ENCODING_GREY:
        return green + ((red - green) + (blue - green)) / 3.0f; // exact where all three are equal
    default:
        return pixel[encoding - KNOLL_ENCODING_RED];
    }
}

static void decode_row(loader *loader, const raster_facts *facts, const float *pixels, int count,
                       float *values) {
    int channels = facts->channels;
    knoll_encoding encoding = loader->grid->encoding;
    // On a map, alpha marks the edge of the data. Elsewhere it is often data itself.
    bool alpha_marks_voids = channels % 2 == 0 && facts->tags.place.is_placed &&
                             (!loader->desc->encoding || encoding_is_packed(encoding));
    float spread = 0.0f, green_or_blue = 0.0f;
    for (int x = 0; x < count; x++) {
        const float *pixel = pixels + x * channels;
        if (channels >= 3) {
            spread = fmaxf(spread, fmaxf(fabsf(pixel[0] - pixel[1]), fabsf(pixel[2] - pixel[1])));
            green_or_blue = fmaxf(green_or_blue, fabsf(pixel[1]) + fabsf(pixel[2]));
        }
        values[x] =
            alpha_marks_voids && pixel[channels - 1] == 0.0f ? NAN : decode_pixel(encoding, pixel, channels);
    }
    if (spread > GREY_TOLERANCE * sample_types[facts->type].full_scale[1] ||
        (spread > 0.0f && green_or_blue == 0.0f)) {
        atomic_store(&loader->is_coloured, true);
    }
    if (green_or_blue > 0.0f) {
        atomic_store(&loader->has_green_or_blue, true);
    }
}

static void mark_voids(float *values, int count, float nodata) {
    for (int x = 0; x < count; x++) {
        values[x] = fabsf(values[x]) < RASTER_VOID_FROM && values[x] != nodata ? values[x] : NAN;
    }
}

// Turns some rows of a block into values, in the map's own orientation.
static void convert_rows(const tile_loader *task, const uint8_t *samples, rect rows, float *values,
                         float *pixels) {
    const raster_facts *facts = &task->file->facts;
    for (int y = 0; y < rows.height; y++) {
        float *row = values + (size_t)(task->south_first ? rows.height - 1 - y : y) * rows.width;
        samples_to_floats(facts->type, samples + y * raster_block_row_size(task->file),
                          (size_t)rows.width * facts->channels, facts->channels > 1 ? pixels : row);
        if (facts->channels > 1) {
            decode_row(task->loader, facts, pixels, rows.width, row);
        }
        mark_voids(row, rows.width, task->nodata);
        for (int x = 0; task->tile->east_first && x < rows.width / 2; x++) {
            float first = row[x];
            row[x] = row[rows.width - 1 - x];
            row[rows.width - 1 - x] = first;
        }
    }
}

static void store_rows(const tile_loader *task, rect rows, float *values, float *earlier) {
    rect tile = task->tile->area;
    plane *whole = &task->loader->grid->values;
    rows.x = tile.x + (task->tile->east_first ? tile.width - rows.x - rows.width : rows.x);
    rows.y = tile.y + (task->south_first ? tile.height - rows.y - rows.height : rows.y);
    if (task->loader->keeps_earlier) {
        plane_read(whole, rows, earlier, rows.width);
        for (int i = 0; i < rows.width * rows.height; i++) {
            values[i] = isnan(values[i]) ? earlier[i] : values[i];
        }
    }
    plane_write(whole, rows, values, rows.width);
}

static bool load_block(void *context, int index, int worker) {
    tile_loader *task = context;
    raster *file = task->file;
    size_t row_size = raster_block_row_size(file);
    size_t batch_count = (size_t)file->block_width * BATCH_ROWS;
    size_t spare_count =
        task->loader->keeps_earlier ? batch_count : (size_t)file->block_width * file->facts.channels;
    size_t samples_size = ROUND_UP(row_size * file->block_height, sizeof(float));
    if (!task->scratch[worker]) {
        task->scratch[worker] =
            ALLOC(file->job, uint8_t, samples_size + (batch_count + spare_count) * sizeof(float));
    }
    uint8_t *samples = task->scratch[worker];
    rect block = raster_block(file, index);
    if (!samples || !file->read(file, block, worker, samples)) {
        return false;
    }
    float *values = (float *)(samples + samples_size), *spare = values + batch_count;
    for (int y = 0; y < block.height; y += BATCH_ROWS) {
        rect rows = {block.x, block.y + y, block.width, MIN(BATCH_ROWS, block.height - y)};
        convert_rows(task, samples + y * row_size, rows, values, spare);
        store_rows(task, rows, values, spare);
    }
    return true;
}

static bool check_tile(const loader *loader, const mosaic_tile *tile, const raster_facts *facts) {
    knoll_encoding encoding = loader->grid->encoding;
    if (facts->width != tile->area.width || facts->height != tile->area.height) {
        return job_fail(loader->job, KNOLL_ERROR_INPUT, "%s: changed while it was read; run again",
                        tile->name);
    }
    if (encoding_is_packed(encoding) && (facts->channels < 3 || facts->type != SAMPLE_U8)) {
        return job_fail(loader->job, KNOLL_ERROR_INPUT,
                        "%s: is not 8-bit RGB, so it cannot be %s; leave out --encoding", tile->name,
                        encoding_names[encoding]);
    }
    return encoding != KNOLL_ENCODING_ALPHA || facts->channels % 2 == 0 ||
           job_fail(loader->job, KNOLL_ERROR_INPUT, "%s: has no alpha; choose another channel", tile->name);
}

static bool load_file(loader *loader, const mosaic_tile *tile, raster *file) {
    const raster_tags *tags = &file->facts.tags;
    tile_loader task = {loader, tile, file, NAN, tile->south_first != loader->desc->south_first};
    if (loader->desc->has_nodata) {
        task.nodata = (float)loader->desc->nodata;
    } else if (tags->has_nodata && !encoding_is_packed(loader->grid->encoding)) {
        task.nodata = (float)tags->nodata;
    }
    job *job = loader->job;
    int count = raster_block_count(file);
    if (loader->owns_stage && loader->set->count == 1) {
        job->stage_steps = job->stage_steps_done + count;
    }
    if (check_tile(loader, tile, &file->facts) && !file->is_serial) {
        ranks_for(job, count, load_block, &task);
    }
    ON_LEADER(job) {
        for (int i = 0; file->is_serial && i < count && job_advance(job, loader->set->count == 1); i++) {
            load_block(&task, i, 0);
        }
    }
    for (int i = 0; i < job->run.threads; i++) {
        memory_free(task.scratch[i]);
    }
    return ranks_meet(job);
}

static bool load_tile(void *context, int index, int) {
    loader *loader = context;
    mosaic *set = loader->set;
    const mosaic_tile *tile = &set->tiles[index];
    if (set->first.job) {
        bool loaded = load_file(loader, tile, &set->first);
        raster_close(&set->first);
        return loaded;
    }
    ON_EXIT(raster_close) raster file = {0};
    raster_request request = set->request;
    request.name = tile->name;
    return raster_open(loader->job, &request, &file) && load_file(loader, tile, &file);
}

static bool fill_with_voids(job *job, plane *values) {
    SCOPED float *row = ALLOC(job, float, values->width);
    if (!row) {
        return false;
    }
    for (int x = 0; x < values->width; x++) {
        row[x] = NAN;
    }
    int top = share_start(values->height, ranks_own(job), ranks_count(job));
    int bottom = share_start(values->height, ranks_own(job) + 1, ranks_count(job));
    ON_EACH_RANK(job) {
        plane_write(values, (rect){0, top, values->width, bottom - top}, row, 0);
    }
    return ranks_meet(job);
}

static bool tiles_overlap(const mosaic *set) {
    for (int i = 0; i < set->count; i++) {
        for (int j = 0; j < i; j++) {
            rect a = set->tiles[i].area, b = set->tiles[j].area;
            if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height) {
                return true;
            }
        }
    }
    return false;
}

static bool load_tiles(loader *loader) {
    job *job = loader->job;
    mosaic *set = loader->set;
    plane *values = &loader->grid->values;
    plane_free(values);
    if (!plane_create(job, values, set->facts.width, set->facts.height, sizeof(float))) {
        return false;
    }
    if (set->count == 1) {
        return load_tile(loader, 0, 0);
    }
    raster_close(&set->first);
    if (!fill_with_voids(job, values)) {
        return false;
    }
    if (loader->owns_stage) {
        job->stage_steps = job->stage_steps_done + set->count;
    }
    loader->keeps_earlier = tiles_overlap(set);
    if (!loader->keeps_earlier) {
        return ranks_for(job, set->count, load_tile, loader);
    }
    for (int i = 0; i < set->count && load_tile(loader, i, 0); i++) {
        job_advance(job, 1);
    }
    return job_ok(job);
}

// The encoding that the colours bear out, or auto if they could mean several things.
static knoll_encoding encoding_seen(const loader *loader) {
    if (!loader->is_coloured) {
        return KNOLL_ENCODING_GREY;
    }
    if (loader->set->encoding) {
        return loader->set->encoding;
    }
    return loader->has_green_or_blue ? KNOLL_ENCODING_AUTO : KNOLL_ENCODING_RED;
}

static bool settle_encoding(loader *loader, const char *name) {
    loader->is_coloured = ranks_most(loader->job, loader->is_coloured);
    loader->has_green_or_blue = ranks_most(loader->job, loader->has_green_or_blue);
    knoll_encoding seen = encoding_seen(loader);
    if (!seen) {
        return job_fail(loader->job, KNOLL_ERROR_INPUT,
                        "%s: is in colour, which can hold heights in several ways; give --encoding "
                        "terrarium, terrain-rgb, grey, red, green or blue",
                        name);
    }
    grid *grid = loader->grid;
    if (seen != KNOLL_ENCODING_GREY) {
        grid->assumed.encoding = seen;
        job_note(loader->job, KNOLL_NOTE_INFO, "%s: taken as %s, since %s; --encoding sets that", name,
                 encoding_names[seen],
                 seen == KNOLL_ENCODING_RED ? "green and blue are empty" : "its name says so");
    }
    bool is_loaded = seen == grid->encoding;
    grid->encoding = seen;
    return is_loaded || load_tiles(loader);
}

static bool settle_seams(loader *loader, const char *name) {
    mosaic *set = loader->set;
    seams found;
    if (!mosaic_find_seams(set, &loader->grid->values, &found)) {
        return false;
    }
    job_note(loader->job, KNOLL_NOTE_INFO, "%s: %dx%d tiles that overlap by %d, with y0 in the %s", name,
             set->columns, set->rows, found.overlap, found.y0_is_south ? "south" : "north");
    mosaic_arrange(set, found);
    return (found.overlap == 0 && !found.y0_is_south) || load_tiles(loader);
}

static void note_raw_layout(job *job, const char *name, const knoll_heightmap_desc *layout) {
    job_note(
        job, KNOLL_NOTE_INFO,
        "%s: has no header; taken as %dx%d %s, %s-endian; --size, --sample-type and --byte-order set that",
        name, layout->size[0], layout->size[1], sample_type_names[layout->sample_type],
        byte_order_names[layout->byte_order]);
}

// A small file that claims a vast grid must show some of it before room is made for all of it.
static bool check_claim(const raster *claimant) {
    uint64_t count = (uint64_t)claimant->facts.width * claimant->facts.height;
    if (count < VAST_SAMPLES || count / USUAL_SAMPLES_A_BYTE < claimant->size) {
        return true;
    }
    ON_EXIT(raster_close) raster file = {0};
    if (!raster_open(claimant->job, &claimant->request, &file)) {
        return false;
    }
    SCOPED uint8_t *samples = memory_alloc(file.job, file.block_height, raster_block_row_size(&file));
    return samples &&
           file.read(&file, raster_block(&file, file.is_serial ? 0 : raster_block_count(&file) - 1), 0,
                     samples);
}

bool grid_read(job *job, const char *name, const knoll_heightmap_desc *desc, bool owns_stage, grid *grid) {
    *grid = (struct grid){0};
    ON_EXIT(mosaic_close) mosaic set = {0};
    if (!mosaic_open(job, &(raster_request){.name = name, .raw = desc, .max_side = HEIGHTMAP_MAX_SIDE},
                     desc->encoding, &set) ||
        !check_claim(&set.first)) {
        return false;
    }
    grid->assumed = set.first.assumed;
    if (grid->assumed.size[0]) {
        note_raw_layout(job, name, &grid->assumed);
    }
    grid->encoding = set.encoding ? set.encoding : KNOLL_ENCODING_GREY;
    loader loader = {job, desc, &set, grid, owns_stage};
    if (!load_tiles(&loader) || (!desc->encoding && !settle_encoding(&loader, name)) ||
        (set.columns > 0 && !settle_seams(&loader, name))) {
        return false;
    }
    grid->facts = set.facts;
    grid->tile_count = set.count;
    return true;
}
