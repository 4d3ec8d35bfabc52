#include "formats/colour_map.h"

#include "kernels/srgb.h"

// Keeps the ratio of two blacks at one.
#define DARKEST_ALBEDO 1e-3f

_Static_assert(LANES >= 3, "a lane for each colour");

void colour_gain_find(const manifest *manifest, const uint8_t *colour, const uint8_t weights[MAX_LAYERS],
                      float share, uint8_t *gain) {
    vf wanted = 0.0f;
    vf mean = 0.0f;
    for (int channel = 0; channel < 3; channel++) {
        wanted[channel] = (float)colour[channel] / 255;
        for (int i = 0; i < manifest->rules.layer_count; i++) {
            const manifest_layer *layer = &manifest->layers[i];
            mean[channel] += (float)weights[i] / 255 * layer->mean_albedo[channel] * layer->tint[channel];
        }
    }
    vf stops = log2_f(max_f(srgb_to_linear(wanted), DARKEST_ALBEDO) / max_f(mean, DARKEST_ALBEDO));
    vf steps = stops * (share * manifest->colour_strength * GAIN_STEPS_A_STOP);
    for (int channel = 0; channel < 3; channel++) {
        gain[channel] = (uint8_t)CLAMP(GAIN_NEUTRAL + steps[channel] + 0.5f, 0, UINT8_MAX);
    }
}

float colour_gain_factor(uint8_t gain) {
    return LANE(exp2_f((float)(gain - GAIN_NEUTRAL) / GAIN_STEPS_A_STOP), 0);
}

void colour_gain_apply(const uint8_t *gain, uint8_t *albedo) {
    vf stored = 0.0f;
    vf factors = 0.0f;
    for (int channel = 0; channel < 3; channel++) {
        stored[channel] = (float)albedo[channel] / 255;
        factors[channel] = colour_gain_factor(gain[channel]);
    }
    stored = linear_to_srgb(saturate_f(srgb_to_linear(stored) * factors));
    for (int channel = 0; channel < 3; channel++) {
        albedo[channel] = (uint8_t)(stored[channel] * 255 + 0.5f);
    }
}
