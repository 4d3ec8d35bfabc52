#include "render/pass.h"

GPU_SHADER(debug);

static gpu_pipeline pipeline;

static void create(const scene *scene UNUSED) {
    pipeline = gpu_compute_pipeline_create(shader_debug, "paint_debug_view");
}

static void finish(const frame *frame) {
    if (frame->scene->settings.debug != DEBUG_none) {
        picture_dispatch(frame, "debug", pipeline);
    }
}

const render_pass pass_debug = {.create = create, .finish = finish};
