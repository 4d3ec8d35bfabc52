// Nothing here is much wider than a quarter of the square, as broad features give the repeat away.
#include "kernels/grounds.h"

#include "kernels/kernel.h"
#include "kernels/patterns.h"

typedef struct paint {
    vf red, green, blue;
} paint;

// From 0xRRGGBB.
LANE_FUNCTION paint pigment(int code) {
    vf scale = 1.0f / 255;
    paint colour = {scale * (float)(code >> 16), scale * (float)(code >> 8 & 255),
                    scale * (float)(code & 255)};
    return colour;
}

LANE_FUNCTION paint glazed(paint under, int code, vf cover) {
    paint over = pigment(code);
    cover = saturate_f(cover);
    paint colour = {mix_f(under.red, over.red, cover), mix_f(under.green, over.green, cover),
                    mix_f(under.blue, over.blue, cover)};
    return colour;
}

LANE_FUNCTION paint lightened(paint under, vf share) {
    paint colour = {under.red * (1.0f + share), under.green * (1.0f + share), under.blue * (1.0f + share)};
    return colour;
}

LANE_FUNCTION spot spot_of(const ground_params *p, int x, int y) {
    vf texel = 1.0f / (float)p->size;
    spot at = {(to_float(lane_index() + x) + 0.5f) * texel, ((float)y + 0.5f) * texel};
    return at;
}

// From -1 to 1, different in each texel.
LANE_FUNCTION vf grain(int x, int y, uint32_t seed) {
    vu hash = hash_cell(lane_index() + x, y, seed);
    return hash_unit(hash) - hash_unit(hash << 16);
}

LANE_FUNCTION void store_ground(const kernel_buffers *buffers, int index, paint colour, vf height,
                                vf roughness) {
    store_f32(BUFFER(float, 0) + index, colour.red);
    store_f32(BUFFER(float, 1) + index, colour.green);
    store_f32(BUFFER(float, 2) + index, colour.blue);
    store_f32(BUFFER(float, 3) + index, height);
    store_f32(BUFFER(float, 4) + index, roughness);
}

