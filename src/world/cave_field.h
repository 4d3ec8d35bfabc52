// The rock's shape as it is shown: land_rock_distance, weathered. Walls are uneven and edges are rounded,
// by less than a cell. Nothing stored depends on it. Distances are in cells, and negative in rock.
#pragma once

#include "world/items.h"

// A shape that is further off than this changes nothing, so the ground there is exactly the heightfield.
#define CAVE_INFLUENCE 3.0f
#define CAVE_UNEVENNESS 0.6f
#define CAVE_ROUNDING 1.3f

// How far outside added rock and dug space a place lies.
typedef struct cave_shapes {
    float added, dug;
} cave_shapes;

// Nearly a sine, with a whole turn in 32 bits. So it is exact however far from the origin.
static inline float cave_wave(uint32_t phase) {
    float half_turns = (float)(int32_t)phase * 0x1p-31f;
    return 4 * half_turns * (1 - __builtin_fabsf(half_turns));
}

// From -1 to 1. Waves 4 to 13 cells long bend each other: two make swells, and the last makes ledges.
static inline float cave_unevenness(uint32_t x, uint32_t y, uint32_t z) {
    float first = cave_wave(x * 0x0f1bbcdcU + y * 0x06a09e66U - z * 0x0b504f33U);
    uint32_t bend = (uint32_t)(int32_t)(first * 0x1p30f);
    float second = cave_wave(x * 0x1a827999U - y * 0x0bb67ae8U + z * 0x1ed9eba1U + bend);
    bend += (uint32_t)(int32_t)(second * 0x1p29f);
    return 0.35f * first + 0.35f * second + 0.3f * cave_wave(y * 0x3c6ef372U - x * 0x0510e527U + bend);
}

static inline cave_shapes cave_shapes_at(cave_node node, int x, int y, int z) {
    float shift = node.added || node.dug ? CAVE_UNEVENNESS * cave_unevenness(x, y, z) : 0;
    return (cave_shapes){(float)(CAVE_REACH - node.added) / CAVE_CELL - shift,
                         (float)(CAVE_REACH - node.dug) / CAVE_CELL + shift};
}

static inline float cave_rounded_max(float a, float b) {
    float closeness = MAX(CAVE_ROUNDING - __builtin_fabsf(a - b), 0);
    return MAX(a, b) + closeness * closeness / (4 * CAVE_ROUNDING);
}

static inline float cave_distance(cave_shapes shapes, float above_ground) {
    float solid =
        shapes.added < CAVE_INFLUENCE ? -cave_rounded_max(-above_ground, -shapes.added) : above_ground;
    return shapes.dug < CAVE_INFLUENCE ? cave_rounded_max(solid, -shapes.dug) : solid;
}
