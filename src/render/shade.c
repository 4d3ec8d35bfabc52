#include "render/pass.h"

GPU_SHADER(shade);

static gpu_pipeline pipeline;

static void create(const scene *scene) {
    pipeline = gpu_compute_pipeline_create(shader_shade,
                                           scene->world->masks.has_sea ? "shade_land_and_sea" : "shade_land");
}

static void resize(const scene *scene) {
    picture_create(scene, "shaded", "rgba16float", GPU_STORAGE_TEXTURE);
}

static bool animates(const scene *scene) {
    return scene->world->masks.has_sea;
}

static void finish(const frame *frame) {
    picture_dispatch(frame, "shade", pipeline);
}

const render_pass pass_shade = {.create = create, .resize = resize, .animates = animates, .finish = finish};
