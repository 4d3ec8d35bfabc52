// Whole pictures in memory. Values stay as stored: never premultiplied, never gamma-corrected.
// Everything here is safe on any thread.
#pragma once

#include "base/job.h"

enum { IMAGE_MAX_SIDE = 32768 };

typedef enum image_type { IMAGE_U8, IMAGE_U16, IMAGE_F32 } image_type;

typedef struct image {
    int width, height;
    int channels; // grey; grey and alpha; RGB; RGBA
    image_type type;
    void *pixels; // interleaved, in native byte order, in rows from the top with no padding
} image;

static inline size_t image_sample_size(image_type type) {
    return (size_t)1 << type;
}

static inline size_t image_row_size(const image *image) {
    return (size_t)image->width * (size_t)image->channels * image_sample_size(image->type);
}

static inline void *image_row(const image *image, int y) {
    return (uint8_t *)image->pixels + (size_t)y * image_row_size(image);
}

// Allocates zeroed pixels for an image whose other fields are set.
bool image_allocate(job *job, image *image);

// Also takes a zeroed or failed image:  ON_EXIT(image_free) image picture = {0};
void image_free(image *image);

// PNG, JPEG and EXR; through GDAL also TIFF, WebP, TGA, BMP and more. The contents decide the
// format. Palettes become colours. `name` is for messages.
bool image_decode(job *job, const char *name, bytes contents, image *image);
bool image_read(job *job, const char *name, image *image);

// Whether the name ends as that of a picture does.
bool image_has_extension(const char *name);

// Conversions of row `y`. `channel` is 0 to 3 for red, green, blue and alpha, whatever the image
// has: grey stands for each colour, and a missing alpha is opaque. Integers map to 0 to 1.
void image_row_floats(const image *image, int y, int channel, float *values);
void image_row_rgba8(const image *image, int y, uint8_t *rgba);

// 8- or 16-bit, with no metadata. Free `png->data` with memory_free.
bool image_encode_png(job *job, const image *image, bytes *png);

// Writes in place; for results, pass a staging_path.
bool image_write_png(job *job, const char *name, const image *image);

// Likewise, of 8-bit RGB.
bool image_write_jpeg(job *job, const char *name, const image *image);

// Likewise, of one channel of floats, which it calls R. Every bit is kept, those of NaNs too.
bool image_write_exr(job *job, const char *name, const image *image);
