// DirectDraw Surface files. We always write the DX10 header, which arrays, sRGB and BC7 need.
#include "formats/texture_containers.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MAGIC "DDS "
#define EXTENDED "DX10"

enum {
    HAS_BASICS = 0x1007, // caps, height, width and pixel format
    HAS_PITCH = 0x8,
    HAS_LEVEL_COUNT = 0x20000,
    HAS_LINEAR_SIZE = 0x80000,
    FORMAT_HAS_TAG = 0x4,
    CAPS_TEXTURE = 0x1000,
    CAPS_MIPS = 0x400008,
    DIMENSION_2D = 3,
};

typedef struct dds_format {
    uint32_t size, flags;
    char tag[4];
    uint32_t bits_and_masks[5];
} dds_format;

typedef struct dds_header {
    char magic[4];
    uint32_t size, flags, height, width, pitch_or_size, depth, level_count, reserved[11];
    dds_format format;
    uint32_t caps, more_caps[4];
    uint32_t dxgi_format, dimension, misc_flags, layer_count, alpha_mode; // only if the tag is EXTENDED
} dds_header;

static void lay_out_dds(const texture *texture, uint32_t code, texture_layout *layout) {
    bool is_block = texture->format != KNOLL_FORMAT_RGBA8;
    dds_header header = {
        .magic = MAGIC,
        .size = offsetof(dds_header, dxgi_format) - sizeof header.magic,
        .flags = HAS_BASICS | HAS_LEVEL_COUNT | (is_block ? HAS_LINEAR_SIZE : HAS_PITCH),
        .height = texture->height,
        .width = texture->width,
        .pitch_or_size = blocks_size(texture->format, texture->width, is_block ? texture->height : 1),
        .level_count = texture->level_count,
        .format = {sizeof(dds_format), FORMAT_HAS_TAG, EXTENDED},
        .caps = CAPS_TEXTURE | (texture->level_count > 1 ? CAPS_MIPS : 0),
        .dxgi_format = code,
        .dimension = DIMENSION_2D,
        .layer_count = texture->layer_count,
    };
    memcpy(layout->head, &header, sizeof header);
    size_t start = layout->head_size = sizeof header;
    layout->file_size = sizeof header + texture_size(texture);
    for (int level = 0; level < texture->level_count; level++) {
        layout->levels[level].start = start;
        layout->levels[level].layer_step = texture_size(texture) / texture->layer_count;
        start += texture_layer_size(texture, level);
    }
}

static texture_head read_dds(const uint8_t *bytes) {
    dds_header header;
    memcpy(&header, bytes, sizeof header);
    texture_head head = {.width = header.width, .height = header.height, .level_count = header.level_count};
    const char *tag = header.format.tag;
    if (memcmp(tag, EXTENDED, sizeof header.format.tag) == 0) {
        head.code = header.dxgi_format;
        head.layer_count = header.layer_count;
        head.texels_start = sizeof header;
        snprintf(head.format, sizeof head.format, "DXGI format %u", header.dxgi_format);
        return head;
    }
    head.texels_start = offsetof(dds_header, dxgi_format);
    static const char *const old_tags[] = {"ATI1", "BC4U", "ATI2", "BC5U"};
    for (int i = 0; i < COUNT_OF(old_tags); i++) {
        if (memcmp(tag, old_tags[i], sizeof header.format.tag) == 0) {
            head.code = dds_container.codes[i < 2 ? KNOLL_FORMAT_BC4 : KNOLL_FORMAT_BC5][0];
        }
    }
    bool is_word = header.format.flags & FORMAT_HAS_TAG;
    for (size_t i = 0; i < sizeof header.format.tag; i++) {
        is_word &= isalnum((unsigned char)tag[i]) != 0;
    }
    snprintf(head.format, sizeof head.format, "%.*s", is_word ? 4 : 12, is_word ? tag : "uncompressed");
    return head;
}

const texture_container dds_container = {
    .extension = ".dds",
    .magic = MAGIC,
    .codes = {[KNOLL_FORMAT_BC7] = {98, 99},
              [KNOLL_FORMAT_BC5] = {83},
              [KNOLL_FORMAT_BC4] = {80},
              [KNOLL_FORMAT_RGBA8] = {28, 29}},
    .lay_out = lay_out_dds,
    .read = read_dds,
};
