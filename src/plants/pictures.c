#include "plants/pictures.h"

#include "formats/image.h"

#include <math.h>
#include <string.h>

enum { SIDE = PLANT_TEXTURE_SIDE, TEXELS = SIDE * SIDE };

// The deviation, in sRGB bytes, under which a picture counts as one colour.
#define FLAT_DEVIATION 5.0

static bool create_rgba(job *job, int width, int height, texture *rgba) {
    *rgba = (texture){.format = KNOLL_FORMAT_RGBA8,
                      .content = KNOLL_CONTENT_COLOUR,
                      .width = width,
                      .height = height,
                      .layer_count = 1,
                      .level_count = texture_full_levels(width, height)};
    return texture_allocate(job, rgba);
}

bool plant_layer_create(job *job, texture *layer) {
    return create_rgba(job, SIDE, SIDE, layer);
}

void plant_layer_bleed(texture *layer, int channels) {
    for (int level = layer->level_count - 2; level >= 0; level--) {
        int side = SIDE >> level;
        uint8_t *texel = texture_at(layer, level, 0);
        const uint8_t *coarser = texture_at(layer, level + 1, 0);
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++, texel += 4) {
                const uint8_t *around = coarser + 4 * (y / 2 * (side / 2) + x / 2);
                if (texel[3] == 0) {
                    memcpy(texel, around, 3);
                    texel[3] = channels > 3 ? around[3] : 0;
                }
            }
        }
    }
}

bool plant_layer_finish(job *job, texture *layer, float alpha_cutoff) {
    if (!texture_fill_mips(job, layer, alpha_cutoff)) {
        return false;
    }
    plant_layer_bleed(layer, 3);
    return true;
}

// Bilinear, from the last mip that is no smaller than the result. Unseen texels lend no colour.
static void resize(const texture *from, uint8_t *rgba) {
    int level = 0;
    while (MAX(from->width, from->height) >> (level + 1) >= SIDE) {
        level++;
    }
    int width = texture_level_side(from->width, level);
    int height = texture_level_side(from->height, level);
    const uint8_t *texels = texture_at(from, level, 0);
    for (int i = 0; i < TEXELS; i++) {
        int row = i / SIDE;
        float x = fmaxf(((float)(i % SIDE) + 0.5f) * (float)width / SIDE - 0.5f, 0.0f);
        float y = fmaxf(((float)row + 0.5f) * (float)height / SIDE - 0.5f, 0.0f);
        float east = x - (float)(int)x;
        float south = y - (float)(int)y;
        float3 colour = {};
        float alpha = 0.0f;
        float total = 0.0f;
        for (int corner = 0; corner < 4; corner++) {
            const uint8_t *texel = texels + 4 * (MIN((int)y + corner / 2, height - 1) * width +
                                                 MIN((int)x + corner % 2, width - 1));
            float weight = (corner % 2 ? east : 1.0f - east) * (corner / 2 ? south : 1.0f - south);
            alpha += weight * (float)texel[3];
            weight *= (float)texel[3] + 0.01f;
            colour += (float3){texel[0], texel[1], texel[2]} * weight;
            total += weight;
        }
        colour = colour / total + 0.5f;
        memcpy(
            rgba + 4 * i,
            (uint8_t[]){(uint8_t)colour[X], (uint8_t)colour[Y], (uint8_t)colour[Z], (uint8_t)(alpha + 0.5f)},
            4);
    }
}

// Without a cut-off the result is opaque.
static bool fill_from(job *job, const model_picture *source, float alpha_cutoff, uint8_t *rgba) {
    if (source->paint) {
        source->paint(rgba);
        return true;
    }
    ON_EXIT(image_free) image decoded = {0};
    ON_EXIT(texture_free) texture whole = {0};
    if (!image_decode(job, source->name.text, source->file, &decoded) ||
        !create_rgba(job, decoded.width, decoded.height, &whole)) {
        return false;
    }
    for (int y = 0; y < decoded.height; y++) {
        uint8_t *row = whole.data + (size_t)y * (size_t)decoded.width * 4;
        image_row_rgba8(&decoded, y, row);
        for (int x = 0; alpha_cutoff == 0.0f && x < decoded.width; x++) {
            row[4 * x + 3] = UINT8_MAX;
        }
    }
    if (MAX(whole.width, whole.height) >= 2 * SIDE && !texture_fill_mips(job, &whole, alpha_cutoff)) {
        return false;
    }
    resize(&whole, rgba);
    return true;
}

// An opacity map is its alpha, or if that is opaque, its grey.
static bool apply_opacity(job *job, const model_picture *source, uint8_t *rgba) {
    ON_EXIT(texture_free) texture opacity = {0};
    if (!plant_layer_create(job, &opacity) || !fill_from(job, source, 0.5f, opacity.data)) {
        return false;
    }
    int channel = 0;
    for (int i = 0; i < TEXELS; i++) {
        channel = opacity.data[4 * i + 3] < UINT8_MAX ? 3 : channel;
    }
    for (int i = 0; i < TEXELS; i++) {
        rgba[4 * i + 3] = opacity.data[4 * i + channel];
    }
    return true;
}

static void measure(plant_picture *picture, float alpha_cutoff) {
    uint64_t sums[3] = {0};
    uint64_t squares = 0;
    int count = 0;
    int least_alpha = (int)ceilf(alpha_cutoff * 255.0f);
    for (const uint8_t *texel = picture->texture.data; texel < picture->texture.data + 4 * TEXELS;
         texel += 4) {
        picture->is_cut |= texel[3] < least_alpha;
        // The soft rim of a shape often fades to another colour.
        if (texel[3] >= MAX(least_alpha, UINT8_MAX / 2)) {
            count++;
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += texel[channel];
                squares += texel[channel] * texel[channel];
            }
        }
    }
    float3 mean = (float3){(float)sums[0], (float)sums[1], (float)sums[2]} / (float)MAX(count, 1);
    picture->mean = colour_of_srgb(mean / 255.0f);
    picture->is_flat =
        (double)squares / MAX(count, 1) - dot3(mean, mean) < 3 * FLAT_DEVIATION * FLAT_DEVIATION;
}

bool plant_picture_make(job *job, const model_set *set, const model_material *material,
                        plant_picture *picture) {
    if (!plant_layer_create(job, &picture->texture)) {
        return false;
    }
    uint8_t *rgba = picture->texture.data;
    bool may_cut = material->alpha_cutoff > 0.0f;
    if (material->picture == NO_PICTURE) {
        memset(rgba, UINT8_MAX, 4 * TEXELS);
    } else if (!fill_from(job, &set->pictures[material->picture], material->alpha_cutoff, rgba)) {
        return false;
    }
    if (may_cut && material->opacity != NO_PICTURE && material->opacity != material->picture &&
        !apply_opacity(job, &set->pictures[material->opacity], rgba)) {
        return false;
    }
    measure(picture, material->alpha_cutoff);
    return plant_layer_finish(job, &picture->texture, picture->is_cut ? material->alpha_cutoff : 0.0f);
}
