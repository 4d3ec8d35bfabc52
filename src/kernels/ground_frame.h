// Directions in world space, where X is east, Y up and Z south.
#pragma once

#include "kernels/masks.h"
#include "kernels/maths.h"

typedef struct vector3 {
    vf x, y, z;
} vector3;

LANE_FUNCTION vf dot3(vector3 a, vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANE_FUNCTION vector3 normalise(vector3 vector) {
    vf scale = 1.0f / sqrt_f(max_f(dot3(vector, vector), 1e-20f));
    return (vector3){vector.x * scale, vector.y * scale, vector.z * scale};
}

// From the slope and the aspect, among planes of masks.
LANE_FUNCTION vector3 ground_normal(GLOBAL const float *masks, int plane) {
    vf slope_turns = load_f32(masks + MASK_SLOPE * plane) * (1.0f / 360);
    vf aspect_turns = load_f32(masks + MASK_ASPECT * plane) * (1.0f / 360);
    vf level = sin_turns_f(slope_turns);
    return (vector3){level * sin_turns_f(aspect_turns), cos_turns_f(slope_turns),
                     -level * cos_turns_f(aspect_turns)};
}
