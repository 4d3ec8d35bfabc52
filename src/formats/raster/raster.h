// One open file of samples, whatever its format, read block by block. Pictures, heightmaps and masks
// all come through here.
#pragma once

#include "base/files.h"
#include "formats/georeference.h"
#include "knoll/heightmap.h"

// No height is this large. Programs disagree on the last digits of "the lowest float" as nodata.
#define RASTER_VOID_FROM 1e30f

#define FOOT_M 0.3048
#define US_FOOT_M (1200.0 / 3937.0)
#define WGS84_RADIUS_M 6378137.0
#define WGS84_FLATTENING (1.0 / 298.257223563)

typedef enum sample_type {
    SAMPLE_U8,
    SAMPLE_U16,
    SAMPLE_I16,
    SAMPLE_I32,
    SAMPLE_F32,
    SAMPLE_F64
} sample_type;

typedef struct sample_traits {
    const char *name;
    size_t size;
    bool is_integer;
    double full_scale[2];
} sample_traits;

extern const sample_traits sample_types[];

void samples_to_floats(sample_type type, const void *samples, size_t count, float *values);

// Whether three bytes of colour make one height in metres.
static inline bool encoding_is_packed(knoll_encoding encoding) {
    return encoding == KNOLL_ENCODING_TERRARIUM || encoding == KNOLL_ENCODING_TERRAIN_RGB;
}

typedef enum crs_kind { CRS_UNKNOWN, CRS_PROJECTED, CRS_GEOGRAPHIC, CRS_MERCATOR } crs_kind;

// What a file says of its samples' meaning. All zeros says nothing.
typedef struct raster_tags {
    georeference place;
    crs_kind crs;
    char crs_name[96];
    double map_unit;             // in metres, or radians if geographic
    double radius_m, flattening; // of the planet, if geographic or Mercator
    double height_unit_m;
    bool has_nodata, has_scale;
    double nodata, scale, offset;
} raster_tags;

// Longitude and latitude, on Earth.
void tags_use_degrees(raster_tags *tags);

typedef struct raster_facts {
    char format[48];
    int width, height;
    int channels; // grey; grey and alpha; RGB; RGBA
    sample_type type;
    raster_tags tags;
} raster_facts;

typedef struct raster_request {
    const char *name;
    const bytes *contents;           // NULL to read the file
    const knoll_heightmap_desc *raw; // how to read RAW files; NULL where only pictures will do
    int max_side;
} raster_request;

// A plane that is kept on disk is slow to fill a row at a time, so strips have at least this many.
enum { BATCH_ROWS = 16 };

typedef struct raster raster;
struct raster {
    job *job; // NULL unless open
    raster_request request;
    int descriptor; // -1 for contents in memory
    uint64_t size;
    raster_facts facts;
    knoll_heightmap_desc assumed; // the layout of a RAW file, where it was guessed

    int block_width, block_height;
    bool is_serial;      // blocks must be read in order, one at a time
    bool takes_sidecars; // GDAL would add to the tags from a world file or an .aux.xml

    // `samples` has room for a whole block, in rows of raster_block_row_size bytes.
    bool (*read)(raster *file, rect block, int worker, uint8_t *samples);
    void (*close)(raster *file);
    void *state; // the format's own; freed after `close`
};

// What `request` points to must outlive the raster.  ON_EXIT(raster_close) raster file = {0};
bool raster_open(job *job, const raster_request *request, raster *file);
void raster_close(raster *file);

int raster_block_count(const raster *file);
rect raster_block(const raster *file, int index);
size_t raster_block_row_size(const raster *file);

// `extensions` is NULL-terminated.
bool name_has_any_extension(const char *name, const char *const *extensions);

// Whether a file in a folder or archive is likely a grid, and not a sidecar or a readme.
bool name_is_raster(const char *name);
