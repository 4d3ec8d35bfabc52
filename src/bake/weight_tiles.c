#include "bake/weight_tiles.h"

// Measured: one rule over one texel, on one core.
#define RULE_SECONDS 1e-9

typedef struct worker_buffers {
    compute_buffer images, weights;
} worker_buffers;

struct weight_tiles {
    job *job;
    compute_device *device;
    const plan *plan;
    mask_tiles *masks;
    compute_buffer rules;
    worker_buffers workers[];
};

static uint32_t masks_wanted(const plan *plan, uint32_t also_wanted) {
    const rule_set *set = &plan->recipe.rules;
    uint32_t wanted = also_wanted;
    for (int i = 0; i < set->rule_count; i++) {
        for (int range = 0; range < set->rules[i].range_count; range++) {
            wanted |= MASK_BIT(set->rules[i].ranges[range].mask);
        }
    }
    return wanted & ALL_MASKS;
}

double weight_core_seconds(const plan *plan, uint32_t also_wanted) {
    double texels = (double)plan->site.texels_x * plan->site.texels_z;
    return mask_core_seconds(masks_wanted(plan, also_wanted), texels) +
           texels * plan->recipe.rules.rule_count * RULE_SECONDS;
}

weight_tiles *weight_tiles_create(job *job, compute_device *device, const plan *plan, int side,
                                  uint32_t also_wanted) {
    size_t size = sizeof(weight_tiles) + (size_t)job->run.threads * sizeof(worker_buffers);
    weight_tiles *tiles = compute_alloc(device, size).host;
    if (!tiles) {
        return NULL;
    }
    const site *site = &plan->site;
    mask_tiles_desc masks = {&site->survey, site->grid, masks_wanted(plan, also_wanted), side};
    *tiles = (weight_tiles){.job = job,
                            .device = device,
                            .plan = plan,
                            .masks = mask_tiles_create(job, device, &masks),
                            .rules = compute_share(device, &plan->recipe.rules, sizeof(rule_set))};
    return job_ok(job) ? tiles : NULL;
}

static bool upload_images(const weight_tiles *tiles, int worker, rect area, const mask_tile *masks) {
    const plan *plan = tiles->plan;
    compute_buffer images = tiles->workers[worker].images;
    for (int i = 0; i < plan->recipe.images.count; i++) {
        float *values = (float *)images.host + (size_t)i * (size_t)masks->plane;
        if (!plan_sample_image(tiles->job, plan, i, &plan->site.grid, area, values, (size_t)masks->stride)) {
            return false;
        }
    }
    compute_upload(compute_queue_of(tiles->device, worker), images, images.size);
    return true;
}

bool weight_tiles_fill(weight_tiles *tiles, int worker, rect area, weight_tile *tile) {
    const recipe *recipe = &tiles->plan->recipe;
    const mask_tile *masks = &tile->masks;
    if (!mask_tiles_fill(tiles->masks, worker, area, &tile->masks)) {
        return false;
    }
    worker_buffers *own = &tiles->workers[worker];
    if (!own->weights.host) {
        size_t plane = (size_t)masks->plane;
        own->weights = compute_alloc(tiles->device, plane * (size_t)recipe->rules.layer_count);
        own->images =
            recipe->images.count == 0
                ? masks->buffer
                : compute_alloc(tiles->device, plane * (size_t)recipe->images.count * sizeof(float));
    }
    if (!job_ok(tiles->job) || (recipe->images.count > 0 && !upload_images(tiles, worker, area, masks))) {
        return false;
    }
    tile->buffer = own->weights;
    tile->stride = masks->stride;
    tile->plane = masks->plane;

    const mask_grid *grid = &tiles->plan->site.grid;
    rules_params params = {.mask_stride = masks->stride,
                           .mask_plane = masks->plane,
                           .weight_stride = tile->stride,
                           .weight_plane = tile->plane,
                           .first_x = area.x,
                           .first_y = area.y,
                           .origin_x_m = (float)(grid->spacing_x_m / 2.0),
                           .origin_z_m = (float)(grid->spacing_z_m / 2.0),
                           .spacing_x_m = (float)grid->spacing_x_m,
                           .spacing_z_m = (float)grid->spacing_z_m};
    compute_launch(compute_queue_of(tiles->device, worker),
                   &(kernel_launch){&kernel_rules,
                                    &params,
                                    area.width,
                                    area.height,
                                    {tiles->rules, masks->buffer, own->images, own->weights}});
    return true;
}