// Bedded rock, broken into slabs, blocks and chips. Some joints are sharp and open, others weathered shut.
KERNEL(ground_rock) {
    spot at = spot_of(p, x, y);
    spot rough = warped(at, 40, 4, 0.0017f, 1u);
    spot bedded = {rough.u, rough.v + 0.045f * clouds(at, 2, 2, 2, 0.4f, 2u)};
    vf weathered = smoothstep_f(-0.3f, 0.4f, clouds(at, 7, 8, 3, 0.5f, 3u));
    vf shattered = smoothstep_f(-0.5f, 0.5f, clouds(at, 5, 9, 2, 0.5f, 4u));
    cell slab = cells(bedded, 4, 7, 0.9f, mix_f(0.06f, 0.25f, weathered), 5u);
    // Each slab has slipped, so the smaller breaks stop at its edge.
    spot slipped = {bedded.u + 0.012f * slab.hue, bedded.v + 0.012f * slab.tone};
    cell block = cells(slipped, 10, 17, 0.95f, mix_f(0.2f, 0.05f, weathered), 6u);
    cell chip = cells(slipped, 27, 41, 0.95f, mix_f(0.04f, 0.1f, shattered), 7u);
    cell flake = cells(rough, 70, 101, 0.95f, 0.1f, 8u);
    vf beds = clouds(slipped, 3, 30, 3, 0.6f, 9u);
    vf ledges =
        sawtooth(slipped.v * 13.0f + 0.25f * block.facet + 0.12f * chip.facet + 0.07f * flake.facet, 0.92f);
    vf pits = clouds(at, 60, 60, 4, 0.7f, 11u);

    vf joint = (1.0f - weathered) * smoothstep_f(0.012f + 0.014f * flake.hue, 0.0f, slab.edge);
    vf crack = weathered * shattered * smoothstep_f(0.035f, 0.0f, block.edge);
    vf detail = 0.017f * block.facet + 0.0056f * chip.facet * (0.3f + shattered) +
                0.002f * flake.facet * (0.5f + shattered) +
                0.006f * (ledges - 0.5f) * smoothstep_f(-0.4f, 0.4f, clouds(at, 7, 12, 2, 0.5f, 10u)) +
                0.001f * beds;
    vf height = 0.03f * slab.facet + detail + 0.00045f * pits - 0.004f * joint - 0.0015f * crack;

    paint colour = glazed(pigment(0x85837f), 0x8e877b, 0.7f * slab.hue + 0.5f * beds);
    colour = glazed(colour, 0x846e56, 0.3f * smoothstep_f(0.2f, 1.1f, clouds(rough, 9, 11, 5, 0.75f, 12u)));
    vf streaks = smoothstep_f(0.0f, 1.0f, clouds(rough, 36, 5, 3, 0.6f, 13u) + 0.4f * pits);
    colour = lightened(colour, 0.06f * (block.tone - 0.5f) + 0.08f * (chip.tone - 0.5f) * shattered +
                                   0.08f * (flake.tone - 0.5f) + 5.5f * detail + 0.07f * pits +
                                   0.11f * grain(x, y, 14u) - 0.08f * streaks);
    vf lichen = clouds(at, 64, 64, 3, 0.8f, 15u) + 0.6f * clouds(at, 9, 9, 2, 0.5f, 16u) + 18.0f * detail;
    colour = glazed(colour, 0xadae9e, 0.45f * smoothstep_f(0.9f, 1.1f, lichen));
    colour = glazed(colour, 0x4b4c3e, 0.45f * smoothstep_f(-0.6f, -1.1f, lichen));
    colour = glazed(colour, 0x38332c, 0.4f * joint + 0.3f * crack);
    store_ground(buffers, y * p->size + x, colour, height,
                 0.8f + 0.06f * pits - 0.08f * streaks + 0.1f * joint);
}

// The dark thatch between blades of grass, over gentle tussocks.
KERNEL(ground_turf) {
    spot at = spot_of(p, x, y);
    vf litter = clouds(at, 90, 90, 3, 0.7f, 20u);
    paint colour = glazed(pigment(0x414e26), 0x535030, 0.4f + clouds(at, 9, 9, 3, 0.6f, 21u));
    store_ground(buffers, y * p->size + x, lightened(colour, 0.25f * litter),
                 0.004f * clouds(at, 8, 8, 2, 0.5f, 22u) + 0.0005f * litter, 0.95f);
}

// Packed soil that is crumbly in places, and dried and cracked in others.
KERNEL(ground_dirt) {
    spot at = spot_of(p, x, y);
    spot rough = warped(at, 30, 3, 0.005f, 30u);
    vf swell = clouds(at, 5, 5, 5, 0.55f, 31u);
    vf loose = smoothstep_f(-0.4f, 0.5f, clouds(at, 7, 7, 4, 0.6f, 32u));
    cell crust = cells(rough, 17, 17, 0.9f, 0.2f, 33u);
    cell clod = cells(rough, 61, 61, 0.95f, 0.5f, 34u);
    vf crumbs = clouds(at, 100, 100, 3, 0.75f, 35u);
    vf crack =
        smoothstep_f(0.35f, 0.0f, loose) * smoothstep_f(0.035f, 0.0f, crust.edge) * saturate_f(0.8f + crumbs);
    vf lump = loose * clod.pillow * clod.tone * clod.tone;
    vf height = 0.0028f * swell + 0.0006f * crust.facet + 0.0026f * lump +
                0.00045f * crumbs * (0.45f + loose) - 0.0012f * crack;

    paint colour = glazed(pigment(0x82735d), 0x70614c, 0.6f * loose - 0.3f * swell);
    colour = glazed(colour, 0x8e836f, 0.5f * clouds(at, 13, 13, 4, 0.7f, 36u));
    colour = lightened(colour, 0.08f * crumbs + 0.16f * lump + 0.09f * grain(x, y, 37u) - 0.18f * crack);
    store_ground(buffers, y * p->size + x, colour, height, 0.88f + 0.06f * loose + 0.03f * crumbs);
}

