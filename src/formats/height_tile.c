// Heights are predicted from three neighbours, as integers that are ordered as the floats are.
// The errors' bytes are kept in four planes, of which the high ones deflate to almost nothing.
#include "formats/height_tile.h"

#include "base/spline.h"

#include <math.h>
#include <string.h>

enum { SIDE = HEIGHT_TILE_SAMPLES, SAMPLES = SIDE * SIDE };

typedef struct __attribute__((packed)) packed_tile {
    height_range patches[HEIGHT_PATCHES][HEIGHT_PATCHES];
    uint32_t shift; // low bits that are zero in every height, as when the source held whole metres
    uint8_t errors[4][SIDE][SIDE];
    uint8_t holes[SIDE][SIDE]; // only if the world has holes
} packed_tile;

size_t height_tile_size(bool has_holes) {
    return has_holes ? sizeof(packed_tile) : offsetof(packed_tile, holes);
}

// Flips a negative float's magnitude bits, and is its own inverse.
static uint32_t order(uint32_t bits, uint32_t shift) {
    return bits ^ ((uint32_t)((int32_t)bits >> 31) & (0x7fffffffu >> shift));
}

static uint32_t spare_bits(const height_tile *tile) {
    const uint32_t *bits = (const uint32_t *)tile->heights_m;
    uint32_t used = 1u << 23;
    for (int i = 0; i < SAMPLES; i++) {
        used |= bits[i];
    }
    return (uint32_t)__builtin_ctz(used);
}

void height_tile_pack(const height_tile *tile, bool has_holes, uint8_t *packed) {
    packed_tile *to = (packed_tile *)packed;
    memcpy(to->patches, tile->patches, sizeof to->patches);
    uint32_t shift = spare_bits(tile);
    to->shift = shift;

    uint32_t above[SIDE] = {0};
    uint32_t rises[1 + SIDE] = {0};
    for (int y = 0; y < SIDE; y++) {
        const int32_t *bits = (const int32_t *)tile->heights_m[y];
        for (int x = 0; x < SIDE; x++) {
            uint32_t value = order((uint32_t)(bits[x] >> shift), shift);
            rises[1 + x] = value - above[x];
            above[x] = value;
        }
        for (int x = 0; x < SIDE; x++) {
            uint32_t error = rises[1 + x] - rises[x];
            uint32_t folded = (error << 1) ^ (uint32_t)((int32_t)error >> 31);
            for (int byte = 0; byte < 4; byte++) {
                to->errors[byte][y][x] = (uint8_t)(folded >> (8 * byte));
            }
        }
    }
    if (has_holes) {
        memcpy(to->holes, tile->holes, sizeof to->holes);
    }
}

static bool all_finite(const void *floats, size_t size) {
    const float *values = floats;
    bool finite = true;
    for (size_t i = 0; i < size / sizeof(float); i++) {
        finite &= fabsf(values[i]) < INFINITY;
    }
    return finite;
}

bool height_tile_unpack(bytes packed, bool has_holes, height_tile *tile) {
    const packed_tile *from = (const packed_tile *)packed.data;
    if (packed.size != height_tile_size(has_holes) || from->shift > 23) {
        return false;
    }
    memcpy(tile->patches, from->patches, sizeof tile->patches);
    uint32_t shift = from->shift;

    uint32_t above[SIDE] = {0};
    for (int y = 0; y < SIDE; y++) {
        uint32_t *bits = (uint32_t *)tile->heights_m[y];
        uint32_t rise = 0;
        for (int x = 0; x < SIDE; x++) {
            uint32_t folded = 0;
            for (int byte = 0; byte < 4; byte++) {
                folded |= (uint32_t)from->errors[byte][y][x] << (8 * byte);
            }
            rise += (folded >> 1) ^ -(folded & 1);
            above[x] += rise;
            bits[x] = order(above[x], shift) << shift;
            tile->holes[y][x] = has_holes && from->holes[y][x];
        }
    }
    return all_finite(tile->patches, sizeof tile->patches) &&
           all_finite(tile->heights_m, sizeof tile->heights_m);
}

float height_tile_at(const height_tile *tile, double x, double y) {
    int column = CLAMP((int)x, 0, TILE_SIDE);
    int row = CLAMP((int)y, 0, TILE_SIDE);
    float4 down = spline_weights((float)(y - row));
    float line[4];
    for (int i = 0; i < 4; i++) {
        line[i] = spline_mix(down, &tile->heights_m[row + HEIGHT_APRON][column + HEIGHT_APRON - 1 + i],
                             HEIGHT_TILE_SAMPLES);
    }
    return spline_mix(spline_weights((float)(x - column)), line + 1, 1);
}
