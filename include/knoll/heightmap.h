// What a heightmap file may leave unsaid, or say wrongly. See docs/heightmaps.md.
#pragma once

#include "knoll/common.h"

typedef enum knoll_sample_type {
    KNOLL_SAMPLE_AUTO,
    KNOLL_SAMPLE_U8,
    KNOLL_SAMPLE_U16,
    KNOLL_SAMPLE_I16,
    KNOLL_SAMPLE_F32,
} knoll_sample_type;

typedef enum knoll_byte_order {
    KNOLL_BYTE_ORDER_AUTO,
    KNOLL_BYTE_ORDER_LITTLE,
    KNOLL_BYTE_ORDER_BIG,
} knoll_byte_order;

typedef enum knoll_height_unit {
    KNOLL_UNIT_AUTO,
    KNOLL_UNIT_METRES,
    KNOLL_UNIT_FEET,
    KNOLL_UNIT_US_FEET,
} knoll_height_unit;

// How a colour picture holds heights.
typedef enum knoll_encoding {
    KNOLL_ENCODING_AUTO,
    KNOLL_ENCODING_GREY, // the mean of red, green and blue
    KNOLL_ENCODING_TERRARIUM,
    KNOLL_ENCODING_TERRAIN_RGB,
    KNOLL_ENCODING_RED,
    KNOLL_ENCODING_GREEN,
    KNOLL_ENCODING_BLUE,
    KNOLL_ENCODING_ALPHA,
} knoll_encoding;

// All zeros is the default: whatever the file says, and a reported guess where it says nothing.
typedef struct knoll_heightmap_desc {
    double cell_size_m[2];         // west to east, and north to south; a second of 0 repeats the first
    double height_range_m[2];      // the heights at the two ends of the format's full scale
    knoll_height_unit height_unit; // of the stored values, where no height range is given
    knoll_encoding encoding;

    // For RAW files, which have no header.
    int size[2];
    knoll_sample_type sample_type;
    knoll_byte_order byte_order;

    bool south_first; // the file's first row is the southern one, as in Unity's RAW files
    bool has_nodata;  // `nodata` replaces the file's tag and the search for untagged voids
    double nodata;    // as stored, before any scaling; NaN if every number is a height
} knoll_heightmap_desc;

KNOLL_API knoll_heightmap_desc knoll_heightmap_defaults(void);
