// Arm's .astc file: one level of one picture, with no word on sRGB.
#include "formats/texture_containers.h"

#include <stdio.h>
#include <string.h>

#define MAGIC "\x13\xAB\xA1\x5C"

// A format's code is its block's three sides.
enum { FIELD_BYTES = 3, CODE_4X4 = 0x010404 };

typedef struct astc_header {
    char magic[4];
    uint8_t block_sides[FIELD_BYTES], width[FIELD_BYTES], height[FIELD_BYTES], depth[FIELD_BYTES];
} astc_header;

static void lay_out_astc(const texture *texture, uint32_t code, texture_layout *layout) {
    astc_header header = {.magic = MAGIC, .depth = {1}};
    memcpy(header.block_sides, &code, FIELD_BYTES);
    memcpy(header.width, &texture->width, FIELD_BYTES);
    memcpy(header.height, &texture->height, FIELD_BYTES);
    memcpy(layout->head, &header, sizeof header);
    layout->level_count = 1;
    layout->head_size = layout->levels[0].start = sizeof header;
    layout->file_size = sizeof header + texture_layer_size(texture, 0);
}

static texture_head read_astc(const uint8_t *bytes) {
    astc_header header;
    memcpy(&header, bytes, sizeof header);
    texture_head head = {.texels_start = sizeof header};
    memcpy(&head.code, header.block_sides, FIELD_BYTES);
    memcpy(&head.width, header.width, FIELD_BYTES);
    memcpy(&head.height, header.height, FIELD_BYTES);
    snprintf(head.format, sizeof head.format, "astc %dx%d", header.block_sides[0], header.block_sides[1]);
    return head;
}

const texture_container astc_container = {
    .extension = ".astc",
    .magic = MAGIC,
    .codes = {[KNOLL_FORMAT_ASTC] = {CODE_4X4}},
    .lay_out = lay_out_astc,
    .read = read_astc,
};
