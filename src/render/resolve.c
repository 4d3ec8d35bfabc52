#include "render/pass.h"

GPU_SHADER(resolve);

static gpu_pipeline pipeline;
static gpu_resource pictures[2]; // take turns as the history and the result
static int latest;

static void create(const scene *scene UNUSED) {
    pipeline = gpu_compute_pipeline_create(shader_resolve, "resolve");
}

static void resize(const scene *scene) {
    pictures[0] = picture_create(scene, "even_picture", "rgba16float", GPU_STORAGE_TEXTURE);
    pictures[1] = picture_create(scene, "odd_picture", "rgba16float", GPU_STORAGE_TEXTURE);
}

static void finish(const frame *frame) {
    gpu_bind("history", pictures[latest]);
    latest = !latest;
    gpu_bind("resolved", pictures[latest]);
    picture_dispatch(frame, "resolve", pipeline);
}

const render_pass pass_resolve = {.create = create, .resize = resize, .finish = finish};