// Cushions of moss, paler where they are high, with humus showing between them.
KERNEL(ground_moss) {
    spot at = spot_of(p, x, y);
    spot rough = warped(at, 18, 4, 0.011f, 40u);
    cell cushion = cells(rough, 13, 13, 0.95f, 0.6f, 41u);
    cell tuft = cells(rough, 47, 47, 0.95f, 0.6f, 42u);
    vf fuzz = clouds(at, 150, 150, 2, 0.8f, 43u);
    vf growth = 0.2f + 0.7f * clouds(at, 11, 11, 5, 0.72f, 44u) + 0.45f * cushion.pillow +
                0.2f * tuft.pillow + 0.15f * fuzz;
    vf cover = smoothstep_f(-0.2f, 0.2f, growth);
    vf bulk = 0.007f * cushion.pillow * (0.4f + cushion.tone) + 0.0024f * tuft.pillow * (0.3f + tuft.tone);
    vf height = 0.003f * clouds(at, 5, 5, 3, 0.5f, 45u) +
                smoothstep_f(-0.3f, 0.4f, growth) * (0.002f + bulk) + 0.0004f * fuzz;

    paint colour =
        glazed(pigment(0x48552e), 0x69733a, 0.3f * growth + 50.0f * bulk + 0.3f * (tuft.hue - 0.5f));
    colour = glazed(colour, 0x756e40, 0.6f * smoothstep_f(0.0f, 0.9f, clouds(at, 9, 9, 4, 0.65f, 46u)));
    colour = glazed(colour, 0x504632, 1.0f - cover);
    colour = lightened(colour, 0.14f * fuzz + 0.12f * grain(x, y, 47u));
    store_ground(buffers, y * p->size + x, colour, height, 0.88f + 0.07f * cover);
}

// Wind ripples. Their phase winds round the zeros of a complex noise, which is where crests fork.
KERNEL(ground_sand) {
    spot at = spot_of(p, x, y);
    vf real = clouds(at, 6, 5, 2, 0.25f, 50u) + 0.28f;
    vf imaginary = clouds(at, 6, 5, 2, 0.25f, 51u);
    vf phase = 24.0f * at.v + 7.0f * at.u + atan2_f(imaginary, real) / (2.0f * PI_F) +
               0.9f * clouds(at, 3, 3, 2, 0.4f, 52u) + 0.13f * clouds(at, 20, 14, 3, 0.5f, 53u);
    vf strength = smoothstep_f(0.0f, 0.3f, sqrt_f(real * real + imaginary * imaginary)) *
                  saturate_f(0.7f + 0.7f * clouds(at, 4, 4, 2, 0.5f, 54u));
    vf crest = sawtooth(phase, 0.66f);
    vf ripple = strength * (mix_f(crest * crest, smooth_f(crest), 0.6f) - 0.45f);
    vf grains = grain(x, y, 55u);
    vf dimples = clouds(at, 60, 60, 3, 0.65f, 56u);
    vf height =
        0.004f * clouds(at, 4, 4, 3, 0.4f, 57u) + 0.0042f * ripple + 0.00018f * dimples + 0.00016f * grains;

    paint colour = glazed(pigment(0xb7a788), 0xab997b, 0.4f + 0.6f * clouds(at, 7, 7, 4, 0.65f, 58u));
    colour = glazed(colour, 0x655a4c, smoothstep_f(0.62f, 1.0f, grain(x, y, 59u) - 0.25f * ripple));
    colour = lightened(colour, 0.05f * ripple + 0.02f * dimples + 0.07f * grains);
    store_ground(buffers, y * p->size + x, colour, height, 0.87f + 0.08f * grains);
}

