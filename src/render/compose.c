#include "render/compose.h"

#include "render/pass.h"

GPU_SHADER(compose);

_Static_assert(SLOT_SIDE % GROUP_SIDE == 0, "whole groups cover a slot");

// By slot, since frames may be skipped, and a slot given to another page meanwhile.
typedef struct page_order {
    bool is_due;
    tile_key page;
    int ground_level, cover_level;
} page_order;

static page_order orders[CACHE_MAX_SLOTS];
static page_job jobs[CACHE_MAX_SLOTS];
static gpu_resource job_buffer;
static gpu_pipeline pipeline;

void compose_page(tile_key page, int slot, int ground_level, int cover_level) {
    orders[slot] = (page_order){true, page, ground_level, cover_level};
}

void compose_cancel(int slot) {
    orders[slot].is_due = false;
}

static void create(const scene *scene UNUSED) {
    job_buffer = gpu_buffer_create("page_jobs", sizeof jobs, GPU_STORAGE);
    pipeline = gpu_compute_pipeline_create(shader_compose, "compose");
    for (int slot = 0; slot < CACHE_MAX_SLOTS; slot++) {
        compose_cancel(slot);
    }
}

static page_job job_of(const page_order *order, int slot, world_point eye) {
    const pyramid_shape *shape = &atlas_cache(PYRAMID_PAGES)->shape;
    map_area area = tile_area(shape, order->page);
    double step_x_m = ldexp(shape->texel_x_m, order->page.level);
    double step_z_m = ldexp(shape->texel_z_m, order->page.level);
    return (page_job){
        .texels = {{area.west_m + (0.5 - SLOT_BORDER) * step_x_m - eye.x,
                    area.north_m + (0.5 - SLOT_BORDER) * step_z_m - eye.z, step_x_m, step_z_m}},
        .corner = atlas_corner(PYRAMID_PAGES, slot),
        .ground_level = order->ground_level,
        .cover_level = order->cover_level,
    };
}

static void prepare(const frame *frame) {
    int count = 0;
    for (int slot = 0; slot < CACHE_MAX_SLOTS; slot++) {
        if (orders[slot].is_due) {
            jobs[count++] = job_of(&orders[slot], slot, frame->scene->eye);
            compose_cancel(slot);
        }
    }
    if (count > 0) {
        gpu_buffer_write(job_buffer, 0, jobs, count * sizeof jobs[0]);
        gpu_compute_pass_begin("compose");
        gpu_dispatch(pipeline, SLOT_SIDE / GROUP_SIDE, SLOT_SIDE / GROUP_SIDE, count);
        gpu_pass_end();
    }
}

const render_pass pass_compose = {.create = create, .prepare = prepare};
