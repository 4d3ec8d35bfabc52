// Keeps the horizon maps up to date: at once for a new sun or a jump, otherwise a strip a frame.
#include "render/horizon.h"

#include "render/atlases.h"
#include "render/pass.h"

GPU_SHADER(horizon);

enum { STRIPS = 16, FINER_BY = 6 };
#define LARGEST_EXTENT_M 80e3

static struct {
    gpu_resource uniforms;
    gpu_pipeline pipeline;
    int side;
    // What the maps were last told to show.
    world_point centre;
    float hour;
    uint32_t ground_placements;
    int next_strip, strips_left;
} horizon;

static void create(const scene *scene) {
    int side = scene->is_software ? 512 : 1024;
    gpu_texture_create((gpu_texture_desc){"horizon_maps", "rgba8unorm", side, side, .layers = HORIZON_MAPS,
                                          .usage = GPU_STORAGE_TEXTURE});
    horizon.uniforms = gpu_buffer_create("horizon", sizeof(horizon_uniforms), GPU_UNIFORM);
    horizon.pipeline = gpu_compute_pipeline_create(shader_horizon, "find_horizon");
    horizon.side = side;
    horizon.hour = -1;
}

// The coarser map holds the whole world inside its margin, if it can.
static double extent_of(const manifest *world, int map) {
    double whole_m = MIN(world_extent_m(world) / (1 - 4 * HORIZON_MARGIN), LARGEST_EXTENT_M);
    return map == HORIZON_MAPS - 1 ? whole_m : whole_m / FINER_BY;
}

// The first texel of a window around `centre_m` that wastes little of itself outside the world.
static int window_start(double centre_m, double extent_m, double world_m) {
    double rim_m = 2 * HORIZON_MARGIN * extent_m;
    double start_m = CLAMP(centre_m - extent_m / 2, -rim_m, MAX(world_m + rim_m - extent_m, -rim_m));
    return floor(start_m / extent_m * horizon.side);
}

static horizon_map map_of(const scene *scene, int map) {
    double extent_m = extent_of(scene->world, map);
    double texel_m = extent_m / horizon.side;
    int x = window_start(horizon.centre.x, extent_m, manifest_extent_x_m(scene->world));
    int y = window_start(horizon.centre.z, extent_m, manifest_extent_z_m(scene->world));
    return (horizon_map){.first_texel = {x, y},
                         .origin = {{x * texel_m - scene->eye.x, y * texel_m - scene->eye.z}},
                         .wrap = {{fmod((double)x / horizon.side, 1), fmod((double)y / horizon.side, 1)}},
                         .extent_m = extent_m};
}

// Returns how many strips are due in this frame.
static int follow(const frame *frame) {
    const scene *scene = frame->scene;
    double step_m = extent_of(scene->world, 0) / 64;
    world_point centre = {round(scene->eye.x / step_m) * step_m, 0, round(scene->eye.z / step_m) * step_m};
    double moved_m = MAX(fabs(centre.x - horizon.centre.x), fabs(centre.z - horizon.centre.z));
    uint32_t placements = atlas_cache(PYRAMID_GROUND)->placements;
    bool is_new_sun = scene->settings.hour != horizon.hour;
    if (is_new_sun || moved_m > 0 || placements != horizon.ground_placements) {
        horizon.strips_left = STRIPS;
    }
    horizon.centre = centre;
    horizon.hour = scene->settings.hour;
    horizon.ground_placements = placements;

    if (horizon.strips_left > 0 && (is_new_sun || moved_m > 2.5 * step_m || frame->is_exact)) {
        horizon.next_strip = 0;
        return STRIPS;
    }
    return MIN(horizon.strips_left, 1);
}

static void prepare(const frame *frame) {
    int strips = frame->scene->settings.shadows > 0 ? follow(frame) : 0;
    int strip_rows = horizon.side / STRIPS;
    horizon_uniforms uniforms = {.first_row = horizon.next_strip * strip_rows};
    for (int map = 0; map < HORIZON_MAPS; map++) {
        uniforms.maps[map] = map_of(frame->scene, map);
    }
    gpu_buffer_write(horizon.uniforms, 0, &uniforms, sizeof uniforms);
    if (strips > 0) {
        gpu_compute_pass_begin("horizon");
        gpu_dispatch(horizon.pipeline, horizon.side / GROUP_SIDE, strips * strip_rows / GROUP_SIDE,
                     HORIZON_MAPS);
        gpu_pass_end();
        horizon.next_strip = (horizon.next_strip + strips) % STRIPS;
        horizon.strips_left = MAX(horizon.strips_left - strips, 0);
    }
}

const render_pass pass_horizon = {.create = create, .prepare = prepare};
