#include "export/plane_files.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/texture_containers.h"
#include "kernels/mip.h"

#include <fcntl.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BAND_ROWS = 32, RGBA = 4, MOST_MAPS = WEIGHT_MAPS(MAX_LAYERS) };

bool plane_take_patch(job *job, plane *map, const ground_patch *patch, const uint8_t *const *channels) {
    ON_EXIT(image_free)
    image part = {patch->area.width, patch->area.height, (int)map->element_size, IMAGE_U8};
    if (!image_allocate(job, &part)) {
        return false;
    }
    for (int channel = 0; channel < part.channels; channel++) {
        if (channels[channel]) {
            patch_copy_bytes(patch, channels[channel], patch->area, &part, channel);
        }
    }
    plane_write(map, patch->area, part.pixels, part.width);
    return true;
}

// ---- Pictures. libdeflate, which writes the others, takes only whole ones.

typedef struct png_rows {
    const plane *map;
    int first_channel, channel_count;
    uint8_t *band, *row;
} png_rows;

static void leave_png(png_structp png, const char *) {
    png_longjmp(png, 1);
}

static void write_rows(png_structp png, const png_rows *rows) {
    const plane *map = rows->map;
    size_t step = map->element_size;
    for (int y = 0; y < map->height; y++) {
        if (y % BAND_ROWS == 0) {
            plane_read(map, (rect){0, y, map->width, BAND_ROWS}, rows->band, map->width);
        }
        const uint8_t *from = rows->band + y % BAND_ROWS * map->width * step + rows->first_channel;
        for (int channel = 0, count = rows->channel_count; channel < count; channel++) {
            for (int x = 0, width = map->width; x < width; x++) {
                rows->row[x * count + channel] = from[x * step + channel];
            }
        }
        png_write_row(png, rows->row);
    }
}

static bool encode_png(png_structp png, png_infop info, FILE *file, const png_rows *rows) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_init_io(png, file);
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_set_IHDR(png, info, rows->map->width, rows->map->height, 8,
                 rows->channel_count == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    write_rows(png, rows);
    png_write_end(png, NULL);
    return true;
}

bool plane_write_png(const export_work *work, const char *name, const plane *map, int first_channel,
                     int channel_count) {
    SCOPED uint8_t *band = memory_alloc(work->job, (size_t)BAND_ROWS * map->width, map->element_size);
    SCOPED uint8_t *row = memory_alloc(work->job, map->width, channel_count);
    path staged = staging_path(work->output, name);
    FILE *file = band && row ? fopen(staged.text, "wbe") : NULL;
    if (!file) {
        return file_fail(work->job, KNOLL_ERROR_OUTPUT, staged.text);
    }
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, leave_png, NULL);
    png_infop info = png_create_info_struct(png);
    bool written =
        info && encode_png(png, info, file, &(png_rows){map, first_channel, channel_count, band, row});
    png_destroy_write_struct(&png, &info);
    return (fclose(file) == 0 && written) || file_fail(work->job, KNOLL_ERROR_OUTPUT, staged.text);
}

// ---- Textures

path export_texture_path(const export_work *work, const char *stem) {
    path name = path_format("%s.%s", stem, texture_container_names[work->desc->container]);
    return staging_path(work->output, name.text);
}

typedef struct texture_writer {
    const export_work *work;
    const plane_textures *textures;
    texture_layout layout;
    int files[MOST_MAPS];

    int level;
    plane next[MOST_MAPS];
} texture_writer;

static bool fail_map(const texture_writer *writer, int map) {
    path name = export_texture_path(writer->work, writer->textures->stems[map].text);
    return file_fail(writer->work->job, KNOLL_ERROR_OUTPUT, name.text);
}

static bool write_at(const texture_writer *writer, int map, const uint8_t *data, size_t size, size_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(writer->files[map], data + done, size - done, (off_t)(offset + done));
        if (count < 0) {
            return fail_map(writer, map);
        }
        done += count;
    }
    return true;
}

