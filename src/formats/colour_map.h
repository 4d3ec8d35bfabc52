// A colour map says what the ground's mean colour is. The materials keep their grain: whoever draws the
// ground multiplies its albedo by a gain. It also builds as WASM.
#pragma once

#include "formats/manifest.h"

// A gain is stored as a byte: its logarithm, with this many steps to a doubling.
enum { GAIN_NEUTRAL = 128, GAIN_STEPS_A_STOP = 24 };

// The gain, for each of red, green and blue, that turns the layers' mean into `colour`, a texel of
// TILES_COLOURS. `weights` total about 255. `share`, from 0 to 1, fades it.
void colour_gain_find(const manifest *manifest, const uint8_t *colour, const uint8_t weights[MAX_LAYERS],
                      float share, uint8_t *gain);

// What multiplies the albedo, in linear light.
float colour_gain_factor(uint8_t gain);

// Multiplies an sRGB texel's three colours in place.
void colour_gain_apply(const uint8_t *gain, uint8_t *albedo);
