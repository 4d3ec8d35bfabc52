// What Knoll itself parses of a heightmap: RAW layouts, GeoTIFF tags, and the names of tiles.
#include "formats/raster/tiff_handle.h"
#include "formats/raster/tile_names.h"

#include "base/memory.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_raw(job *job, bytes contents) {
    knoll_heightmap_desc defaults = knoll_heightmap_defaults();
    ON_EXIT(raster_close) raster file = {0};
    if (raster_open(job, &(raster_request){"a.raw", &contents, &defaults, 1024}, &file)) {
        SCOPED uint8_t *samples = memory_alloc(job, file.block_height, raster_block_row_size(&file));
        if (samples) {
            file.read(&file, raster_block(&file, raster_block_count(&file) - 1), 0, samples);
        }
    }
}

static void read_as_geotiff(job *job, bytes contents) {
    raster file = {.job = job, .request = {"a.tif", &contents}, .size = contents.size};
    tiff_api api;
    ON_EXIT(tiff_handle_close) tiff_handle handle = {0};
    if (tiff_load(job, &api) && tiff_handle_open(&handle, &api, &file)) {
        tiff_read_tags(&handle, &file.facts.tags);
    }
}

static void read_as_name(bytes contents) {
    path name = {0}, series;
    memcpy(name.text, contents.data, MIN(contents.size, sizeof name.text - 1));
    int column = 0, row = 0;
    tile_name_position(name.text, &column, &row, &series);
    tile_name_encoding(name.text);
    tile_name_web_place(name.text, 256, &(raster_tags){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 64 << 20});
    bytes contents = {(uint8_t *)data, size};
    read_as_raw(&job, contents);
    job_recover(&job);
    read_as_geotiff(&job, contents);
    read_as_name(contents);
    return 0;
}
