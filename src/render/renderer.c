#include "render/renderer.h"

#include "render/geometry.h"

// Each is `const render_pass pass_NAME` in NAME.c.
#define PASSES(X) \
    X(noise) \
    X(palette) \
    X(atlases) \
    X(sky) \
    X(horizon) \
    X(compose) \
    X(ground) \
    X(caves) \
    X(wind) \
    X(plants) \
    X(canopy) \
    X(geometry) \
    X(parallax) \
    X(shade) \
    X(debug) \
    X(feedback) \
    X(resolve) \
    X(present) \
    X(page_cache)

#define DECLARE_PASS(name) extern const render_pass pass_##name;
#define LIST_PASS(name) &pass_##name,
PASSES(DECLARE_PASS)
DECLARE_PASS(lab)
static const render_pass *const world_passes[] = {PASSES(LIST_PASS) NULL};
static const render_pass *const lab_passes[] = {&pass_noise,   &pass_palette, &pass_lab,
                                                &pass_resolve, &pass_present, NULL};
static const render_pass *const *passes = world_passes;

#define EACH_PASS(step, ...) \
    for (const render_pass *const *pass = passes; *pass; pass++) { \
        if ((*pass)->step) { \
            (*pass)->step(__VA_ARGS__); \
        } \
    }

enum { SAMPLES_ON_GPU = 24, SAMPLES_IN_SOFTWARE = 4, SEQUENCE_LENGTH = 64 };
#define MOVING_HISTORY_SHARE 0.9f

static struct {
    gpu_resource uniforms;
    scene drawn;          // the last frame's; it has no size before the first
    uint32_t frames;      // so far
    int unchanged_frames; // since the last change, and counting its own
} renderer;

void renderer_create(const scene *scene) {
    passes = scene->is_lab ? lab_passes : world_passes;
    gpu_reset();
    renderer.uniforms = gpu_buffer_create("frame", sizeof(frame_uniforms), GPU_UNIFORM);
    renderer.drawn = (struct scene){0};
    renderer.unchanged_frames = 0;
    gpu_sampler_create((gpu_sampler_desc){"clamp_sampler"});
    gpu_sampler_create((gpu_sampler_desc){"repeat_sampler", .repeat = true});
    EACH_PASS(create, scene)
}

bool renderer_is_refining(const scene *scene) {
    int usual = scene->is_software ? SAMPLES_IN_SOFTWARE : SAMPLES_ON_GPU;
    return renderer.unchanged_frames < (scene->settings.samples > 0 ? (int)scene->settings.samples : usual);
}

bool renderer_is_animated(const scene *scene) {
    for (int i = 0; passes[i]; i++) {
        if (!scene->is_frozen && passes[i]->animates && passes[i]->animates(scene)) {
            return true;
        }
    }
    return false;
}

// Roberts' R2 sequence, from the pixel's centre.
static vec2s jitter_of(uint32_t sequence) {
    return (vec2s){
        {fmodf(0.5f + sequence * 0.7548777f, 1) - 0.5f, fmodf(0.5f + sequence * 0.5698403f, 1) - 0.5f}};
}

static frame_uniforms uniforms_of(const scene *scene) {
    const manifest *world = scene->world;
    world_point eye = scene->eye;
    vec3s corner = camera_ray(scene, 0, 0);
    return (frame_uniforms){
        .bounds = {{-eye.x, -eye.z, manifest_extent_x_m(world) - eye.x, manifest_extent_z_m(world) - eye.z}},
        .eye = {{eye.x, eye.y, eye.z}},
        .near_m = NEAR_M,
        .eye_wrapped = {{fmod(eye.x, WRAP_M), fmod(eye.y, WRAP_M), fmod(eye.z, WRAP_M)}},
        .time_s = scene->time_s,
        .corner_ray = corner,
        .pixel_angle = camera_pixel_angle(scene),
        .ray_per_x = glms_vec3_divs(glms_vec3_sub(camera_ray(scene, 1, 0), corner), scene->width),
        .ray_per_y = glms_vec3_divs(glms_vec3_sub(camera_ray(scene, 0, 1), corner), scene->height),
        .sun = sun_direction(scene->settings.hour),
        .size = {scene->width, scene->height},
        .lowest_m = world->lowest_m,
        .highest_m = scene->highest_m,
        .sea_level_m = world->masks.sea_level_m,
        .has_sea = world->masks.has_sea,
        .settings = scene->settings,
    };
}

