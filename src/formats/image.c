#include "formats/image.h"

#include "base/memory.h"
#include "formats/raster/raster.h"

#include <math.h>
#include <string.h>

enum { ALPHA = 3 };

bool image_allocate(job *job, image *image) {
    image->pixels = memory_alloc(job, image->height, image_row_size(image));
    return image->pixels != NULL;
}

void image_free(image *image) {
    memory_free(image->pixels);
    *image = (struct image){0};
}

bool image_has_extension(const char *name) {
    static const char *const extensions[] = {".png",  ".jpg",  ".jpeg", ".exr", ".tif",
                                             ".tiff", ".webp", ".tga",  ".bmp", NULL};
    return name_has_any_extension(name, extensions);
}

static void copy_block(const raster *file, rect area, const uint8_t *samples, image *image) {
    size_t count = (size_t)area.width * image->channels;
    size_t sample_size = image_sample_size(image->type);
    for (int row = 0; row < area.height; row++) {
        const uint8_t *from = samples + row * raster_block_row_size(file);
        void *to = (uint8_t *)image_row(image, area.y + row) + area.x * image->channels * sample_size;
        if (image->type == IMAGE_F32) {
            samples_to_floats(file->facts.type, from, count, to);
        } else {
            memcpy(to, from, count * sample_size);
        }
    }
}

static bool read_pixels(raster *file, image *image) {
    const raster_facts *facts = &file->facts;
    *image = (struct image){.width = facts->width, .height = facts->height, .channels = facts->channels};
    image->type = facts->type == SAMPLE_U8 ? IMAGE_U8 : facts->type == SAMPLE_U16 ? IMAGE_U16 : IMAGE_F32;
    if (!image_allocate(file->job, image)) {
        return false;
    }
    if (image->type != IMAGE_F32 && file->block_width == image->width &&
        file->block_height == image->height) {
        return file->read(file, raster_block(file, 0), 0, image->pixels);
    }
    SCOPED uint8_t *samples = memory_alloc(file->job, file->block_height, raster_block_row_size(file));
    for (int index = 0; samples && index < raster_block_count(file); index++) {
        rect area = raster_block(file, index);
        if (!file->read(file, area, 0, samples)) {
            return false;
        }
        copy_block(file, area, samples, image);
    }
    return samples != NULL;
}

static bool read_image(job *job, const char *name, const bytes *contents, image *image) {
    *image = (struct image){0};
    ON_EXIT(raster_close) raster file = {0};
    raster_request request = {.name = name, .contents = contents, .max_side = IMAGE_MAX_SIDE};
    if (raster_open(job, &request, &file) && read_pixels(&file, image)) {
        return true;
    }
    image_free(image);
    return false;
}

bool image_decode(job *job, const char *name, bytes contents, image *image) {
    return read_image(job, name, &contents, image);
}

bool image_read(job *job, const char *name, image *image) {
    return read_image(job, name, NULL, image);
}

// Where in a pixel the channel lies, or -1 for an alpha that is not there.
static int channel_offset(const image *image, int channel) {
    if (channel == ALPHA) {
        return image->channels % 2 == 0 ? image->channels - 1 : -1;
    }
    return image->channels < 3 ? 0 : channel;
}

static inline float unit_value(image_type type, const void *row, size_t index) {
    switch (type) {
    case IMAGE_U8:
        return ((const uint8_t *)row)[index] / (float)UINT8_MAX;
    case IMAGE_U16:
        return ((const uint16_t *)row)[index] / (float)UINT16_MAX;
    default:
        return ((const float *)row)[index];
    }
}

void image_row_floats(const image *image, int y, int channel, float *values) {
    const struct image from = *image;
    const void *row = image_row(&from, y);
    int offset = channel_offset(&from, channel);
    for (int x = 0; x < from.width; x++) {
        values[x] = offset < 0 ? 1.0f : unit_value(from.type, row, x * from.channels + offset);
    }
}

static inline uint8_t byte_value(image_type type, const void *row, size_t index) {
    if (type == IMAGE_U8) {
        return ((const uint8_t *)row)[index];
    }
    return (uint8_t)(fminf(fmaxf(unit_value(type, row, index), 0.0f), 1.0f) * UINT8_MAX + 0.5f);
}

void image_row_rgba8(const image *image, int y, uint8_t *rgba) {
    const struct image from = *image;
    const void *row = image_row(&from, y);
    if (from.type == IMAGE_U8 && from.channels == 4) {
        memcpy(rgba, row, image_row_size(&from));
        return;
    }
    for (int channel = 0; channel < 4; channel++) {
        int offset = channel_offset(&from, channel);
        for (int x = 0; x < from.width; x++) {
            rgba[4 * x + channel] =
                offset < 0 ? UINT8_MAX : byte_value(from.type, row, x * from.channels + offset);
        }
    }
}
