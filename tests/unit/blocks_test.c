#include "base/memory.h"
#include "formats/texture.h"
#include "kernels/rules.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Wide enough for whole runs of lanes, with part blocks on both edges.
enum { WIDTH = 135, HEIGHT = 18, TEXELS = WIDTH * HEIGHT };

// Random bytes reach every mode, partition and rotation, and so check the tables too.
TEST(any_blocks_decode_as_in_pillow) {
    enum { SIDE = 384 };
    static uint8_t blocks[SIDE * SIDE], decoded[SIDE * SIDE * 4];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof blocks; i++) {
        uint32_t bits = test_random(&seed);
        blocks[i] = i % BC7_BYTES ? bits : (bits | 1) << (i / BC7_BYTES % 8);
    }
    // Pillow rounds BC4's fractions down, and we to the nearest.
    const struct {
        knoll_texture_format format;
        const char *pillow;
        int channels, tolerance;
    } cases[] = {{KNOLL_FORMAT_BC7, "RGBA 7", 4, 0},
                 {KNOLL_FORMAT_BC5, "RGB 5", 3, 1},
                 {KNOLL_FORMAT_BC4, "L 4", 1, 1}};

    job job;
    job_begin(&job, NULL);
    path folder = test_folder();
    assert_job(&job, file_write(&job, path_format("%s/blocks", folder.text).text, blocks, sizeof blocks));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        path command =
            path_format("cd '%s' && /usr/bin/python3 -c \"import sys, PIL.Image; open('texels', 'wb').write("
                        "PIL.Image.frombytes(sys.argv[1], (%d, %d), open('blocks', 'rb').read(), 'bcn', "
                        "int(sys.argv[2])).tobytes())\" %s",
                        folder.text, SIDE, SIDE, cases[i].pillow);
        assert_int_equal(system(command.text), 0); // NOLINT(bugprone-command-processor)
        bytes theirs;
        assert_job(&job, file_read(&job, path_format("%s/texels", folder.text).text, SIZE_MAX, &theirs));
        assert_int_equal(theirs.size, SIDE * SIDE * cases[i].channels);
        blocks_decode(cases[i].format, blocks, SIDE, SIDE, decoded);
        for (size_t at = 0; at < theirs.size; at++) {
            int ours = decoded[at / cases[i].channels * 4 + at % cases[i].channels];
            assert_in_range(ours, theirs.data[at], theirs.data[at] + cases[i].tolerance);
        }
        memory_free(theirs.data);
    }
    folder_remove(folder.text);
}

// Neighbouring blocks differ in kind, so lanes take different paths: flat, smooth, noisy, and with alpha.
static void paint_mixture(uint8_t *rgba) {
    uint64_t seed = 2;
    for (int i = 0; i < TEXELS * 4; i++) {
        int x = i / 4 % WIDTH, y = i / 4 / WIDTH, channel = i % 4;
        int kind = y < 8 ? x / 4 % 3 : (x / 4 + y / 4) % 5;
        int noise = (int)(test_random(&seed) % (kind == 1 ? 4 : 90));
        int value = kind == 0 ? x / 4 * (channel + 3) : x + y * (channel + 1) + noise;
        rgba[i] = channel == 3 && kind < 3 ? 255 : kind == 4 && noise < 30 ? 0 : value;
    }
}

TEST(every_device_gives_the_same_blocks) {
    static uint8_t rgba[TEXELS * 4];
    paint_mixture(rgba);
    texture source = {KNOLL_FORMAT_RGBA8, KNOLL_CONTENT_DATA, WIDTH, HEIGHT, 1, 1, .data = rgba};
    for (int i = 0; i < 3 * 3; i++) {
        block_encoding encoding = {i / 3, i % 3, .first_channel = 2};
        ON_EXIT(texture_free) texture first = {0};
        for (const char *const *device = test_devices(); *device; device++) {
            job job;
            job_begin(&job, &(knoll_run_desc){.device = *device});
            texture encoded;
            assert_job(&job, texture_encode(&job, &source, encoding, &encoded));
            if (first.data) {
                assert_memory_equal(encoded.data, first.data, texture_size(&first));
                texture_free(&encoded);
            } else {
                first = encoded;
                memory_detach(first.data);
            }
        }
    }
}

TEST(flat_blocks_are_exact_and_opaque_ones_stay_opaque) {
    enum { FLAT_WIDTH = 256 * BLOCK_SIDE };
    static uint8_t flat[FLAT_WIDTH * BLOCK_SIDE * 4], mixture[TEXELS * 4], blocks[sizeof flat],
        decoded[sizeof flat];
    for (size_t i = 0; i < sizeof flat; i++) {
        flat[i] = i / 16 % 256 * (2 * (i % 4) + 1);
    }
    paint_mixture(mixture);
    for (int quality = 0; texture_quality_names[quality]; quality++) {
        block_encoding encoding = {KNOLL_FORMAT_BC7, quality};
        blocks_encode(NULL, encoding, (block_source){FLAT_WIDTH, BLOCK_SIDE, FLAT_WIDTH},
                      (compute_buffer){flat}, (compute_buffer){blocks});
        blocks_decode(KNOLL_FORMAT_BC7, blocks, FLAT_WIDTH, BLOCK_SIDE, decoded);
        assert_memory_equal(decoded, flat, sizeof flat);

        blocks_encode(NULL, encoding, (block_source){WIDTH, 8, WIDTH}, (compute_buffer){mixture},
                      (compute_buffer){blocks});
        blocks_decode(KNOLL_FORMAT_BC7, blocks, WIDTH, 8, decoded);
        for (int i = 0; i < WIDTH * 8; i++) {
            assert_int_equal(decoded[4 * i + 3], 255);
        }
    }
}

