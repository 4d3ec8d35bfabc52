#include "export/painter.h"

#include "base/memory.h"
#include "export/colours.h"
#include "kernels/relief.h"

#include <string.h>

static void measure_ground(const ground_patch *patch, painted_patch *painted) {
    float per_x = (float)(0.5 / patch->grid.step_x_m);
    float per_z = (float)(0.5 / patch->grid.step_z_m);
    for (int y = 0; y < patch->area.height; y++) {
        for (int x = 0; x < patch->area.width; x++) {
            const float *height = patch->heights_m + y * patch->stride + x;
            painted->masks[MASK_HEIGHT][y * PATCH_SIDE + x] = *height;
            painted->masks[MASK_SLOPE][y * PATCH_SIDE + x] = (height[1] - height[-1]) * per_x;
            painted->masks[MASK_ASPECT][y * PATCH_SIDE + x] =
                (height[patch->stride] - height[-patch->stride]) * per_z;
        }
    }
    finish_masks_params finish = {PATCH_SIDE, PATCH_POINTS, MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_ASPECT)};
    compute_launch(
        NULL, &(kernel_launch){
                  &kernel_finish_masks, &finish, patch->area.width, patch->area.height, {{painted->masks}}});
}

// With an empty fifth layer, the kernel reads a layer a channel instead of running totals.
static int spread_weights(const ground_patch *patch, painted_patch *painted) {
    for (int layer = 0; layer < patch->layer_count; layer++) {
        image map = {PATCH_SIDE, PATCH_SIDE, LAYERS_A_MAP, IMAGE_U8, painted->weights[layer / LAYERS_A_MAP]};
        patch_copy_bytes(patch, patch->weights + layer * patch->plane, patch->area, &map,
                         layer % LAYERS_A_MAP);
    }
    return MAX(patch->layer_count, LAYERS_A_MAP + 1);
}

static compose_axis lay_axis(int first, double step_m) {
    return (compose_axis){first, (float)step_m, .weight_scale = 1, .window_first = first,
                          .window_size = PATCH_SIDE};
}

painted_patch *paint_patch(job *job, const palette *palette, const ground_patch *patch) {
    painted_patch *painted = ALLOC(job, painted_patch, 1);
    if (!painted) {
        return NULL;
    }
    measure_ground(patch, painted);
    compose_params params = palette->params;
    params.layer_count = spread_weights(patch, painted);
    params.x = lay_axis(patch->area.x, patch->grid.step_x_m);
    params.z = lay_axis(patch->area.y, patch->grid.step_z_m);
    params.mask_stride = params.page_stride = PATCH_SIDE;
    params.mask_plane = params.page_plane = PATCH_POINTS;
    compute_launch(NULL, &(kernel_launch){&kernel_compose,
                                          &params,
                                          patch->area.width,
                                          patch->area.height,
                                          {{(void *)palette->layers},
                                           {palette->texels},
                                           {painted->masks},
                                           {painted->weights},
                                           {painted->maps}}});
    for (int y = 0; patch->gains && y < patch->area.height; y++) {
        for (int x = 0; x < patch->area.width; x++) {
            colours_apply_gains(patch, y * patch->stride + x,
                                (uint8_t *)&painted->maps[ARRAY_COLOUR][y * PATCH_SIDE + x]);
        }
    }
    return painted;
}

void put_texels(const uint32_t *texels, rect area, const image *picture) {
    for (int y = 0; y < area.height; y++) {
        uint8_t *row = (uint8_t *)image_row(picture, area.y + y) + area.x * 3;
        for (int x = 0; x < area.width; x++) {
            memcpy(row + x * 3, texels + y * PATCH_SIDE + x, 3);
        }
    }
}
