#include "support/test.h"

#include "base/memory.h"
#include "formats/geotiff.h"
#include "formats/heightmap.h"
#include "formats/image.h"
#include "formats/mask_image.h"

#include <math.h>
#include <string.h>

static image noise_image(job *job, int width, int height, int channels, image_type type) {
    image picture = {width, height, channels, type};
    assert_job(job, image_allocate(job, &picture));
    uint64_t seed = 7;
    for (size_t i = 0; i < image_row_size(&picture) * height; i++) {
        ((uint8_t *)picture.pixels)[i] = (uint8_t)test_random(&seed);
    }
    return picture;
}

// The encoder is ours and the decoder is libpng.
TEST(png_keeps_every_depth_and_channel) {
    job job;
    job_begin(&job, NULL);
    for (int form = 0; form < 8; form++) {
        ON_EXIT(image_free) image picture = noise_image(&job, 301, 230, 1 + form % 4, form / 4);
        ON_EXIT(image_free) image back = {0};
        bytes png;
        assert_job(&job, image_encode_png(&job, &picture, &png) && image_decode(&job, "a.png", png, &back));
        assert_memory_equal(&back, &picture, offsetof(image, pixels));
        assert_memory_equal(back.pixels, picture.pixels, image_row_size(&picture) * picture.height);
        memory_free(png.data);
    }
    assert_int_equal(job.memory_used_bytes, 0);
}

TEST(rows_convert_without_gamma_or_premultiplying) {
    image grey_alpha = {1, 1, 2, IMAGE_U16, (uint16_t[]){0x8080, 0}};
    image floats = {1, 1, 3, IMAGE_F32, (float[]){2.0f, NAN, 0.25f}};
    uint8_t rgba[4];
    image_row_rgba8(&grey_alpha, 0, rgba);
    assert_memory_equal(rgba, ((uint8_t[]){128, 128, 128, 0}), 4);
    image_row_rgba8(&floats, 0, rgba);
    assert_memory_equal(rgba, ((uint8_t[]){255, 0, 64, 255}), 4);
    float blue = 0.0f;
    image_row_floats(&grey_alpha, 0, 2, &blue);
    assert_float_equal(blue, 128.0f / 255.0f, 1e-6f);
}

TEST(a_format_of_gdals_decodes_from_memory) {
    job job;
    job_begin(&job, NULL);
    uint8_t file[] = "P5 2 2 255\n\x01\x02\x03\x04";
    ON_EXIT(image_free) image picture = {0};
    assert_job(&job, image_decode(&job, "set.zip/a.pgm", (bytes){file, sizeof file - 1}, &picture));
    assert_memory_equal(picture.pixels, "\x01\x02\x03\x04", 4);
}

TEST(every_cut_of_a_real_picture_fails_cleanly) {
    static const char *const names[] = {"dem/geog.tif", "dem/game/terrain1.exr",
                                        "dem/terrarium_11_385_803.png",
                                        "materials/Snow010A_1K-JPG/Snow010A_1K-JPG_Roughness.jpg"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        job job;
        job_begin(&job, NULL);
        bytes file;
        assert_job(&job, file_read(&job, test_data(names[i]).text, SIZE_MAX, &file));
        for (size_t size = 4; size < file.size - 1000; size += size / 2) {
            image picture;
            assert_false(image_decode(&job, names[i], (bytes){file.data, size}, &picture));
            assert_int_equal(job.error.kind, KNOLL_ERROR_INPUT);
            job_recover(&job);
        }
        memory_free(file.data);
        assert_int_equal(job.memory_used_bytes, 0);
    }
}

