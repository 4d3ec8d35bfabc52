// Compresses pictures into the block formats that GPUs sample directly.
#pragma once

#include "knoll/common.h"

typedef enum knoll_texture_format {
    KNOLL_FORMAT_BC7,   // red, green, blue and alpha in a byte a texel
    KNOLL_FORMAT_BC5,   // red and green in a byte a texel
    KNOLL_FORMAT_BC4,   // red in half a byte a texel
    KNOLL_FORMAT_ASTC,  // 4x4 blocks: red, green, blue and alpha in a byte a texel
    KNOLL_FORMAT_RGBA8, // not compressed
} knoll_texture_format;

typedef enum knoll_quality { KNOLL_QUALITY_FAST, KNOLL_QUALITY_DEFAULT, KNOLL_QUALITY_BEST } knoll_quality;

// What the texels mean. It decides how mips are filtered and whether the file says sRGB.
typedef enum knoll_content {
    KNOLL_CONTENT_COLOUR,  // sRGB with straight alpha, filtered in linear light
    KNOLL_CONTENT_DATA,    // four unrelated linear channels
    KNOLL_CONTENT_NORMALS, // a unit vector in red, green and blue; alpha is data
    KNOLL_CONTENT_GUESS,   // from the format and the texels; the guess is reported as a note
} knoll_content;

typedef enum knoll_container {
    KNOLL_CONTAINER_KTX2,
    KNOLL_CONTAINER_DDS,  // any format but ASTC
    KNOLL_CONTAINER_ASTC, // ASTC only, with no mips
} knoll_container;

typedef struct knoll_compress_desc {
    knoll_texture_format format;
    knoll_quality quality;
    knoll_content content;
    bool mips;
    // Above 0: every mip keeps the share of texels whose alpha reaches this, so that cut-out
    // leaves do not thin with distance. At most 1.
    float alpha_cutoff;
    knoll_run_desc run;
} knoll_compress_desc;

// Four bytes a texel in rows from the top, with no padding.
typedef struct knoll_pixels {
    const uint8_t *rgba;
    int width, height;
} knoll_pixels;

// A whole KTX2, DDS or ASTC file in memory.
typedef struct knoll_texture_file {
    uint8_t *data;
    size_t size;
} knoll_texture_file;

// BC7 at the default quality, with mips and guessed content.
KNOLL_API knoll_compress_desc knoll_compress_defaults(void);

// The output's extension picks the container: .ktx2, .dds or .astc.
KNOLL_API bool knoll_compress_file(const knoll_compress_desc *desc, const char *input, const char *output,
                                   knoll_error *error);

// Free the result with knoll_texture_file_free.
KNOLL_API bool knoll_compress_pixels(const knoll_compress_desc *desc, knoll_pixels pixels,
                                     knoll_container container, knoll_texture_file *file, knoll_error *error);
KNOLL_API void knoll_texture_file_free(knoll_texture_file *file);
