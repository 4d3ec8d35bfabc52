// Paints the clear sky and sums its light, whenever the sun or the air has changed.
#include "render/pass.h"

GPU_SHADER(sky);

enum { SKY_SIDE = 64 };

static gpu_pipeline paint, gather;
static vec3s painted; // the settings that the sky shows

static void create(const scene *scene UNUSED) {
    gpu_texture_create(
        (gpu_texture_desc){"sky_map", "rgba16float", SKY_SIDE, SKY_SIDE, .usage = GPU_STORAGE_TEXTURE});
    gpu_buffer_create("daylight", sizeof(daylight_uniforms), GPU_STORAGE | GPU_UNIFORM);
    paint = gpu_compute_pipeline_create(shader_sky, "paint_sky");
    gather = gpu_compute_pipeline_create(shader_sky, "gather_daylight");
    painted = glms_vec3_fill(-1);
}

static void prepare(const frame *frame) {
    const settings *settings = &frame->scene->settings;
    vec3s wanted = {{settings->hour, settings->haze, settings->clouds}};
    if (glms_vec3_eqv(wanted, painted)) {
        return;
    }
    painted = wanted;
    gpu_compute_pass_begin("sky");
    gpu_dispatch(paint, SKY_SIDE / GROUP_SIDE, SKY_SIDE / GROUP_SIDE, 1);
    gpu_dispatch(gather, 1, 1, 1);
    gpu_pass_end();
}

const render_pass pass_sky = {.create = create, .prepare = prepare};
