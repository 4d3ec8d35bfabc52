#include "materials/lighting.h"

enum { TERMS = 3 }; // along each axis: a level, a gradient and a vignette

// The brightest part of the fit over the darkest, below which the light counts as even.
static const float EVEN_ENOUGH = 1.15f;

typedef struct light_fit {
    float weight[TERMS][TERMS];
    int size;
} light_fit;

// Legendre polynomials, scaled to be orthonormal, so a least-squares fit is just a projection.
static void terms_at(int position, int size, float terms[TERMS]) {
    float t = (float)(2 * position + 1) / (float)size - 1;
    terms[0] = 1;
    terms[1] = 1.7320508f * t;
    terms[2] = 1.1180340f * (3 * t * t - 1);
}

static light_fit fit_light(const texture_set *set, bool tiles) {
    light_fit fit = {.size = set->colour->width};
    float share = 1 / (float)field_count(set->colour);
    for (int y = 0; y < fit.size; y++) {
        float terms[TERMS];
        float sums[TERMS] = {0};
        for (int x = 0; x < fit.size; x++) {
            terms_at(x, fit.size, terms);
            for (int across = 0; across < TERMS; across++) {
                sums[across] += terms[across] * brightness_at(set, y * fit.size + x);
            }
        }
        terms_at(y, fit.size, terms);
        // Only the even terms are equal on opposite edges.
        for (int down = 0; down < TERMS; down += 1 + tiles) {
            for (int across = 0; across < TERMS; across += 1 + tiles) {
                fit.weight[down][across] += terms[down] * sums[across] * share;
            }
        }
    }
    return fit;
}

// Relative to the mean, and bounded so that a black corner is not blown up.
static float light_at(const light_fit *fit, int x, int y) {
    float across[TERMS];
    float down[TERMS];
    terms_at(x, fit->size, across);
    terms_at(y, fit->size, down);
    float sum = 0;
    for (int i = 0; i < TERMS; i++) {
        for (int j = 0; j < TERMS; j++) {
            sum += fit->weight[i][j] * down[i] * across[j];
        }
    }
    return CLAMP(sum / MAX(fit->weight[0][0], 0.01f), 0.4f, 2.5f);
}

void lighting_level(texture_set *set, bool tiles) {
    enum { PROBES = 8 };
    light_fit fit = fit_light(set, tiles);
    float darkest = light_at(&fit, 0, 0);
    float brightest = darkest;
    for (int probe = 0; probe < PROBES * PROBES; probe++) {
        float light = light_at(&fit, (2 * (probe % PROBES) + 1) * fit.size / (2 * PROBES),
                               (2 * (probe / PROBES) + 1) * fit.size / (2 * PROBES));
        darkest = MIN(darkest, light);
        brightest = MAX(brightest, light);
    }
    if (brightest < EVEN_ENOUGH * darkest) {
        return;
    }
    for (int y = 0; y < fit.size; y++) {
        for (int x = 0; x < fit.size; x++) {
            float gain = 1 / light_at(&fit, x, y);
            for (int channel = 0; channel < COUNT_OF(set->colour); channel++) {
                set->colour[channel].at[y * fit.size + x] *= gain;
            }
        }
    }
    texture_set_report(set, "levelled light that varied by %.0f%%", (brightest / darkest - 1) * 100);
}
