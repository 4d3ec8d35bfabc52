// The sRGB transfer function, on values from 0 to 1.
#pragma once

#include "kernels/maths.h"

LANE_FUNCTION vf srgb_to_linear(vf value) {
    return choose_f(value <= 0.04045f, value * (1.0f / 12.92f),
                    pow_f((value + 0.055f) * (1.0f / 1.055f), 2.4f));
}

LANE_FUNCTION vf linear_to_srgb(vf value) {
    return choose_f(value <= 0.0031308f, value * 12.92f, 1.055f * pow_f(value, 1.0f / 2.4f) - 0.055f);
}