typedef struct weights_case {
    int layer_count;
    uint8_t planes[MAX_LAYERS][TEXELS];
    uint8_t blocks[MAX_LAYERS * TEXELS];
} weights_case;

// Each block blends one to four random layers along ramps of its own.
static void paint_weights(weights_case *weights) {
    memset(weights->planes, 0, sizeof weights->planes);
    for (int i = 0; i < TEXELS; i++) {
        int x = i % WIDTH, y = i / WIDTH, left = 255;
        uint64_t seed = (uint64_t)(y / 4) * WIDTH + x / 4;
        for (uint32_t more = test_random(&seed) % 4; more > 0; more--) {
            float cover = test_random_between(&seed, 0.0f, 0.6f);
            cover += test_random_between(&seed, -0.2f, 0.2f) * (x % 4);
            cover += test_random_between(&seed, -0.2f, 0.2f) * (y % 4);
            int share = (int)(CLAMP(cover, 0.0f, 1.0f) * left);
            weights->planes[test_random(&seed) % weights->layer_count][i] += share;
            left -= share;
        }
        weights->planes[test_random(&seed) % weights->layer_count][i] += left;
    }
}

static bool encode_weights(compute_device *device, void *context) {
    weights_case *weights = context;
    compute_buffer planes = compute_share(device, weights->planes, (size_t)weights->layer_count * TEXELS);
    compute_buffer blocks = compute_alloc(device, blocks_size(KNOLL_FORMAT_BC7, WIDTH, HEIGHT) *
                                                      WEIGHT_MAPS(weights->layer_count));
    compute_queue *queue = compute_queue_of(device, 0);
    weights_encode(queue, &(weight_blocks_params){{WIDTH, HEIGHT, WIDTH}, TEXELS, weights->layer_count},
                   planes, blocks);
    bool done = compute_download(queue, blocks, blocks.size);
    memcpy(weights->blocks, blocks.host, blocks.size);
    return done;
}

static bool is_in_block(const uint8_t *plane, int texel) {
    int left = texel % WIDTH / 4 * 4, top = texel / WIDTH / 4 * 4;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        if (plane[MIN(top + i / 4, HEIGHT - 1) * WIDTH + MIN(left + i % 4, WIDTH - 1)]) {
            return true;
        }
    }
    return false;
}

static void check_weights(const weights_case *weights) {
    static uint8_t maps[WEIGHT_MAPS(MAX_LAYERS)][TEXELS][LAYERS_A_MAP];
    int map_count = WEIGHT_MAPS(weights->layer_count);
    for (int map = 0; map < map_count; map++) {
        blocks_decode(KNOLL_FORMAT_BC7, weights->blocks + map * blocks_size(KNOLL_FORMAT_BC7, WIDTH, HEIGHT),
                      WIDTH, HEIGHT, (uint8_t *)maps[map]);
    }
    double squared = 0.0;
    for (int i = 0; i < TEXELS; i++) {
        float channels[MAX_LAYERS];
        for (int c = 0; c < map_count * LAYERS_A_MAP; c++) {
            uint8_t stored = maps[c / LAYERS_A_MAP][i][c % LAYERS_A_MAP];
            channels[c] = stored / 255.0f;
        }
        weights_decode(channels, weights->layer_count);
        for (int layer = 0; layer < map_count * LAYERS_A_MAP; layer++) {
            assert_true(channels[layer] == 0.0f || is_in_block(weights->planes[layer], i));
            squared += pow(channels[layer] * 255.0 - weights->planes[layer][i], 2);
        }
    }
    // Over all of a texel's layers together, of 255.
    assert_in_range(sqrt(squared / TEXELS), 0, 9);
}

TEST(weights_decode_closely_and_never_leak_on_any_device) {
    static weights_case first, other;
    static const int layer_counts[] = {1, 3, 4, 7, 16};
    for (int i = 0; i < COUNT_OF(layer_counts); i++) {
        first.layer_count = layer_counts[i];
        paint_weights(&first);
        other = first;
        for (const char *const *device = test_devices(); *device; device++) {
            job job;
            job_begin(&job, &(knoll_run_desc){.device = *device});
            assert_job(&job,
                       compute_run(&job, 0.0, encode_weights, device == test_devices() ? &first : &other));
            assert_true(device == test_devices() ||
                        memcmp(first.blocks, other.blocks, sizeof first.blocks) == 0);
        }
        check_weights(&first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_blocks_decode_as_in_pillow),
        cmocka_unit_test(every_device_gives_the_same_blocks),
        cmocka_unit_test(flat_blocks_are_exact_and_opaque_ones_stay_opaque),
        cmocka_unit_test(weights_decode_closely_and_never_leak_on_any_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