// Soft drifts, carved by the wind into low shelves, with crystals that glint.
KERNEL(ground_snow) {
    spot at = spot_of(p, x, y);
    spot blown = warped(at, 5, 3, 0.02f, 60u);
    vf drift = clouds(blown, 3, 5, 3, 0.4f, 61u);
    vf scoured = smoothstep_f(-0.3f, 0.6f, clouds(at, 4, 5, 2, 0.5f, 62u));
    vf layers = 2.2f * clouds(blown, 4, 11, 5, 0.45f, 63u);
    vf shelves = floor_f(layers) + smoothstep_f(0.55f, 1.0f, layers - floor_f(layers));
    cell cup = cells(blown, 19, 29, 0.95f, 0.7f, 64u);
    vf crust = clouds(at, 70, 80, 3, 0.7f, 65u);
    vf crystals = grain(x, y, 66u);
    vf height = 0.007f * drift + 0.0011f * mix_f(layers, shelves, scoured) -
                0.0007f * cup.pillow * (1.0f - scoured) + 0.00017f * crust + 0.0001f * crystals;

    paint colour =
        glazed(pigment(0xe9edf2), 0xdbe3ee, 0.35f - 0.3f * drift + 0.35f * scoured * (layers - shelves));
    colour = lightened(colour, 0.008f * crust + 0.015f * crystals);
    store_ground(buffers, y * p->size + x, colour, height,
                 0.72f - 0.12f * scoured + 0.05f * crust - 0.45f * smoothstep_f(0.7f, 0.9f, crystals));
}

// Worn, rounded stones of several kinds, bedded in earth with a little moss.
KERNEL(ground_cobbles) {
    spot at = spot_of(p, x, y);
    spot laid = warped(warped(at, 4, 2, 0.012f, 70u), 28, 4, 0.0022f, 71u);
    cell stone = cells(laid, 14, 18, 0.62f, 0.27f, 72u);
    cell kind = cells(laid, 14, 18, 0.62f, 0.01f, 72u);
    spot own = {at.u + kind.tone, at.v + kind.hue};
    cell chip = cells(own, 50, 50, 0.95f, 0.2f, 73u);
    vf pits = clouds(own, 70, 70, 3, 0.7f, 74u);
    vf grit = clouds(at, 170, 170, 2, 0.8f, 75u);
    vf settling = 0.002f * clouds(at, 4, 4, 2, 0.5f, 76u);
    vf dome = sqrt_f(saturate_f((stone.pillow - 0.13f) / 0.87f));
    vf top = dome * (0.0095f + 0.0035f * kind.facet + 0.012f * stone.edge * (1.0f - stone.edge)) +
             0.0017f * chip.facet + 0.0004f * pits;
    vf earth = 0.0036f + 0.0016f * clouds(at, 9, 9, 3, 0.6f, 77u) + 0.0004f * grit;
    vf bare = smoothstep_f(-0.0003f, 0.0008f, top - earth);

    paint colour = glazed(pigment(0x717170), 0x7e776a, smoothstep_f(0.1f, 0.8f, kind.hue));
    colour = glazed(colour, 0x7b6d61, smoothstep_f(0.8f, 1.0f, kind.hue));
    colour = lightened(colour, 0.2f * (kind.tone - 0.5f) + 0.11f * clouds(own, 22, 30, 3, 0.65f, 78u) +
                                   0.08f * pits + 0.13f * grain(x, y, 79u) + 0.2f * (dome - 0.85f));
    vf moss = smoothstep_f(0.0f, 0.5f, clouds(at, 6, 6, 4, 0.65f, 80u));
    colour = glazed(colour, 0x574f41, 1.0f - bare);
    colour = glazed(colour, 0x4f5733, moss * smoothstep_f(0.002f, 0.0f, top - earth));
    colour = lightened(colour, 0.22f * grit * (1.0f - bare));
    store_ground(buffers, y * p->size + x, colour, settling + max_f(top, earth),
                 mix_f(0.95f, 0.86f - 0.2f * dome + 0.06f * pits, bare));
}