static bool shrink_band(job *job, const plane *from, const uint8_t *texels, int top, plane *to) {
    rect area = {0, top / 2, to->width, MIN(BAND_ROWS / 2, to->height - top / 2)};
    SCOPED uint8_t *shrunk = memory_alloc(job, (size_t)area.width * BAND_ROWS / 2, RGBA);
    if (shrunk && area.height > 0) {
        mip_params params = {from->width, from->height, to->width, to->height, area.y};
        compute_launch(
            NULL,
            &(kernel_launch){&kernel_mip, &params, area.width, area.height, {{(void *)texels}, {shrunk}}});
        plane_write(to, area, shrunk, area.width);
    }
    return shrunk != NULL;
}

static bool write_band(void *context, int index, int) {
    texture_writer *writer = context;
    job *job = writer->work->job;
    const plane_textures *textures = writer->textures;
    int top = index * BAND_ROWS;
    grid_size size = {textures->maps->width, MIN(BAND_ROWS, textures->maps->height - top)};
    // A mip of an odd side reads one row more.
    size_t map_stride = (size_t)size.width * (size.height + 1) * RGBA;
    size_t map_size = blocks_size(textures->format, size.width, size.height);
    SCOPED uint8_t *texels = memory_alloc(job, textures->count, map_stride);
    SCOPED uint8_t *blocks = memory_alloc(job, textures->count + 1, map_size);
    for (int map = 0; job_ok(job) && map < textures->count; map++) {
        uint8_t *own = texels + map * map_stride;
        plane_read(&textures->maps[map], (rect){0, top, size.width, size.height + 1}, own, size.width);
        shrink_band(job, &textures->maps[map], own, top, &writer->next[map]);
        if (!textures->encode) {
            blocks_encode(NULL, (block_encoding){textures->format, KNOLL_QUALITY_DEFAULT},
                          (block_source){size.width, size.height, size.width}, (compute_buffer){.host = own},
                          (compute_buffer){.host = blocks + map * map_size});
        }
    }
    bool written =
        job_ok(job) && (!textures->encode ||
                        textures->encode(writer->work, &(texture_band){size, texels, map_stride, blocks}));
    size_t offset =
        writer->layout.levels[writer->level].start + blocks_size(textures->format, size.width, top);
    for (int map = 0; written && map < textures->count; map++) {
        written = write_at(writer, map, blocks + map * map_size, map_size, offset);
    }
    return written;
}

// Leaves the next mip in the maps.
static void write_level(texture_writer *writer) {
    job *job = writer->work->job;
    plane *maps = writer->textures->maps;
    for (int map = 0; map < writer->textures->count; map++) {
        plane_create(job, &writer->next[map], texture_level_side(maps->width, 1),
                     texture_level_side(maps->height, 1), RGBA);
    }
    parallel_for(job, DIVIDE_UP(maps->height, BAND_ROWS), write_band, writer);
    for (int map = 0; map < writer->textures->count; map++) {
        plane_free(&maps[map]);
        maps[map] = writer->next[map];
    }
}

bool planes_write_textures(const export_work *work, const char *stage, const plane_textures *textures) {
    int width = textures->maps->width;
    int height = textures->maps->height;
    texture shape = {
        textures->format, KNOLL_CONTENT_DATA, width, height, 1, texture_full_levels(width, height)};
    texture_writer writer = {work, textures, texture_lay_out(&shape, work->desc->container)};
    job_stage(work->job, stage, 2 * height / BAND_ROWS + shape.level_count);
    for (int map = 0; map < textures->count; map++) {
        path name = export_texture_path(work, textures->stems[map].text);
        writer.files[map] = open(name.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (writer.files[map] < 0) {
            fail_map(&writer, map);
        } else {
            write_at(&writer, map, writer.layout.head, writer.layout.head_size, 0);
        }
    }
    for (; job_ok(work->job) && writer.level < shape.level_count; writer.level++) {
        write_level(&writer);
    }
    for (int map = 0; map < textures->count; map++) {
        if (writer.files[map] >= 0 && close(writer.files[map]) != 0) {
            fail_map(&writer, map);
        }
    }
    return job_ok(work->job);
}
