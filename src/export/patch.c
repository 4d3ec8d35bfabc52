#include "export/patch.h"

#include "base/memory.h"

bool patch_create(job *job, point_grid grid, rect area, int parts, int layer_count, ground_patch *patch) {
    int plane = area.width * area.height;
    *patch =
        (ground_patch){grid,
                       area,
                       area.width,
                       plane,
                       layer_count,
                       .heights_m = parts & GROUND_HEIGHTS ? ALLOC(job, float, plane) : NULL,
                       .holes = parts & GROUND_HOLES ? ALLOC(job, uint8_t, plane) : NULL,
                       .weights = parts & GROUND_WEIGHTS ? memory_alloc(job, layer_count, plane) : NULL,
                       .masks = parts & GROUND_MASKS ? memory_alloc(job, PATCH_MASKS, plane) : NULL,
                       .colours = parts & GROUND_COLOURS ? memory_alloc(job, PATCH_COLOURS, plane) : NULL,
                       .gains = parts & GROUND_GAINS ? memory_alloc(job, PATCH_COLOURS, plane) : NULL};
    return job_ok(job);
}

void patch_free(ground_patch *patch) {
    memory_free(patch->heights_m);
    memory_free(patch->holes);
    memory_free(patch->weights);
    memory_free(patch->masks);
    memory_free(patch->colours);
    memory_free(patch->gains);
}

ground_patch patch_part(const ground_patch *patch, rect area) {
    int first = (area.y - patch->area.y) * patch->stride + area.x - patch->area.x;
    ground_patch part = *patch;
    part.area = area;
    part.heights_m = patch->heights_m ? patch->heights_m + first : NULL;
    part.holes = patch->holes ? patch->holes + first : NULL;
    part.weights = patch->weights ? patch->weights + first : NULL;
    part.masks = patch->masks ? patch->masks + first : NULL;
    part.colours = patch->colours ? patch->colours + first : NULL;
    part.gains = patch->gains ? patch->gains + first : NULL;
    return part;
}

int patch_strongest(const ground_patch *patch, int at) {
    const uint8_t *weights = patch->weights + at;
    int strongest = 0;
    for (int layer = 1; layer < patch->layer_count; layer++) {
        strongest = weights[layer * patch->plane] > weights[strongest * patch->plane] ? layer : strongest;
    }
    return strongest;
}

void patch_copy_bytes(const ground_patch *patch, const uint8_t *plane, rect covered, const image *picture,
                      int channel) {
    rect area = patch->area;
    int channels = picture->channels;
    for (int y = 0; y < area.height; y++) {
        uint8_t *to =
            (uint8_t *)image_row(picture, area.y - covered.y + y) + (area.x - covered.x) * channels + channel;
        const uint8_t *from = plane + y * patch->stride;
        for (int x = 0; x < area.width; x++) {
            to[x * channels] = from[x];
        }
    }
}

bool patch_paint_holes(const ground_patch *patch, rect covered, const image *picture, uint8_t in_holes) {
    rect area = patch->area;
    uint8_t any = 0;
    for (int y = 0; y < area.height; y++) {
        uint8_t *to = (uint8_t *)image_row(picture, area.y - covered.y + y) + area.x - covered.x;
        const uint8_t *holes = patch->holes + y * patch->stride;
        for (int x = 0; x < area.width; x++) {
            to[x] = holes[x] ? in_holes : 255 - in_holes;
            any |= holes[x];
        }
    }
    return any != 0;
}
