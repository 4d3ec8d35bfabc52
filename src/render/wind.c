#include "render/wind.h"

#include "formats/plant_library.h"
#include "render/pass.h"

static_assert((int)MOVES_NOT == WIND_RIGID && (int)MOVES_AS_LEAVES == WIND_LEAVES &&
                  (int)MOVES_AS_FOLIAGE == WIND_FOLIAGE && (int)MOVES_AS_GRASS == WIND_GRASS,
              "the shaders know the library's kinds of wind");

static gpu_resource uniforms;
static world_point eye, walkers[MAX_WALKERS - 1];
static int walker_count;
static struct {
    double x_m, z_m, time_s;
} travel;

static float distance_from_eye_m(world_point point) {
    return glms_vec3_norm(point_minus(point, eye));
}

void wind_set_walkers(const world_point *eyes, int count) {
    walker_count = MIN(count, COUNT_OF(walkers));
    for (int i = 0; i < walker_count; i++) {
        walkers[i] = eyes[i];
    }
    for (int i = walker_count; i < count; i++) {
        world_point *furthest = walkers;
        for (world_point *walker = walkers; walker < walkers + walker_count; walker++) {
            furthest = distance_from_eye_m(*walker) > distance_from_eye_m(*furthest) ? walker : furthest;
        }
        *furthest = distance_from_eye_m(eyes[i]) < distance_from_eye_m(*furthest) ? eyes[i] : *furthest;
    }
}

static void create(const scene *scene UNUSED) {
    uniforms = gpu_buffer_create("wind", sizeof(wind_uniforms), GPU_UNIFORM);
}

// While the clock runs, gusts carry on from where they are when a control changes. With it frozen
// they lie where the present wind would have taken them, so that a link always gives one picture.
static void move_gusts(const scene *scene, vec2s towards) {
    if (scene->is_frozen) {
        travel.x_m = travel.z_m = travel.time_s = 0;
    }
    double step_m = scene->settings.gust_speed * (scene->time_s - travel.time_s);
    travel.x_m = fmod(travel.x_m + towards.x * step_m, GUST_REPEAT_M);
    travel.z_m = fmod(travel.z_m + towards.y * step_m, GUST_REPEAT_M);
    travel.time_s = scene->time_s;
}

static void prepare(const frame *frame) {
    const scene *scene = frame->scene;
    float from = glm_rad(scene->settings.wind_from);
    wind_uniforms wind = {.towards = {{-sinf(from), cosf(from)}}, .walker_count = walker_count + 1};
    move_gusts(scene, wind.towards);
    wind.travel_m = (vec2s){{travel.x_m, travel.z_m}};

    eye = scene->eye;
    for (int i = 0; i < wind.walker_count; i++) {
        wind.walkers[i] = glms_vec4(point_minus(i < walker_count ? walkers[i] : eye, eye), 0);
        wind.walkers[i].y -= EYE_HEIGHT_M;
    }
    gpu_buffer_write(uniforms, 0, &wind, sizeof wind);
}

const render_pass pass_wind = {.create = create, .prepare = prepare};
