#include "base/memory.h"
#include "formats/texture.h"
#include "support/test.h"

#include <string.h>

static uint32_t word_at(const uint8_t *data, size_t offset) {
    uint32_t word;
    memcpy(&word, data + offset, sizeof word);
    return word;
}

// Three 12x8 layers with four levels. Layer i is all of the grey 50 * i.
static void make_array(job *job, texture *array) {
    ON_EXIT(texture_free) texture source = {KNOLL_FORMAT_RGBA8, KNOLL_CONTENT_COLOUR, 12, 8, 3, 4};
    assert_job(job, texture_allocate(job, &source));
    for (int layer = 0; layer < source.layer_count; layer++) {
        memset(texture_at(&source, 0, layer), 50 * layer, texture_layer_size(&source, 0));
    }
    assert_job(job, texture_fill_mips(job, &source, 0.0f));
    assert_job(job, texture_encode(job, &source, (block_encoding){KNOLL_FORMAT_BC7}, array));
}

static int grey_at(const bytes *file, size_t offset) {
    uint8_t texel[4];
    blocks_decode(KNOLL_FORMAT_BC7, file->data + offset, 1, 1, texel);
    return texel[0];
}

// The offsets are the specifications'. The levels take 96, 32, 16 and 16 bytes a layer.
TEST(ktx2_groups_an_array_by_level_and_dds_by_layer) {
    job job;
    job_begin(&job, NULL);
    ON_EXIT(texture_free) texture array = {0};
    make_array(&job, &array);
    bytes ktx2, dds;
    assert_job(&job, texture_pack(&job, &array, KNOLL_CONTAINER_KTX2, &ktx2));
    assert_job(&job, texture_pack(&job, &array, KNOLL_CONTAINER_DDS, &dds));
    assert_int_equal(word_at(ktx2.data, 32), 3);
    assert_int_equal(word_at(ktx2.data, 80 + 24 + 8), 3 * 32);
    assert_int_equal(word_at(dds.data, 140), 3);
    assert_int_equal(dds.size, 148 + 3 * 160);
    for (int layer = 0; layer < 3; layer++) {
        assert_int_equal(grey_at(&ktx2, word_at(ktx2.data, 80 + 24) + 32 * layer), 50 * layer);
        assert_int_equal(grey_at(&dds, 148 + 160 * layer + 144), 50 * layer);
    }
    memory_free(ktx2.data);
    memory_free(dds.data);
}

TEST(a_file_is_described_only_when_whole) {
    job job;
    job_begin(&job, NULL);
    ON_EXIT(texture_free) texture array = {0};
    make_array(&job, &array);
    path folder = test_folder(), name = path_format("%s/array", folder.text);
    for (int container = KNOLL_CONTAINER_KTX2; container <= KNOLL_CONTAINER_DDS; container++) {
        bytes file;
        texture_info info;
        assert_job(&job, texture_pack(&job, &array, container, &file));
        for (size_t size = 0; size <= file.size; size++) {
            job_recover(&job);
            assert_job(&job, file_write(&job, name.text, file.data, size));
            assert_int_equal(texture_read_info(&job, name.text, &info), size == file.size);
        }
        assert_string_equal(info.format, "bc7");
        assert_true(info.is_srgb && info.width == 12 && info.height == 8);
        assert_true(info.layer_count == 3 && info.level_count == 4);
        memory_free(file.data);
    }
    folder_remove(folder.text);
}

TEST(pixels_compress_in_memory) {
    const uint8_t rgba[] = {10, 200, 31, 77};
    knoll_compress_desc desc = knoll_compress_defaults();
    knoll_texture_file file;
    knoll_error error;
    assert_true(knoll_compress_pixels(&desc, (knoll_pixels){rgba, 1, 1}, KNOLL_CONTAINER_DDS, &file, &error));
    uint8_t decoded[4];
    blocks_decode(KNOLL_FORMAT_BC7, file.data + file.size - BC7_BYTES, 1, 1, decoded);
    assert_memory_equal(decoded, rgba, sizeof rgba);
    knoll_texture_file_free(&file);

    const knoll_pixels wrong[] = {{NULL, 1, 1}, {rgba, 0, 1}, {rgba, 1, -1}, {rgba, 1 << 20, 1 << 20}};
    for (int i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(knoll_compress_pixels(&desc, wrong[i], KNOLL_CONTAINER_DDS, &file, &error));
        assert_int_equal(error.kind, KNOLL_ERROR_ARGUMENT);
        assert_null(file.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ktx2_groups_an_array_by_level_and_dds_by_layer),
        cmocka_unit_test(a_file_is_described_only_when_whole),
        cmocka_unit_test(pixels_compress_in_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
