// Positions are in texels, and colours are sRGB bytes.
#include "builtin/plant_pictures.h"

#include "builtin/plant_parts.h"
#include "kernels/maths.h"
#include "kernels/noise.h"

#include <math.h>

enum { SIDE = PLANT_TEXTURE_SIDE };

typedef struct stroke {
    float2 from, way; // `way` has a length of 1
    float length, width;
    float3 foot_colour, tip_colour;
    float fullness; // 0 is a line; at 1 it is pointed at both ends, as a leaf is, and has a midrib
} stroke;

static float2 turned(float2 way, float turns) {
    float3 turn = heading(turns);
    return (float2){way[X] * turn[X] - way[Y] * turn[Z], way[X] * turn[Z] + way[Y] * turn[X]};
}

static void blend_texel(uint8_t *texel, float3 colour, float cover) {
    float alpha = cover + (1.0f - cover) * (float)texel[3] / 255.0f;
    for (int channel = 0; channel < 3; channel++) {
        float mixed = (float)texel[channel] + (colour[channel] - (float)texel[channel]) * cover / alpha;
        texel[channel] = (uint8_t)CLAMP(mixed, 0.0f, 255.0f);
    }
    texel[3] = (uint8_t)(alpha * 255.0f);
}

static void paint_stroke(uint8_t *rgba, stroke stroke) {
    float2 to = stroke.from + stroke.way * stroke.length;
    float reach = 0.5f * stroke.width + 1.0f;
    float2 low = (float2){MIN(stroke.from[X], to[X]), MIN(stroke.from[Y], to[Y])} - reach;
    float2 high = (float2){MAX(stroke.from[X], to[X]), MAX(stroke.from[Y], to[Y])} + reach;
    for (int y = MAX((int)low[Y], 1); y <= MIN((int)high[Y], SIDE - 2); y++) {
        for (int x = MAX((int)low[X], 1); x <= MIN((int)high[X], SIDE - 2); x++) {
            float2 at = (float2){(float)x, (float)y} - stroke.from;
            float along = (at[X] * stroke.way[X] + at[Y] * stroke.way[Y]) / stroke.length;
            float aside = at[X] * stroke.way[Y] - at[Y] * stroke.way[X];
            if (along < 0.0f || along > 1.0f || fabsf(aside) > 0.5f * stroke.width + 0.5f) {
                continue;
            }
            float outline = 2.6f * sqrtf(along) * (1.0f - along);
            float cover = saturate(0.5f * stroke.width * (1.0f + (outline - 1.0f) * stroke.fullness) -
                                   fabsf(aside) + 0.5f);
            float shade = 1.0f + stroke.fullness * ((aside < 0.0f ? -0.07f : 0.02f) +
                                                    0.14f * saturate(1.3f - fabsf(aside)));
            if (cover > 0.0f) {
                blend_texel(rgba + 4 * (y * SIDE + x),
                            mix3(stroke.foot_colour, stroke.tip_colour, along) * shade, cover);
            }
        }
    }
}

// A twig with side twigs, each of which bears leaves or needles in pairs.
typedef struct spray {
    int side_twigs;
    float twig_turns, twig_length;
    float leaf_turns, leaf_length, leaf_width, leaf_gap, fullness;
    float3 old_colour, young_colour;
} spray;

static void paint_twig(uint8_t *rgba, const spray *spray, chance *chance, stroke twig) {
    twig.foot_colour = twig.tip_colour = (float3){74, 62, 42};
    paint_stroke(rgba, twig);
    int count = (int)(twig.length / spray->leaf_gap);
    for (int i = 1; i <= count; i++) {
        float share = (float)i / (float)count;
        float turns = (i == count ? 0.0f
                       : i % 2    ? spray->leaf_turns
                                  : -spray->leaf_turns) *
                      chance_between(chance, 0.45f, 1.35f);
        float3 colour = mix3(spray->old_colour, spray->young_colour,
                             saturate(share * share * 0.7f + chance_between(chance, -0.15f, 0.45f)));
        float size = chance_between(chance, 0.75f, 1.15f);
        paint_stroke(rgba, (stroke){twig.from + twig.way * twig.length * share, turned(twig.way, turns),
                                    spray->leaf_length * size, spray->leaf_width * size, colour * 0.86f,
                                    colour * 1.06f, spray->fullness});
    }
}

static void paint_spray(uint8_t *rgba, const spray *spray) {
    chance chance = {(uint32_t)spray->side_twigs};
    stroke stem = {{0.5f * SIDE, SIDE}, {0.0f, -1.0f}, SIDE - 1.3f * spray->leaf_length, 4.0f};
    for (int i = 0; i < spray->side_twigs; i++) {
        float share = 0.06f + 0.8f * (float)i / (float)spray->side_twigs;
        float turns = (i % 2 ? spray->twig_turns : -spray->twig_turns) * (1.15f - 0.45f * share) *
                      chance_between(&chance, 0.88f, 1.1f);
        float length = spray->twig_length * MIN(0.62f + 2.2f * share, 1.28f - 1.12f * share) *
                       chance_between(&chance, 0.82f, 1.05f);
        paint_twig(
            rgba, spray, &chance,
            (stroke){stem.from + stem.way * stem.length * share, turned(stem.way, turns), length, 2.5f});
    }
    paint_twig(rgba, spray, &chance, stem);
}

void paint_leaves(uint8_t *rgba) {
    paint_spray(rgba, &(spray){9, 0.15f, 235, 0.14f, 60, 33, 21, 1.0f, {68, 96, 42}, {124, 146, 62}});
}