// The writer is ours and the reader is libtiff.
TEST(a_geotiff_is_the_same_from_any_areas) {
    enum { WIDTH = 600, HEIGHT = 270 };
    static const int sides[] = {GEOTIFF_TILE_SIDE, 77, WIDTH};
    job job;
    job_begin(&job, NULL);
    SCOPED float *values = ALLOC(&job, float, 2 * WIDTH * HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        values[i] = (float)i;
    }
    path folder = test_folder(), name = path_format("%s/a.tif", folder.text);
    georeference place = {true, {500.0, 900.0}, {4.0, 3.0}, {6.0, -8.0}};
    bytes files[COUNT_OF(sides)];
    for (int i = 0; i < COUNT_OF(sides); i++) {
        geotiff file;
        assert_job(&job, geotiff_create(&job, &file, name.text, WIDTH, HEIGHT, &place));
        for (int index = tile_count(WIDTH, HEIGHT, sides[i]) - 1; index >= 0; index--) {
            rect area = tile_area(WIDTH, HEIGHT, sides[i], index);
            assert_job(&job, geotiff_write(&file, area, values + area.y * WIDTH + area.x, WIDTH));
        }
        assert_job(&job, geotiff_close(&file) && file_read(&job, name.text, SIZE_MAX, &files[i]));
        assert_memory_equal(files[i].data, files[0].data, files[0].size);
    }
    ON_EXIT(heightmap_free) heightmap map = {0};
    assert_job(&job, heightmap_read(&job, name.text, NULL, &map));
    plane_read(&map.field.metres, (rect){0, 0, WIDTH, HEIGHT}, values + WIDTH * HEIGHT, WIDTH);
    assert_memory_equal(values + WIDTH * HEIGHT, values, sizeof(float) * WIDTH * HEIGHT);
    assert_memory_equal(map.place.row_step, place.row_step, sizeof place.row_step);
    assert_true(map.field.cell_x_m == 5.0 && map.field.cell_z_m == 10.0);
    for (int i = 0; i < COUNT_OF(sides); i++) {
        memory_free(files[i].data);
    }
    folder_remove(folder.text);
}

TEST(a_mask_is_any_channel_of_any_depth) {
    job job;
    job_begin(&job, NULL);
    path folder = test_folder(), name = path_format("%s/a.png", folder.text);
    const image pictures[] = {{1, 1, 4, IMAGE_U8, (uint8_t[]){255, 51, 0, 0}},
                              {1, 1, 4, IMAGE_U16, (uint16_t[]){65535, 13107, 0, 0}}};
    const float expected[] = {
        [MASK_GREY] = 0.4f, [MASK_RED] = 1.0f, [MASK_GREEN] = 0.2f, [MASK_BLUE] = 0.0f, [MASK_ALPHA] = 0.0f};
    for (int i = 0; i < COUNT_OF(pictures); i++) {
        assert_job(&job, image_write_png(&job, name.text, &pictures[i]));
        for (mask_channel channel = 0; channel < COUNT_OF(expected); channel++) {
            ON_EXIT(plane_free) plane mask = {0};
            assert_job(&job, mask_image_read(&job, name.text, channel, &mask));
            float value = NAN;
            plane_read(&mask, (rect){0, 0, 1, 1}, &value, 1);
            assert_true(fabsf(value - expected[channel]) < 1e-6f);
        }
    }
    folder_remove(folder.text);
}

TEST(a_mask_is_blended_up_and_averaged_down) {
    job job;
    job_begin(&job, NULL);
    ON_EXIT(plane_free) plane mask = {0};
    assert_job(&job, plane_create(&job, &mask, 4, 2, sizeof(float)));
    plane_write(&mask, (rect){0, 0, 4, 2}, (float[]){0, 1, 0, 0, 1, 1, 0, 1}, 4);
    float values[6];
    assert_job(&job, mask_image_sample(&job, &mask, 2, 1, (rect){0, 0, 2, 1}, values, 2));
    assert_memory_equal(values, ((float[]){0.75f, 0.25f}), 2 * sizeof(float));
    assert_job(&job, mask_image_sample(&job, &mask, 8, 2, (rect){-1, 0, 6, 1}, values, 6));
    assert_memory_equal(values, ((float[]){0.0f, 0.0f, 0.25f, 0.75f, 0.75f, 0.25f}), sizeof values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_keeps_every_depth_and_channel),
        cmocka_unit_test(rows_convert_without_gamma_or_premultiplying),
        cmocka_unit_test(a_format_of_gdals_decodes_from_memory),
        cmocka_unit_test(every_cut_of_a_real_picture_fails_cleanly),
        cmocka_unit_test(a_geotiff_is_the_same_from_any_areas),
        cmocka_unit_test(a_mask_is_any_channel_of_any_depth),
        cmocka_unit_test(a_mask_is_blended_up_and_averaged_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
