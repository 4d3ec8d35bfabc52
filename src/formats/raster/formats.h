// What raster.c and the readers of each format offer one another.
#pragma once

#include "formats/raster/raster.h"

// Each fills in the facts, the blocks and the functions, or fails the job.
bool png_open(raster *file);
bool jpeg_open(raster *file);
bool exr_open(raster *file);
bool raw_open(raster *file);
bool gdal_open(raster *file);

// Leaves to GDAL the layouts and tags that it does not know.
bool tiff_open(raster *file);

// The coordinate system of a GeoTIFF in memory.
bool tiff_read_keys(job *job, const char *name, bytes contents, geo_keys *keys);

// Replaces the tags of an open file with those that GDAL finds in it and beside it.
bool gdal_read_tags(raster *file);

bool raw_has_extension(const char *name);

// Returns how many bytes there were. Safe on any thread.
size_t raster_read_bytes(const raster *file, uint64_t offset, void *buffer, size_t size);

// The file beside `name` with `extension` in place of its own, in either letter case; empty if none.
path raster_sidecar(const char *name, const char *extension);

// Sets the size, unless it is past the request's limit.
bool raster_set_size(raster *file, int64_t width, int64_t height);

// Makes the blocks strips of a multiple of `rows`, of about `size` bytes.
void raster_use_strips(raster *file, int rows, size_t size);
enum { CACHED_STRIP_BYTES = 256 << 10 };

// Fails the job: the file is cut short or damaged, and a library has said `detail`.
bool raster_damaged(const raster *file, const char *detail);
