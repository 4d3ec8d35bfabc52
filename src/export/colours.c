#include "export/colours.h"

#include "export/plane_files.h"
#include "formats/colour_map.h"

#include <math.h>

enum { MOST_PICTURE_SIDE = 8192 };

void colours_find_gains(const manifest *manifest, const uint8_t *baked_weights, const ground_patch *patch) {
    for (int at = 0; at < patch->plane; at++) {
        uint8_t weights[MAX_LAYERS];
        int lost = 0;
        for (int layer = 0; layer < patch->layer_count; layer++) {
            weights[layer] = patch->weights[layer * patch->plane + at];
            lost += MAX(baked_weights[layer * patch->plane + at] - weights[layer], 0);
        }
        uint8_t texel[4] = {0};
        for (int channel = 0; channel < PATCH_COLOURS; channel++) {
            texel[channel] = patch->colours[channel * patch->plane + at];
        }
        colour_gain_find(manifest, texel, weights, 1 - (float)lost / 255, texel);
        for (int channel = 0; channel < PATCH_COLOURS; channel++) {
            patch->gains[channel * patch->plane + at] = texel[channel];
        }
    }
}

void colours_apply_gains(const ground_patch *patch, int at, uint8_t *albedo) {
    if (patch->gains) {
        const uint8_t *red = patch->gains + at;
        colour_gain_apply((uint8_t[]){red[0], red[patch->plane], red[2 * patch->plane]}, albedo);
    }
}

typedef struct colour_writer {
    job *job;
    plane picture;
} colour_writer;

static bool take_colours(void *user, const ground_patch *patch) {
    colour_writer *writer = user;
    const uint8_t *red = patch->colours;
    return plane_take_patch(writer->job, &writer->picture, patch,
                            (const uint8_t *[]){red, red + patch->plane, red + 2 * patch->plane});
}

bool colours_write_picture(const export_work *work) {
    const export_source *source = work->source;
    if (!source_has_colours(source)) {
        return true;
    }
    rect area = {0, 0, (int)CLAMP(round(source->extent_x_m / source->texel_x_m), 1, MOST_PICTURE_SIDE),
                 (int)CLAMP(round(source->extent_z_m / source->texel_z_m), 1, MOST_PICTURE_SIDE)};
    colour_writer writer = {work->job};
    print(work->text, "colour_map.png covers all the ground, north up, for a material of your own.\n");
    bool written = job_stage(work->job, "colour map", walk_steps((double)area.width * area.height)) &&
                   plane_create(work->job, &writer.picture, area.width, area.height, PATCH_COLOURS) &&
                   source_walk(source, &(ground_walk){source_centres(source, area.width, area.height), area,
                                                      GROUND_COLOURS, 0, take_colours, &writer}) &&
                   plane_write_png(work, "colour_map.png", &writer.picture, 0, PATCH_COLOURS);
    plane_free(&writer.picture);
    return written;
}
