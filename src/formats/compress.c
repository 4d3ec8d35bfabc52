// The public API of knoll/compress.h.
#include "base/memory.h"
#include "base/parallel.h"
#include "base/staging.h"
#include "formats/image.h"
#include "formats/texture.h"

#include <stdlib.h>

enum { GUESS_SAMPLES = 4096, BAND_ROWS = 64 };

knoll_compress_desc knoll_compress_defaults(void) {
    return (knoll_compress_desc){.format = KNOLL_FORMAT_BC7,
                                 .quality = KNOLL_QUALITY_DEFAULT,
                                 .content = KNOLL_CONTENT_GUESS,
                                 .mips = true};
}

static bool has_srgb(knoll_texture_format format) {
    return format != KNOLL_FORMAT_BC4 && format != KNOLL_FORMAT_BC5;
}

static bool check_desc(job *job, const knoll_compress_desc *desc, knoll_container container) {
    if ((unsigned)desc->format > KNOLL_FORMAT_RGBA8 || (unsigned)desc->quality > KNOLL_QUALITY_BEST ||
        (unsigned)desc->content > KNOLL_CONTENT_GUESS || (unsigned)container > KNOLL_CONTAINER_ASTC ||
        !(desc->alpha_cutoff >= 0.0f && desc->alpha_cutoff <= 1.0f)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "a setting is out of range; start from knoll_compress_defaults()");
    }
    if (desc->content == KNOLL_CONTENT_COLOUR && !has_srgb(desc->format)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "%s cannot hold sRGB colour; use bc7, or call the content data",
                        texture_format_names[desc->format]);
    }
    return texture_check_container(job, container, desc->format);
}

// Normals have unit length and on average point straight out, which sky blue does not. A splatmap's
// channels total 255, and somewhere one of them has it all.
static knoll_content guess_content(const texture *source, knoll_texture_format format) {
    size_t count = (size_t)source->width * (size_t)source->height, stride = count / GUESS_SAMPLES | 1;
    int samples = 0, unit = 0, whole = 0, pure = 0, lean_x = 0, lean_y = 0;
    for (size_t i = 0; i < count; i += stride, samples++) {
        const uint8_t *texel = source->data + 4 * i;
        int x = texel[0] - 128, y = texel[1] - 128, z = texel[2] - 128, squared = x * x + y * y + z * z;
        int total = texel[0] + texel[1] + texel[2];
        unit += z >= 0 && squared > 100 * 100 && squared < 145 * 145;
        whole += abs(total - 255) <= 2 || abs(total + texel[3] - 255) <= 2;
        pure += texel[0] == 255 || texel[1] == 255 || texel[2] == 255;
        lean_x += x;
        lean_y += y;
    }
    if (format != KNOLL_FORMAT_BC4 && unit > samples * 0.85 && MAX(abs(lean_x), abs(lean_y)) < samples * 20) {
        return KNOLL_CONTENT_NORMALS;
    }
    return !has_srgb(format) || (whole == samples && pure > 0) ? KNOLL_CONTENT_DATA : KNOLL_CONTENT_COLOUR;
}

typedef struct conversion {
    const image *picture;
    texture *source;
} conversion;

static bool convert_band(void *context, int band, int) {
    const conversion *work = context;
    for (int y = band * BAND_ROWS; y < MIN((band + 1) * BAND_ROWS, work->picture->height); y++) {
        image_row_rgba8(work->picture, y, work->source->data + (size_t)y * (size_t)work->picture->width * 4);
    }
    return true;
}

static bool prepare(job *job, const knoll_compress_desc *desc, const image *picture,
                    knoll_container container, texture *source) {
    bool mips = desc->mips && container != KNOLL_CONTAINER_ASTC;
    *source = (texture){
        KNOLL_FORMAT_RGBA8, desc->content,
        picture->width,     picture->height,
        .layer_count = 1,   .level_count = mips ? texture_full_levels(picture->width, picture->height) : 1};
    int bands = DIVIDE_UP(picture->height, BAND_ROWS);
    if (!job_stage(job, "prepare", bands) || !texture_allocate(job, source) ||
        !parallel_for(job, bands, convert_band, &(conversion){picture, source})) {
        return false;
    }
    if (desc->content == KNOLL_CONTENT_GUESS) {
        // Float files hold linear values, which are stored as they are.
        knoll_content guess = guess_content(source, desc->format);
        source->content =
            guess == KNOLL_CONTENT_COLOUR && picture->type == IMAGE_F32 ? KNOLL_CONTENT_DATA : guess;
        job_note(job, KNOLL_NOTE_INFO, "content: %s (guessed; --content overrides)",
                 texture_content_names[source->content]);
    }
    if (desc->format != KNOLL_FORMAT_RGBA8 && (picture->width % BLOCK_SIDE || picture->height % BLOCK_SIDE)) {
        job_note(job, KNOLL_NOTE_WARNING,
                 "%dx%d is not whole 4x4 blocks; WebGPU and Direct3D 11 refuse such textures", picture->width,
                 picture->height);
    }
    return texture_fill_mips(job, source, desc->alpha_cutoff);
}

static bool compress(job *job, const knoll_compress_desc *desc, const image *picture,
                     knoll_container container, bytes *file) {
    ON_EXIT(texture_free) texture source = {0};
    ON_EXIT(texture_free) texture encoded = {0};
    if (!prepare(job, desc, picture, container, &source) ||
        !job_stage(job, "encode", texture_encode_steps(&source)) ||
        !texture_encode(job, &source, (block_encoding){desc->format, desc->quality}, &encoded)) {
        return false;
    }
    texture_free(&source);
    return job_stage(job, "write", 0) && texture_pack(job, &encoded, container, file);
}

static bool compress_file(job *job, const knoll_compress_desc *desc, const char *input, const char *output) {
    if (!input || !output) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "compressing a file needs the names of an input and an output");
    }
    ON_EXIT(image_free) image picture = {0};
    ON_EXIT(staging_close) staging out = {0};
    knoll_container container = KNOLL_CONTAINER_KTX2;
    bytes file = {0};
    bool done = texture_choose_container(job, output, &container) && check_desc(job, desc, container) &&
                job_stage(job, "read", 0) && image_read(job, input, &picture) &&
                staging_open(job, &out, path_folder(output).text) &&
                compress(job, desc, &picture, container, &file) &&
                staging_write(&out, path_base_name(output), file.data, file.size) && staging_commit(&out);
    memory_free(file.data);
    return done;
}

bool knoll_compress_file(const knoll_compress_desc *desc, const char *input, const char *output,
                         knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    compress_file(&job, desc, input, output);
    return job_end(&job, error);
}

bool knoll_compress_pixels(const knoll_compress_desc *desc, knoll_pixels pixels, knoll_container container,
                           knoll_texture_file *file, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    image picture = {pixels.width, pixels.height, 4, IMAGE_U8, (void *)pixels.rgba};
    bytes packed = {0};
    if (!pixels.rgba) {
        job_fail(&job, KNOLL_ERROR_ARGUMENT, "there are no pixels to compress");
    } else if (check_desc(&job, desc, container) && texture_check_size(&job, pixels.width, pixels.height) &&
               compress(&job, desc, &picture, container, &packed)) {
        memory_detach(packed.data);
    }
    *file = (knoll_texture_file){packed.data, packed.size};
    return job_end(&job, error);
}

void knoll_texture_file_free(knoll_texture_file *file) {
    memory_free(file->data);
    *file = (knoll_texture_file){0};
}