void paint_needles(uint8_t *rgba) {
    paint_spray(rgba, &(spray){17, 0.135f, 265, 0.11f, 30, 3.6f, 2.0f, 0.3f, {48, 72, 46}, {94, 118, 62}});
}

typedef struct corolla {
    int petals;
    float petal_width, heart;
    float3 inner, outer, heart_colour;
} corolla;

static void paint_corolla(uint8_t *rgba, float2 centre, corolla corolla) {
    const float radius = 0.235f * SIDE;
    chance chance = {(uint32_t)corolla.petals};
    for (int i = 0; i < corolla.petals; i++) {
        // From the tip inwards, since a stroke is widest near its foot.
        float2 way = turned((float2){1.0f, 0.0f},
                            ((float)i + chance_between(&chance, 0.0f, 0.25f)) / (float)corolla.petals);
        float length = radius * chance_between(&chance, 0.88f, 1.0f);
        paint_stroke(rgba,
                     (stroke){centre + way * length, -way, 1.15f * length, corolla.petal_width,
                              corolla.outer * chance_between(&chance, 0.92f, 1.0f), corolla.inner, 1.0f});
    }
    for (int i = 0; i < 16; i++) {
        paint_stroke(rgba,
                     (stroke){centre, turned((float2){1.0f, 0.0f}, (float)i / 16), corolla.heart,
                              0.5f * corolla.heart, corolla.heart_colour, corolla.heart_colour * 0.8f, 0.2f});
    }
}

static void paint_spike(uint8_t *rgba, float2 foot) {
    enum { FLORETS = 90 };
    chance chance = {FLORETS};
    for (int i = 0; i < FLORETS; i++) {
        float share = (float)i / FLORETS;
        float3 colour = mix3((float3){88, 66, 190}, (float3){182, 160, 236},
                             saturate(share * 0.6f + chance_between(&chance, -0.1f, 0.5f)));
        float2 way = turned((float2){0.0f, -1.0f}, chance_between(&chance, -0.25f, 0.25f));
        paint_stroke(rgba, (stroke){foot - (float2){0.0f, 0.4f * SIDE * share}, way,
                                    (1.05f - 0.8f * share) * (40.0f + 48.0f * fabsf(way[X])),
                                    26.0f - 10.0f * share, colour * 0.6f, colour * 1.1f, 1.0f});
    }
}

void paint_petals(uint8_t *rgba) {
    paint_corolla(rgba, (float2){0.25f, 0.25f} * SIDE,
                  (corolla){17, 32, 32, {205, 210, 195}, {244, 243, 236}, {240, 190, 36}});
    paint_corolla(rgba, (float2){0.75f, 0.25f} * SIDE,
                  (corolla){5, 135, 22, {130, 14, 14}, {226, 50, 28}, {38, 34, 30}});
    paint_corolla(rgba, (float2){0.25f, 0.75f} * SIDE,
                  (corolla){6, 92, 24, {224, 160, 16}, {250, 212, 36}, {190, 160, 40}});
    paint_spike(rgba, (float2){0.75f, 0.97f} * SIDE);
}

static vf tiling_noise(vf u, vf v, int across, int down, int octaves) {
    vf sum = 0.0f;
    float strength = 1.0f;
    for (int octave = 0; octave < octaves; octave++, across *= 2, down *= 2) {
        sum += noise_tiling(u * (float)across, v * (float)down, across, down, (uint32_t)(across + down)) *
               strength;
        strength *= 0.62f;
    }
    return sum;
}

// `pattern` gives each texel's place between two colours.
static void paint_pattern(uint8_t *rgba, vf (*pattern)(vf u, vf v), float3 dark, float3 light) {
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x += LANES) {
            vf share = saturate_f(pattern(to_float(x + lane_index()) / SIDE, (float)y / SIDE));
            vu texel = 0xff000000u;
            for (int channel = 0; channel < 3; channel++) {
                texel |= (vu)to_int(mix_f(dark[channel], light[channel], share)) << (8 * channel);
            }
            store_u32((uint32_t *)rgba + y * SIDE + x, texel);
        }
    }
}

static vf furrows(vf u, vf v) {
    return 0.85f * smoothstep_f(-0.08f, 0.22f, abs_f(tiling_noise(u, v, 14, 3, 3))) +
           0.5f * tiling_noise(u, v, 48, 32, 2);
}

static vf lenticels(vf u, vf v) {
    vf scars = tiling_noise(u, v, 3, 5, 2) + 0.8f * tiling_noise(u, v, 8, 44, 2);
    return smoothstep_f(0.42f, 0.2f, scars) * (0.9f - 0.3f * scars);
}

static vf grain(vf u, vf v) {
    vf broad = tiling_noise(u, v, 4, 6, 4);
    return 0.58f + 0.45f * broad + 0.45f * tiling_noise(u, v, 96, 96, 2) -
           0.2f * smoothstep_f(0.015f, 0.0f, abs_f(broad + 0.1f));
}

void paint_bark(uint8_t *rgba) {
    paint_pattern(rgba, furrows, (float3){46, 38, 31}, (float3){122, 110, 96});
}

void paint_birch_bark(uint8_t *rgba) {
    paint_pattern(rgba, lenticels, (float3){44, 40, 38}, (float3){226, 222, 210});
}

void paint_stone(uint8_t *rgba) {
    paint_pattern(rgba, grain, (float3){70, 68, 66}, (float3){172, 166, 156});
}
