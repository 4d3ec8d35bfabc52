#include "render/geometry.h"

static const char *const view_names[VIEW_COUNT] = {"cascade_0", "cascade_1", "cascade_2", "cascade_3",
                                                   "camera"};

static gpu_resource views[VIEW_COUNT], cascades, cascade_maps, depth, colours, shapes;

int cascade_side(const scene *scene) {
    return scene->is_software ? 1024 : 2048;
}

static void create(const scene *scene) {
    for (int view = 0; view < VIEW_COUNT; view++) {
        views[view] = gpu_buffer_create(view_names[view], sizeof(view_uniforms), GPU_UNIFORM);
    }
    cascades = gpu_buffer_create("cascades", CASCADE_COUNT * sizeof(view_uniforms), GPU_UNIFORM);
    int side = cascade_side(scene);
    cascade_maps = gpu_texture_create((gpu_texture_desc){"cascade_maps", CASCADE_FORMAT, side, side,
                                                         .layers = CASCADE_COUNT, .usage = GPU_TARGET});
    gpu_sampler_create((gpu_sampler_desc){"cascade_sampler", .compare = "greater-equal"});
}

static void resize(const scene *scene) {
    depth = picture_create(scene, "depth_map", DEPTH_FORMAT, GPU_TARGET);
    colours = picture_create(scene, "surface_colours", SURFACE_COLOUR_FORMAT, GPU_TARGET);
    shapes = picture_create(scene, "surface_shapes", SURFACE_SHAPE_FORMAT, GPU_TARGET);
}

static void prepare(const frame *frame) {
    for (int view = 0; view < VIEW_COUNT; view++) {
        gpu_buffer_write(views[view], 0, &frame->views[view], sizeof(view_uniforms));
    }
    gpu_buffer_write(cascades, 0, frame->views, CASCADE_COUNT * sizeof(view_uniforms));
}

const render_pass pass_geometry = {.create = create, .resize = resize, .prepare = prepare};

void geometry_begin_depth(int view) {
    gpu_bind("view", views[view]);
    gpu_render_pass_begin(
        view == VIEW_CAMERA ? (gpu_render_pass_desc){"depth", .depth = depth}
                            : (gpu_render_pass_desc){"shadows", .depth = cascade_maps, .depth_layer = view});
}

void geometry_begin_surfaces(void) {
    gpu_bind("view", views[VIEW_CAMERA]);
    gpu_render_pass_begin((gpu_render_pass_desc){"surfaces", {colours, shapes}, depth, .keep_depth = true});
}
