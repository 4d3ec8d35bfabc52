#include "bake/composer.h"

#include "bake/level_grid.h"
#include "bake/palette.h"
#include "base/machine.h"
#include "base/memory.h"

#include <math.h>

struct composer {
    job *job;
    compute_device *device;
    composer_desc desc;
    mask_tiles *masks;
    level_maps weights;
    compose_params params;

    palette palette;
    compute_buffer shared_layers, shared_texels;
    compute_buffer windows[MAX_THREADS];
};

static bool load_materials(composer *composer, double texel_m) {
    palette *palette = &composer->palette;
    if (!palette_load(composer->job, composer->desc.world, texel_m, composer->desc.least_repeat_texels,
                      palette)) {
        return false;
    }
    composer->params = palette->params;
    composer->shared_layers = compute_share(composer->device, palette->layers, sizeof palette->layers);
    composer->shared_texels = compute_share(composer->device, palette->texels, palette->texel_bytes);
    return job_ok(composer->job);
}

static compose_axis lay_axis(const composer *composer, double spacing_m, double weight_scale,
                             int weight_count) {
    // Each end has the far texel of its pair, and one to spare for rounding.
    double window = ceil(composer->desc.side * weight_scale) + 4;
    return (compose_axis){.spacing_m = (float)spacing_m,
                          .weight_scale = (float)weight_scale,
                          .weight_offset = (float)(weight_scale / 2 - 0.5),
                          .window_size = (int)fmin(window, weight_count)};
}

static bool load_weights(composer *composer, mask_grid grid) {
    const composer_desc *desc = &composer->desc;
    const manifest *manifest = &desc->world->manifest;
    double scale_x = (double)manifest->texels.width / desc->texels.width * (1 << desc->level);
    double scale_z = (double)manifest->texels.height / desc->texels.height * (1 << desc->level);
    int level = 0;
    while (level + 1 < tile_levels(manifest, TILES_WEIGHTS) &&
           fmax(scale_x, scale_z) / (2 << level) >= LEAST_TEXELS_A_TEXEL) {
        level++;
    }
    grid_size size = level_size(manifest, TILES_WEIGHTS, level);
    composer->params.x = lay_axis(composer, grid.spacing_x_m, scale_x / (1 << level), size.width);
    composer->params.z = lay_axis(composer, grid.spacing_z_m, scale_z / (1 << level), size.height);
    return world_read_level(composer->job, desc->world, TILES_WEIGHTS, level, &composer->weights);
}

static bool prepare_masks(composer *composer, mask_grid grid) {
    const uint32_t for_projection = MASK_BIT(MASK_HEIGHT) | MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_ASPECT);
    const composer_desc *desc = &composer->desc;
    uint32_t wanted = desc->also_wanted | (composer->params.shows_grain ? for_projection : 0);
    mask_tiles_desc masks = {&desc->site->survey, grid, wanted, desc->side};
    return wanted == 0 || (composer->masks = mask_tiles_create(composer->job, composer->device, &masks));
}

composer *composer_create(job *job, compute_device *device, const composer_desc *desc) {
    composer *composer = ALLOC(job, struct composer, 1);
    if (!composer) {
        return NULL;
    }
    composer->job = job;
    composer->device = device;
    composer->desc = *desc;
    mask_grid grid = level_grid(desc->site, desc->texels, desc->level);
    if (!load_materials(composer, fmax(grid.spacing_x_m, grid.spacing_z_m)) ||
        !load_weights(composer, grid) || !prepare_masks(composer, grid)) {
        composer_free(&composer);
    }
    return composer;
}

void composer_free(composer **address) {
    composer *composer = *address;
    if (composer) {
        level_maps_free(&composer->weights);
        palette_free(&composer->palette);
        memory_free(composer);
    }
    *address = NULL;
}

static void place_axis(compose_axis *axis, int first, int weight_count) {
    axis->first = first;
    int window_first = (int)floorf((float)first * axis->weight_scale + axis->weight_offset) - 1;
    axis->window_first = CLAMP(window_first, 0, weight_count - axis->window_size);
}

bool composer_fill(composer *composer, int worker, rect area, page_target target, mask_tile *masks) {
    const level_maps *weights = &composer->weights;
    compose_params params = composer->params;
    place_axis(&params.x, area.x, weights->maps[0].width);
    place_axis(&params.z, area.y, weights->maps[0].height);
    rect window = {params.x.window_first, params.z.window_first, params.x.window_size, params.z.window_size};
    size_t map_size = (size_t)window.width * window.height * sizeof(uint32_t);

    compute_buffer *buffer = &composer->windows[worker];
    if (!buffer->host) {
        *buffer = compute_alloc(composer->device, weights->count * map_size);
    }
    *masks = (mask_tile){0};
    if (!buffer->host || (composer->masks && !mask_tiles_fill(composer->masks, worker, area, masks))) {
        return false;
    }
    for (int map = 0; map < weights->count; map++) {
        plane_read(&weights->maps[map], window, (uint8_t *)buffer->host + map * map_size, window.width);
    }
    compute_queue *queue = compute_queue_of(composer->device, worker);
    compute_upload(queue, *buffer, buffer->size);

    params.mask_stride = masks->stride;
    params.mask_plane = masks->plane;
    params.page_first = target.first;
    params.page_stride = target.stride;
    params.page_plane = target.plane;
    compute_launch(queue, &(kernel_launch){&kernel_compose,
                                           &params,
                                           area.width,
                                           area.height,
                                           {composer->shared_layers, composer->shared_texels, masks->buffer,
                                            *buffer, target.buffer}});
    return true;
}
