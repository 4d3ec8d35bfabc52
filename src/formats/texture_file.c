// Textures into files, and what a file says of itself.
#include "base/files.h"
#include "base/memory.h"
#include "formats/texture_containers.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const texture_container *const containers[] = {
    [KNOLL_CONTAINER_KTX2] = &ktx2_container,
    [KNOLL_CONTAINER_DDS] = &dds_container,
    [KNOLL_CONTAINER_ASTC] = &astc_container,
};

bool texture_container_of(const char *name, knoll_container *container) {
    for (int i = 0; i < COUNT_OF(containers); i++) {
        if (path_has_extension(name, containers[i]->extension)) {
            *container = (knoll_container)i;
            return true;
        }
    }
    return false;
}

bool texture_check_container(job *job, knoll_container container, knoll_texture_format format) {
    return containers[container]->codes[format][0] ||
           job_fail(job, KNOLL_ERROR_ARGUMENT, "a %s file cannot hold %s; use .ktx2",
                    containers[container]->extension, texture_format_names[format]);
}

bool texture_choose_container(job *job, const char *name, knoll_container *container) {
    return texture_container_of(name, container) ||
           job_fail(job, KNOLL_ERROR_ARGUMENT,
                    "%s: the name picks the container; end it with .ktx2, .dds or .astc", name);
}

texture_layout texture_lay_out(const texture *texture, knoll_container container) {
    const uint32_t *codes = containers[container]->codes[texture->format];
    bool is_srgb = texture->content == KNOLL_CONTENT_COLOUR && codes[1];
    texture_layout layout = {.level_count = texture->level_count};
    containers[container]->lay_out(texture, codes[is_srgb], &layout);
    return layout;
}

bool texture_pack(job *job, const texture *texture, knoll_container container, bytes *file) {
    if (!texture_check_container(job, container, texture->format)) {
        return false;
    }
    if (container == KNOLL_CONTAINER_ASTC && texture->layer_count > 1) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "a .astc file cannot hold an array; use .ktx2");
    }
    texture_layout layout = texture_lay_out(texture, container);
    *file = (bytes){ALLOC(job, uint8_t, layout.file_size), layout.file_size};
    if (!file->data) {
        return false;
    }
    memcpy(file->data, layout.head, layout.head_size);
    for (int level = 0; level < layout.level_count; level++) {
        for (int layer = 0; layer < texture->layer_count; layer++) {
            memcpy(file->data + layout.levels[level].start + layer * layout.levels[level].layer_step,
                   texture_at(texture, level, layer), texture_layer_size(texture, level));
        }
    }
    return true;
}

bool texture_write(job *job, const char *name, const texture *texture) {
    knoll_container container = KNOLL_CONTAINER_KTX2;
    bytes file = {0};
    bool done = texture_choose_container(job, name, &container) &&
                texture_pack(job, texture, container, &file) && file_write(job, name, file.data, file.size);
    memory_free(file.data);
    return done;
}

static bool read_start(job *job, const char *name, uint8_t *start, uint64_t *file_size) {
    FILE *file = fopen(name, "rb");
    if (!file) {
        return file_fail(job, KNOLL_ERROR_INPUT, name);
    }
    struct stat status = {0};
    bool done = (fread(start, TEXTURE_HEAD_BYTES, 1, file) == 1 || !ferror(file)) &&
                fstat(fileno(file), &status) == 0;
    if (!done) {
        file_fail(job, KNOLL_ERROR_INPUT, name);
    }
    fclose(file);
    *file_size = (uint64_t)status.st_size;
    return done;
}

// Returns the least size of a whole file. For others' formats, only KTX2 tells it exactly.
static uint64_t interpret(const texture_head *head, texture_info *info) {
    info->width = (int)head->width;
    info->height = (int)head->height;
    info->layer_count = (int)MAX(head->layer_count, 1);
    info->level_count = (int)MAX(head->level_count, 1);
    memcpy(info->format, head->format, sizeof info->format);
    size_t texel_bytes = 1;
    for (int format = 0; texture_format_names[format] && head->code; format++) {
        const uint32_t *codes = containers[info->container]->codes[format];
        if (head->code == codes[0] || head->code == codes[1]) {
            info->is_srgb = head->code == codes[1];
            snprintf(info->format, sizeof info->format, "%s", texture_format_names[format]);
            texel_bytes =
                texture_size(&(texture){format, .width = info->width, .height = info->height,
                                        .layer_count = info->layer_count, .level_count = info->level_count});
        }
    }
    return head->texels_end ? head->texels_end : head->texels_start + texel_bytes;
}

bool texture_parse_head(job *job, const char *name, const uint8_t start[TEXTURE_HEAD_BYTES],
                        uint64_t file_size, texture_info *info) {
    for (int i = 0; i < COUNT_OF(containers); i++) {
        if (memcmp(start, containers[i]->magic, strlen(containers[i]->magic)) != 0) {
            continue;
        }
        *info = (texture_info){.container = (knoll_container)i};
        texture_head head = containers[i]->read(start);
        if (MIN(head.width, head.height) < 1 || MAX(head.width, head.height) > TEXTURE_MAX_SIDE ||
            head.layer_count > TEXTURE_MAX_LAYERS || head.level_count > TEXTURE_MAX_LEVELS) {
            return job_fail(job, KNOLL_ERROR_INPUT,
                            "%s: its header is damaged, or past the limits of %d texels a side and %d layers",
                            name, TEXTURE_MAX_SIDE, TEXTURE_MAX_LAYERS);
        }
        return interpret(&head, info) <= file_size ||
               job_fail(job, KNOLL_ERROR_INPUT, "%s: the file is cut short; copy or write it again", name);
    }
    return job_fail(job, KNOLL_ERROR_INPUT, "%s: not a KTX2, DDS or ASTC file", name);
}

bool texture_read_info(job *job, const char *name, texture_info *info) {
    uint8_t start[TEXTURE_HEAD_BYTES] = {0};
    uint64_t file_size = 0;
    return read_start(job, name, start, &file_size) && texture_parse_head(job, name, start, file_size, info);
}
