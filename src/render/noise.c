// Makes the picture that parts/noise.wgsl reads.
#include "kernels/noise.h"
#include "render/pass.h"

enum { NOISE_SIDE = 256, NOISE_LEVELS = 9, FIRST_PERIOD = 8 };

static float fields[2][NOISE_SIDE][NOISE_SIDE];
static uint8_t texels[NOISE_SIDE * NOISE_SIDE][4];

static void fill_field(float field[NOISE_SIDE][NOISE_SIDE], uint32_t seed) {
    for (int y = 0; y < NOISE_SIDE; y++) {
        for (int x = 0; x < NOISE_SIDE; x += LANES) {
            vf sum = 0;
            float strength = 1.25f;
            for (int period = FIRST_PERIOD; period <= NOISE_SIDE / 2; period *= 2) {
                // The offsets keep the octaves' lattices, where each is zero, from lining up.
                float scale = (float)period / NOISE_SIDE;
                vf across = to_float(lane_index() + x + 3 * period / 8) * scale + 0.25f;
                sum += strength *
                       noise_tiling(across, (y + 0.7f * period) * scale, period, period, seed + period);
                strength *= 0.56f;
            }
            store_f32(&field[y][x], sum);
        }
    }
}

static uint8_t to_byte(float value) {
    return CLAMP(128.5f + 127.5f * value, 0, 255);
}

static void fill_texels(void) {
    fill_field(fields[0], 1);
    fill_field(fields[1], 1000);
    for (int i = 0; i < NOISE_SIDE * NOISE_SIDE; i++) {
        int x = i % NOISE_SIDE;
        int y = i / NOISE_SIDE;
        float (*field)[NOISE_SIDE] = fields[0];
        texels[i][0] =
            to_byte(3 * (field[y][(x + 1) % NOISE_SIDE] - field[y][(x + NOISE_SIDE - 1) % NOISE_SIDE]));
        texels[i][1] =
            to_byte(3 * (field[(y + 1) % NOISE_SIDE][x] - field[(y + NOISE_SIDE - 1) % NOISE_SIDE][x]));
        texels[i][2] = to_byte(field[y][x]);
        texels[i][3] = to_byte(fields[1][y][x]);
    }
}

// In place. Halves round to even, so that the mean stays put.
static void halve_texels(int side) {
    for (int i = 0; i < side * side / 4; i++) {
        int from = i / (side / 2) * 2 * side + i % (side / 2) * 2;
        for (int channel = 0; channel < 4; channel++) {
            int sum = texels[from][channel] + texels[from + 1][channel] + texels[from + side][channel] +
                      texels[from + side + 1][channel];
            texels[i][channel] = rintf(sum / 4.0f);
        }
    }
}

static void create(const scene *scene UNUSED) {
    gpu_resource map = gpu_texture_create(
        (gpu_texture_desc){"noise_map", "rgba8unorm", NOISE_SIDE, NOISE_SIDE, .levels = NOISE_LEVELS});
    fill_texels();
    for (int level = 0; level < NOISE_LEVELS; level++) {
        int side = NOISE_SIDE >> level;
        gpu_texture_write(map, level, 0, (rect){0, 0, side, side}, texels);
        halve_texels(side);
    }
}

const render_pass pass_noise = {.create = create};
