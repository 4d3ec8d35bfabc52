#include "render/pass.h"

GPU_SHADER(present);

static gpu_pipeline pipeline;

static void create(const scene *scene UNUSED) {
    pipeline = gpu_render_pipeline_create(
        (gpu_render_pipeline_desc){shader_present, "cover_screen", "present", {GPU_SCREEN_FORMAT}});
}

static void finish(const frame *frame UNUSED) {
    gpu_render_pass_begin((gpu_render_pass_desc){"present", {gpu_screen()}});
    gpu_draw(pipeline, 3, 1);
    gpu_pass_end();
}

const render_pass pass_present = {.create = create, .finish = finish};
