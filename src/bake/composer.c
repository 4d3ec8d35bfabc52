#include "bake/composer.h"

#include "bake/level_grid.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/compose.h"
#include "kernels/srgb.h"

#include <math.h>
#include <string.h>

// The coarsest mip is taken that has at least this many texels for each of the grid's.
#define LEAST_TEXELS_A_TEXEL 0.7071

struct composer {
    job *job;
    compute_device *device;
    composer_desc desc;
    mask_tiles *masks;
    level_maps weights;
    compose_params params;

    compose_layer layers[MAX_LAYERS];
    texture arrays[MATERIAL_MAPS];
    uint8_t root_of_srgb[256];
    uint32_t *texels;
    compute_buffer shared_layers, shared_texels;
    compute_buffer windows[MAX_THREADS];
};

// A mip of a few texels shows nothing but its own grid, so the mean stands in for it.
static int choose_mip_side(const manifest *manifest, double repeat_texels) {
    enum { LEAST_USEFUL_SIDE = 4 };
    int side = manifest->material_side;
    while (side > 1 && side / 2.0 >= repeat_texels * LEAST_TEXELS_A_TEXEL) {
        side /= 2;
    }
    return side < LEAST_USEFUL_SIDE ? 1 : side;
}

typedef uint8_t rgba[4];

static bool decode_layer(void *context, int index, int) {
    composer *composer = context;
    compose_layer *layer = &composer->layers[index];
    int side = layer->side;
    SCOPED rgba *colours = ALLOC(composer->job, rgba, MATERIAL_MAPS * side * side);
    if (!colours) {
        return false;
    }
    rgba *surfaces = colours + side * side;
    int level = __builtin_ctz((unsigned)(composer->arrays[0].width / side));
    blocks_decode(KNOLL_FORMAT_BC7, texture_at(&composer->arrays[ARRAY_COLOUR], level, index), side, side,
                  *colours);
    blocks_decode(KNOLL_FORMAT_BC7, texture_at(&composer->arrays[ARRAY_SURFACE], level, index), side, side,
                  *surfaces);
    layer->mean_occlusion = (float)surfaces[0][3] / 255;

    const uint8_t *root = composer->root_of_srgb;
    uint32_t *to = composer->texels + layer->first;
    for (int at = 0; at < side * side; at++) {
        const uint8_t *colour = colours[at];
        memcpy(to++, (rgba){root[colour[0]], root[colour[1]], root[colour[2]], colour[3]}, sizeof(rgba));
        memcpy(to++, surfaces[at], sizeof(rgba));
    }
    return true;
}

static bool load_materials(composer *composer, double texel_m) {
    job *job = composer->job;
    const manifest *manifest = &composer->desc.world->manifest;
    int count = 0;
    int largest_side = 1;
    for (int i = 0; i < manifest->rules.layer_count; i++) {
        const manifest_layer *from = &manifest->layers[i];
        double size_m = fmax(from->size_m, composer->desc.least_repeat_texels * texel_m);
        compose_layer *layer = &composer->layers[i];
        *layer = (compose_layer){.first = count,
                                 .side = choose_mip_side(manifest, size_m / texel_m),
                                 .repeats_per_m = (float)(1 / size_m),
                                 .mean_height = from->mean_height,
                                 .mean_roughness = from->mean_roughness,
                                 .is_regular = from->role == ROLE_PAVING};
        memcpy(layer->tint, from->tint, sizeof layer->tint);
        memcpy(layer->mean_albedo, from->mean_albedo, sizeof layer->mean_albedo);
        count += layer->side * layer->side * MATERIAL_MAPS;
        largest_side = MAX(largest_side, layer->side);
    }
    for (int value = 0; value < 256; value++) {
        composer->root_of_srgb[value] =
            (uint8_t)(sqrtf(LANE(srgb_to_linear((float)value / 255), 0)) * 255 + 0.5f);
    }
    composer->params.shows_grain = largest_side > 1;
    composer->texels = ALLOC(job, uint32_t, count);
    if (!composer->texels || !world_read_arrays(job, composer->desc.world, largest_side, composer->arrays) ||
        !parallel_for(job, manifest->rules.layer_count, decode_layer, composer)) {
        return false;
    }
    composer->shared_layers = compute_share(composer->device, composer->layers, sizeof composer->layers);
    composer->shared_texels = compute_share(composer->device, composer->texels, count * sizeof(uint32_t));
    return job_ok(job);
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

// Where a texel covers many stones, the blend is of their averages, and so is as soft as the weights.
static float choose_sharpness(const manifest *manifest, double texel_m) {
    double near = 1 / CLAMP(manifest->blend.height_blend, 0.1, 1.0);
    return (float)(near + (1 - near) * fmin(4 * texel_m, 1));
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
    composer->params =
        (compose_params){.x = lay_axis(composer, grid.spacing_x_m, scale_x / (1 << level), size.width),
                         .z = lay_axis(composer, grid.spacing_z_m, scale_z / (1 << level), size.height),
                         .layer_count = manifest->rules.layer_count,
                         .triplanar_sharpness = manifest->blend.triplanar_sharpness,
                         .blend_sharpness = choose_sharpness(manifest, grid.spacing_x_m)};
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
    if (!load_weights(composer, grid) ||
        !load_materials(composer, fmax(grid.spacing_x_m, grid.spacing_z_m)) ||
        !prepare_masks(composer, grid)) {
        composer_free(&composer);
    }
    return composer;
}

void composer_free(composer **address) {
    composer *composer = *address;
    if (composer) {
        level_maps_free(&composer->weights);
        texture_free(&composer->arrays[ARRAY_COLOUR]);
        texture_free(&composer->arrays[ARRAY_SURFACE]);
        memory_free(composer->texels);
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
