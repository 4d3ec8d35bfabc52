#include "builtin/canvas.h"

#include <math.h>

static inline int index_of(const canvas *canvas, int x, int y) {
    return (y & (canvas->size - 1)) * canvas->size + (x & (canvas->size - 1));
}

// Shifted by a whole side, so that what hangs over the top or left edge is still positive.
static inline canvas_point in_texels(const canvas *canvas, canvas_point point) {
    return (canvas_point){(point.x + 1) * (float)canvas->size, (point.y + 1) * (float)canvas->size};
}

static int index_at(const canvas *canvas, canvas_point point) {
    canvas_point texel = in_texels(canvas, point);
    return index_of(canvas, (int)texel.x, (int)texel.y);
}

float canvas_height_at(const canvas *canvas, canvas_point point) {
    return canvas->height[index_at(canvas, point)];
}

canvas_colour canvas_colour_at(const canvas *canvas, canvas_point point) {
    int index = index_at(canvas, point);
    return (canvas_colour){{canvas->colour[0][index], canvas->colour[1][index], canvas->colour[2][index]}};
}

static inline float between(float a, float b, float share_of_b) {
    return a + (b - a) * share_of_b;
}

static inline void tint(const canvas *canvas, int index, canvas_colour colour, float roughness, float cover) {
    for (int channel = 0; channel < 3; channel++) {
        canvas->colour[channel][index] =
            between(canvas->colour[channel][index], colour.channel[channel], cover);
    }
    canvas->roughness[index] = between(canvas->roughness[index], roughness, cover);
}

// Walks the strand a texel at a time along whichever axis it mostly follows, and fills across that.
void canvas_draw_strand(const canvas *canvas, const canvas_strand *strand) {
    float size = (float)canvas->size;
    canvas_point root = in_texels(canvas, strand->root);
    canvas_point reach = {strand->reach.x * size, strand->reach.y * size};
    canvas_point curl = {-reach.y * strand->bend, reach.x * strand->bend};
    for (float t = 0; t < 1;) {
        canvas_point at = {root.x + t * (reach.x + t * curl.x), root.y + t * (reach.y + t * curl.y)};
        canvas_point heading = {reach.x + 2 * t * curl.x, reach.y + 2 * t * curl.y};
        bool upright = fabsf(heading.y) > fabsf(heading.x);
        float step = 1 / MAX(fabsf(heading.x), fabsf(heading.y));
        float width = between(between(strand->widths[0], strand->widths[1], t),
                              between(strand->widths[1], strand->widths[2], t), t);
        float half = width * size * step * sqrtf(heading.x * heading.x + heading.y * heading.y) / 2;
        float middle = upright ? at.x : at.y;
        float spine_height = strand->root_height + strand->rise * t * (2 - t);
        canvas_colour colour;
        for (int channel = 0; channel < 3; channel++) {
            colour.channel[channel] =
                between(strand->root_colour.channel[channel], strand->tip_colour.channel[channel], t);
        }
        for (int across = (int)(middle - half); across <= (int)(middle + half); across++) {
            int index = upright ? index_of(canvas, across, (int)at.y) : index_of(canvas, (int)at.x, across);
            float off_spine = ((float)across + 0.5f - middle) / (half + 0.5f);
            float height = spine_height + width / 3 * (1 - off_spine * off_spine);
            if (height > canvas->height[index]) {
                float cover = MIN(middle + half, (float)across + 1) - MAX(middle - half, (float)across);
                canvas->height[index] = between(canvas->height[index], height, cover);
                tint(canvas, index, colour, strand->roughness, cover);
            }
        }
        t += step;
    }
}

// From 1 at the top to 0 at the base and below it outside. `at` is in radii.
static float stone_profile(const canvas_stone *stone, canvas_point at) {
    float inside = 1 - at.x * at.x - at.y * at.y;
    float profile = inside > 0 ? sqrtf(inside) : inside;
    for (const canvas_point *face = stone->faces; face < stone->faces + STONE_FACES; face++) {
        float cut = 1.5f * (1 - face->x * at.x - face->y * at.y);
        profile = MIN(profile, cut);
    }
    return profile;
}

void canvas_draw_stone(const canvas *canvas, const canvas_stone *stone) {
    canvas_point centre = in_texels(canvas, stone->centre);
    canvas_point axis = {stone->axis.x * (float)canvas->size, stone->axis.y * (float)canvas->size};
    float radius = sqrtf(axis.x * axis.x + axis.y * axis.y);
    for (int y = (int)(centre.y - radius); y <= (int)(centre.y + radius); y++) {
        for (int x = (int)(centre.x - radius); x <= (int)(centre.x + radius); x++) {
            float right = ((float)x + 0.5f - centre.x) / (radius * radius);
            float down = ((float)y + 0.5f - centre.y) / (radius * radius);
            canvas_point at = {right * axis.x + down * axis.y,
                               (down * axis.x - right * axis.y) / stone->narrowness};
            float profile = stone_profile(stone, at);
            int index = index_of(canvas, x, y);
            float height = stone->base_height + stone->rise * profile;
            float clearance = (height - canvas->height[index]) * (float)canvas->size;
            if (profile > 0 && clearance > 0) {
                float cover = MIN(2 * clearance, 1.0f);
                canvas->height[index] = between(canvas->height[index], height, cover);
                // Some of the ground shows through, as dust and as grain, most of all near the base.
                tint(canvas, index, stone->colour, stone->roughness, cover * (0.45f + 0.35f * profile));
            }
        }
    }
}
