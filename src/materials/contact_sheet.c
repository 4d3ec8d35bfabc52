// A picture for judging materials by eye. Light is approximated as the square of an sRGB value.
#include "materials/materials.h"

#include "base/parallel.h"

#include <math.h>

enum {
    REPEATS = 3,
    REPEAT_SIDE = 128,
    ROW_HEIGHT = REPEATS * REPEAT_SIDE,
    PANEL_SIDE = ROW_HEIGHT / 2,
    GAP = 4
};

// After the maps comes a close view of the lit material.
enum { VIEW_LIT = MAP_COUNT, PANELS, PANELS_ACROSS = PANELS / 2 };

static void add_texel(const material *material, int view, int x, int y, float sum[3]) {
    static const float towards_sun[3] = {-0.55f, 0.5f, 0.67f};
    const uint8_t *colour = (const uint8_t *)image_row(&material->colour, y) + 4 * x;
    const uint8_t *surface = (const uint8_t *)image_row(&material->surface, y) + 4 * x;
    float normal[3] = {(float)surface[0] / 127.5f - 1, (float)surface[1] / 127.5f - 1};
    normal[2] = sqrtf(MAX(1 - normal[0] * normal[0] - normal[1] * normal[1], 0.0f));
    float facing = normal[0] * towards_sun[0] + normal[1] * towards_sun[1] + normal[2] * towards_sun[2];
    float light = (0.3f + 1.15f * MAX(facing, 0.0f)) * (float)surface[3] / 255;
    for (int channel = 0; channel < 3; channel++) {
        const float shown[PANELS] = {[MAP_COLOUR] = colour[channel],
                                     [MAP_HEIGHT] = colour[3],
                                     [MAP_NORMAL] = 127.5f + 127.5f * normal[channel],
                                     [MAP_ROUGHNESS] = surface[2],
                                     [MAP_OCCLUSION] = surface[3],
                                     [VIEW_LIT] = colour[channel]};
        sum[channel] += shown[view] * shown[view] * (view == VIEW_LIT ? light : 1);
    }
}

// Draws the first `texels` of each axis into the square `place`.
static void draw(const material *material, int view, int texels, rect place, image *sheet) {
    int side = place.width;
    int taps = CLAMP(texels / side, 1, view == VIEW_LIT ? 4 : 2);
    for (int y = 0; y < side; y++) {
        uint8_t *pixel = (uint8_t *)image_row(sheet, place.y + y) + 3 * place.x;
        for (int x = 0; x < side; x++) {
            float sum[3] = {0};
            for (int tap = 0; tap < taps * taps; tap++) {
                add_texel(material, view, (x * taps + tap % taps) * texels / (side * taps),
                          (y * taps + tap / taps) * texels / (side * taps), sum);
            }
            for (int channel = 0; channel < 3; channel++) {
                *pixel++ = (uint8_t)MIN(sqrtf(sum[channel]) / (float)taps + 0.5f, 255.0f);
            }
        }
    }
}

typedef struct drawing {
    const material *materials;
    int first_row;
    image *sheet;
} drawing;

static bool draw_row(void *context, int index, int) {
    const drawing *work = context;
    const material *material = &work->materials[index];
    int size = material->colour.width;
    int top = (work->first_row + index) * (ROW_HEIGHT + GAP);
    draw(material, VIEW_LIT, size, (rect){0, top, REPEAT_SIDE, REPEAT_SIDE}, work->sheet);
    for (int y = 0; y < ROW_HEIGHT; y++) {
        const uint8_t *first = image_row(work->sheet, top + y % REPEAT_SIDE);
        uint8_t *row = image_row(work->sheet, top + y);
        for (int i = 0; i < 3 * ROW_HEIGHT; i++) {
            row[i] = first[i % (3 * REPEAT_SIDE)];
        }
    }
    for (int view = 0; view < PANELS; view++) {
        rect place = {ROW_HEIGHT + GAP + view % PANELS_ACROSS * PANEL_SIDE,
                      top + view / PANELS_ACROSS * PANEL_SIDE, PANEL_SIDE, PANEL_SIDE};
        draw(material, view, view == VIEW_LIT ? size / 4 : size, place, work->sheet);
    }
    return true;
}

bool contact_sheet_create(job *job, int row_count, image *sheet) {
    *sheet = (image){ROW_HEIGHT + GAP + PANELS_ACROSS * PANEL_SIDE, row_count * (ROW_HEIGHT + GAP) - GAP, 3,
                     IMAGE_U8};
    return image_allocate(job, sheet);
}

bool contact_sheet_draw(job *job, const material *materials, int count, int first_row, image *sheet) {
    return parallel_for(job, count, draw_row, &(drawing){materials, first_row, sheet});
}