// With the clock frozen, a picture is the plain average of the frames since the last change, and
// so owes nothing to the way there. Otherwise it always leans on the one before.
static void choose_history(frame *frame, bool has_history) {
    const scene *scene = frame->scene;
    frame_uniforms *uniforms = &frame->uniforms;
    int earlier = renderer.unchanged_frames;
    uniforms->sequence = (scene->is_frozen ? earlier : renderer.frames) % SEQUENCE_LENGTH;
    uniforms->jitter = jitter_of(uniforms->sequence);
    uniforms->is_still = scene->is_frozen && earlier > 0;
    if (scene->is_frozen) {
        uniforms->history_share = earlier / (earlier + 1.0f);
    } else if (has_history) {
        uniforms->history_share = MOVING_HISTORY_SHARE;
        uniforms->previous_clip_from_world =
            glms_translate(camera_view(&renderer.drawn, (vec2s){0}).clip_from_world,
                           point_minus(scene->eye, renderer.drawn.eye));
    }
}

static void draw_geometry(const frame *frame) {
    // A frozen scene casts the same shadows in every frame->
    for (int view = frame->has_cascades && !frame->uniforms.is_still ? 0 : VIEW_CAMERA; view < VIEW_COUNT;
         view++) {
        geometry_begin_depth(view);
        EACH_PASS(draw_depth, frame, view)
        gpu_pass_end();
    }
    geometry_begin_surfaces();
    EACH_PASS(draw_surfaces, frame)
    gpu_pass_end();
}

void renderer_draw(const scene *scene, bool has_changed) {
    bool is_resized = scene->width != renderer.drawn.width || scene->height != renderer.drawn.height;
    if (is_resized) {
        EACH_PASS(resize, scene)
    }
    if (has_changed) {
        renderer.unchanged_frames = 0;
    }

    frame frame = {.uniforms = uniforms_of(scene), .scene = scene, .is_exact = scene->is_frozen};
    choose_history(&frame, !is_resized);
    frame.has_cascades = scene->settings.shadows > 0 && frame.uniforms.sun.y > -0.05f;
    frame.views[VIEW_CAMERA] = camera_view(scene, frame.uniforms.jitter);
    for (int cascade = 0; cascade < CASCADE_COUNT; cascade++) {
        frame.views[cascade] = cascade_view(scene, cascade, cascade_side(scene));
    }
    gpu_buffer_write(renderer.uniforms, 0, &frame.uniforms, sizeof frame.uniforms);

    EACH_PASS(prepare, &frame)
    if (!scene->is_lab) {
        draw_geometry(&frame);
    }
    EACH_PASS(finish, &frame)

    renderer.drawn = *scene;
    renderer.frames++;
    renderer.unchanged_frames++;
}

gpu_resource picture_create(const scene *scene, const char *name, const char *format, uint32_t usage) {
    return gpu_texture_create((gpu_texture_desc){name, format, scene->width, scene->height, .usage = usage});
}

void picture_dispatch(const frame *frame, const char *name, gpu_pipeline pipeline) {
    gpu_compute_pass_begin(name);
    gpu_dispatch(pipeline, DIVIDE_UP(frame->scene->width, GROUP_SIDE),
                 DIVIDE_UP(frame->scene->height, GROUP_SIDE), 1);
    gpu_pass_end();
}
