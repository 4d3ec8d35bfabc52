#include "render/compose.h"

#include "render/parallax.h"
#include "render/pass.h"

#include <string.h>

GPU_SHADER(compose);
GPU_SHADER(page_reliefs);

static_assert(SLOT_SIDE % GROUP_SIDE == 0, "whole groups cover a slot");

enum { STEP_BLEND, STEP_RELIEF, STEP_COUNT };

// By slot, since frames may be skipped, and a slot given to another page meanwhile.
typedef struct page_order {
    bool is_due[STEP_COUNT];
    tile_key page;
    int ground_level, cover_level;
} page_order;

static page_order orders[CACHE_MAX_SLOTS];
static page_job jobs[CACHE_MAX_SLOTS];

static struct {
    const char *name;
    int groups_a_side;
    gpu_resource jobs;
    gpu_pipeline pipeline;
} steps[STEP_COUNT] = {{"compose", SLOT_SIDE / GROUP_SIDE}, {"reliefs", 1}};

void compose_page(tile_key page, int slot, bool is_baked, int ground_level, int cover_level) {
    bool has_relief =
        ldexp(atlas_cache(PYRAMID_PAGES)->shape.texel_x_m, page.level) <= COARSEST_RELIEF_TEXEL_M;
    orders[slot] = (page_order){{!is_baked, has_relief}, page, ground_level, cover_level};
}

static void create(const scene *scene UNUSED) {
    steps[STEP_BLEND].jobs = gpu_buffer_create("blend_jobs", sizeof jobs, GPU_STORAGE);
    steps[STEP_BLEND].pipeline = gpu_compute_pipeline_create(shader_compose, "compose");
    steps[STEP_RELIEF].jobs = gpu_buffer_create("relief_jobs", sizeof jobs, GPU_STORAGE);
    steps[STEP_RELIEF].pipeline = gpu_compute_pipeline_create(shader_page_reliefs, "bound");
    memset(orders, 0, sizeof orders);
}

static page_job job_of(const page_order *order, int slot, world_point eye) {
    const pyramid_shape *shape = &atlas_cache(PYRAMID_PAGES)->shape;
    map_area area = area_of_tile(shape, order->page);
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
    for (int step = 0; step < STEP_COUNT; step++) {
        int count = 0;
        for (int slot = 0; slot < CACHE_MAX_SLOTS; slot++) {
            if (orders[slot].is_due[step]) {
                jobs[count++] = job_of(&orders[slot], slot, frame->scene->eye);
                orders[slot].is_due[step] = false;
            }
        }
        if (count > 0) {
            gpu_buffer_write(steps[step].jobs, 0, jobs, count * sizeof jobs[0]);
            gpu_bind("page_jobs", steps[step].jobs);
            gpu_compute_pass_begin(steps[step].name);
            gpu_dispatch(steps[step].pipeline, steps[step].groups_a_side, steps[step].groups_a_side, count);
            gpu_pass_end();
        }
    }
}

const render_pass pass_compose = {.create = create, .prepare = prepare};
