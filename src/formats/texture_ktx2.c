// KTX 2.0, with the descriptor of the Khronos Data Format Specification 1.3.
#include "formats/texture_containers.h"

#include <stdio.h>
#include <string.h>

#define MAGIC "\xABKTX 20\xBB\r\n\x1A\n"

enum {
    CHANNEL_ALPHA = 15,
    SAMPLE_IS_LINEAR = 0x10,
    PRIMARIES_BT709 = 1,
    TRANSFER_LINEAR = 1,
    TRANSFER_SRGB = 2
};

typedef struct ktx2_level {
    uint64_t offset, size, uncompressed_size;
} ktx2_level;

typedef struct ktx2_header {
    char magic[12];
    uint32_t vulkan_format, type_size;
    uint32_t width, height, depth, layer_count, face_count, level_count;
    uint32_t supercompression;
    uint32_t descriptor_offset, descriptor_size, notes_offset, notes_size;
    uint64_t global_offset, global_size;
    ktx2_level levels[TEXTURE_MAX_LEVELS];
} ktx2_header;

typedef struct ktx2_sample {
    uint16_t first_bit;
    uint8_t bits_less_one, channel, position[4];
    uint32_t lower, upper;
} ktx2_sample;

typedef struct ktx2_descriptor {
    uint32_t total_size, vendor_and_type;
    uint16_t version, size;
    uint8_t model, primaries, transfer, flags;
    uint8_t block_sides_less_one[4], plane_bytes[8];
    ktx2_sample samples[4];
} ktx2_descriptor;

static ktx2_descriptor describe(knoll_texture_format format, bool is_srgb) {
    static const struct {
        uint8_t model, sample_count;
    } models[] = {
        [KNOLL_FORMAT_BC7] = {134, 1},  [KNOLL_FORMAT_BC5] = {132, 2}, [KNOLL_FORMAT_BC4] = {131, 1},
        [KNOLL_FORMAT_ASTC] = {162, 1}, [KNOLL_FORMAT_RGBA8] = {1, 4},
    };
    bool is_block = format != KNOLL_FORMAT_RGBA8;
    int count = models[format].sample_count, block_bytes = (int)blocks_size(format, 1, 1);
    uint32_t size = offsetof(ktx2_descriptor, samples) + count * sizeof(ktx2_sample);
    ktx2_descriptor descriptor = {
        .total_size = size,
        .version = 2,
        .size = size - sizeof descriptor.total_size,
        .model = models[format].model,
        .primaries = is_srgb ? PRIMARIES_BT709 : 0,
        .transfer = is_srgb ? TRANSFER_SRGB : TRANSFER_LINEAR,
        .block_sides_less_one = {is_block ? BLOCK_SIDE - 1 : 0, is_block ? BLOCK_SIDE - 1 : 0},
        .plane_bytes = {block_bytes},
    };
    for (int i = 0, bits = block_bytes * 8 / count; i < count; i++) {
        int channel = i < 3 ? i : CHANNEL_ALPHA | (is_srgb ? SAMPLE_IS_LINEAR : 0);
        descriptor.samples[i] =
            (ktx2_sample){i * bits, bits - 1, channel, .upper = is_block ? UINT32_MAX : 255};
    }
    return descriptor;
}

static void lay_out_ktx2(const texture *texture, uint32_t code, texture_layout *layout) {
    static const struct {
        uint32_t size;
        char key_and_value[16];
    } writer = {sizeof writer.key_and_value, "KTXwriter\0Knoll"};
    ktx2_descriptor descriptor = describe(texture->format, code == ktx2_container.codes[texture->format][1]);
    uint32_t header_size = offsetof(ktx2_header, levels) + texture->level_count * sizeof(ktx2_level);
    ktx2_header header = {
        .magic = MAGIC,
        .vulkan_format = code,
        .type_size = 1,
        .width = texture->width,
        .height = texture->height,
        .layer_count = texture->is_array || texture->layer_count > 1 ? texture->layer_count : 0,
        .face_count = 1,
        .level_count = texture->level_count,
        .descriptor_offset = header_size,
        .descriptor_size = descriptor.total_size,
        .notes_offset = header_size + descriptor.total_size,
        .notes_size = sizeof writer,
    };
    // Levels run from the smallest, and start on a multiple of the block's size.
    size_t end = layout->head_size =
        ROUND_UP(header.notes_offset + header.notes_size, blocks_size(texture->format, 1, 1));
    for (int level = texture->level_count - 1; level >= 0; level--) {
        size_t size = texture_layer_size(texture, level) * (size_t)texture->layer_count;
        header.levels[level] = (ktx2_level){end, size, size};
        layout->levels[level].start = end;
        layout->levels[level].layer_step = texture_layer_size(texture, level);
        end += size;
    }
    layout->file_size = end;
    memcpy(layout->head, &header, header_size);
    memcpy(layout->head + header.descriptor_offset, &descriptor, header.descriptor_size);
    memcpy(layout->head + header.notes_offset, &writer, header.notes_size);
}

static texture_head read_ktx2(const uint8_t *bytes) {
    ktx2_header header;
    memcpy(&header, bytes, sizeof header);
    texture_head head = {header.vulkan_format, "", header.width, MAX(header.height, 1), header.layer_count,
                         header.level_count};
    snprintf(head.format, sizeof head.format, "VkFormat %u", header.vulkan_format);
    // The largest level comes last. Its size is 0 only if the file ends before its index does.
    ktx2_level last = header.levels[0];
    if (last.size == 0 || __builtin_add_overflow(last.offset, last.size, &head.texels_end)) {
        head.texels_end = UINT64_MAX;
    }
    return head;
}

const texture_container ktx2_container = {
    .extension = ".ktx2",
    .magic = MAGIC,
    .codes = {[KNOLL_FORMAT_BC7] = {145, 146},
              [KNOLL_FORMAT_BC5] = {141},
              [KNOLL_FORMAT_BC4] = {139},
              [KNOLL_FORMAT_ASTC] = {157, 158},
              [KNOLL_FORMAT_RGBA8] = {37, 43}},
    .lay_out = lay_out_ktx2,
    .read = read_ktx2,
};
