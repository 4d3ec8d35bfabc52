// What formats/texture_file.c needs of each container. Headers are little-endian, as our targets are.
#pragma once

#include "formats/texture.h"

// Room for the longest header that we write, and for as much of any as we read.
enum { TEXTURE_HEAD_BYTES = 1024 };

// A header as it stands in a file, which may be anyone's.
typedef struct texture_head {
    uint32_t code;
    char format[32]; // what to call a code that is not among ours
    uint32_t width, height, layer_count, level_count;
    // A header gives one of these, and leaves the other 0.
    uint64_t texels_start, texels_end;
} texture_head;

// A file that we write: its header, and where each level's texels go.
typedef struct texture_layout {
    uint8_t head[TEXTURE_HEAD_BYTES];
    size_t head_size, file_size;
    int level_count; // that the container keeps
    struct {
        size_t start, layer_step;
    } levels[TEXTURE_MAX_LEVELS];
} texture_layout;

// The container must be able to hold the texture, whose data is not read.
texture_layout texture_lay_out(const texture *texture, knoll_container container);

typedef struct texture_container {
    const char *extension, *magic;
    uint32_t codes[KNOLL_FORMAT_RGBA8 + 1][2]; // for each format, linear and sRGB; 0 if it has none
    void (*lay_out)(const texture *texture, uint32_t code, texture_layout *layout);
    texture_head (*read)(const uint8_t *head);
} texture_container;

extern const texture_container ktx2_container, dds_container, astc_container;

// What texture_read_info makes of a file's first bytes, which are padded with zeros. Safe on any bytes.
bool texture_parse_head(job *job, const char *name, const uint8_t start[TEXTURE_HEAD_BYTES],
                        uint64_t file_size, texture_info *info);
