#include "plants/colours.h"

#include "kernels/srgb.h"

float3 colour_of_srgb(float3 srgb) {
    float3 linear = {};
    for (int channel = 0; channel < 3; channel++) {
        linear[channel] = LANE(srgb_to_linear(srgb[channel]), 0);
    }
    return linear;
}

float3 colour_of_bytes(const uint8_t srgb[3]) {
    return colour_of_srgb((float3){srgb[0], srgb[1], srgb[2]} / 255.0f);
}

void colour_to_bytes(float3 colour, uint8_t srgb[3]) {
    for (int channel = 0; channel < 3; channel++) {
        srgb[channel] = (uint8_t)(LANE(linear_to_srgb(saturate(colour[channel])), 0) * 255.0f + 0.5f);
    }
}
