#include "formats/colour_map.h"

#include "kernels/srgb.h"

// Keeps the ratio of two blacks at one.
#define DARKEST_ALBEDO 1e-3f

void colour_gain_find(const manifest *manifest, const uint8_t *colour, const uint8_t weights[MAX_LAYERS],
                      float share, uint8_t *gain) {
    for (int channel = 0; channel < 3; channel++) {
        float mean = 0.0f;
        for (int i = 0; i < manifest->rules.layer_count; i++) {
            const manifest_layer *layer = &manifest->layers[i];
            mean += (float)weights[i] / 255 * layer->mean_albedo[channel] * layer->tint[channel];
        }
        vf wanted = srgb_to_linear((float)colour[channel] / 255);
        vf stops = log2_f(max_f(wanted, DARKEST_ALBEDO) / max_f(mean, DARKEST_ALBEDO));
        float steps = LANE(stops, 0) * (share * manifest->colour_strength * GAIN_STEPS_A_STOP);
        gain[channel] = (uint8_t)CLAMP(GAIN_NEUTRAL + steps + 0.5f, 0, UINT8_MAX);
    }
}

float colour_gain_factor(uint8_t gain) {
    return LANE(exp2_f((float)(gain - GAIN_NEUTRAL) / GAIN_STEPS_A_STOP), 0);
}

void colour_gain_apply(const uint8_t *gain, uint8_t *albedo) {
    for (int channel = 0; channel < 3; channel++) {
        vf linear = srgb_to_linear((float)albedo[channel] / 255) * colour_gain_factor(gain[channel]);
        albedo[channel] = (uint8_t)(LANE(linear_to_srgb(saturate_f(linear)), 0) * 255 + 0.5f);
    }
}
