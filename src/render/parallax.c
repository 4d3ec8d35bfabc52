// Finds where the view meets the materials' relief, for shading to read.
#include "render/ground_levels.h"
#include "render/pass.h"

GPU_SHADER(parallax_pages);
GPU_SHADER(parallax_cliffs);

static gpu_pipeline on_pages, on_cliffs;

static void create(const scene *scene UNUSED) {
    on_pages = gpu_compute_pipeline_create(shader_parallax_pages, "find_parallax");
    on_cliffs = gpu_compute_pipeline_create(shader_parallax_cliffs, "find_parallax");
}

static void resize(const scene *scene) {
    picture_create(scene, "parallax_found", "r32uint", GPU_STORAGE_TEXTURE);
}

static void finish(const frame *frame) {
    const settings *settings = &frame->scene->settings;
    if (settings->pom > 0 && ground_levels_for(frame->scene).clearance_m < settings->fade) {
        picture_dispatch(frame, "parallax", on_pages);
        picture_dispatch(frame, "cliffs", on_cliffs);
    }
}

const render_pass pass_parallax = {.create = create, .resize = resize, .finish = finish};
