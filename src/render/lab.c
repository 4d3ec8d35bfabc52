// Draws the parallax lab, in place of the world.
#include "render/lab.h"

#include "render/pass.h"

#include <string.h>

GPU_SHADER(lab_mesh);
GPU_SHADER(lab_planes);
GPU_SHADER(lab_reliefs);
GPU_SHADER(lab_shade);

enum { MOST_RELIEF_SIDE = 1024, MESH_CELLS = MESH_SIDE - 1, MESH_INDICES = 6 * MESH_CELLS * MESH_CELLS };

static const char *const plane_names[PLANE_COUNT] = {
    [PLANE_FLAT] = "flat", [PLANE_SINGLE] = "single", [PLANE_MARCHED] = "marched", [PLANE_MESH] = "mesh"};

static struct {
    gpu_pipeline bound, displace, planes[PLANE_COUNT], shade;
    gpu_resource indices, view, depth;
    int relief_side;
    int bound_layer; // whose relief is on the GPU, or -1
} lab;

static gpu_resource create_indices(void) {
    gpu_resource buffer = gpu_buffer_create("lab_indices", MESH_INDICES * sizeof(uint32_t), GPU_INDEX);
    for (uint32_t row = 0; row < MESH_CELLS; row++) {
        uint32_t cells[MESH_CELLS][6];
        for (uint32_t column = 0; column < MESH_CELLS; column++) {
            uint32_t north = row * MESH_SIDE + column;
            uint32_t south = north + MESH_SIDE;
            memcpy(cells[column], (uint32_t[]){north, south, north + 1, north + 1, south, south + 1},
                   sizeof cells[0]);
        }
        gpu_buffer_write(buffer, row * sizeof cells, cells, sizeof cells);
    }
    return buffer;
}

static void create(const scene *scene) {
    lab.bound = gpu_compute_pipeline_create(shader_lab_reliefs, "bound");
    lab.displace = gpu_render_pipeline_create((gpu_render_pipeline_desc){
        shader_lab_mesh, "displace", .depth_format = DEPTH_FORMAT, .two_sided = true});
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        lab.planes[plane] = gpu_compute_pipeline_create(shader_lab_planes, plane_names[plane]);
    }
    lab.shade = gpu_compute_pipeline_create(shader_lab_shade, "shade_lab");

    lab.indices = create_indices();
    lab.view = gpu_buffer_create("lab_view", sizeof(view_uniforms), GPU_UNIFORM);
    lab.relief_side = CLAMP(scene->world->material_side, 1 << (LAB_LEVELS - 1), MOST_RELIEF_SIDE);
    lab.bound_layer = -1;
    gpu_texture_create((gpu_texture_desc){"lab_reliefs", "rgba8unorm", lab.relief_side, lab.relief_side,
                                          .layers = LAB_LEVELS, .usage = GPU_STORAGE_TEXTURE});
}

static void resize(const scene *scene) {
    lab.depth = picture_create(scene, "depth_map", DEPTH_FORMAT, GPU_TARGET);
    picture_create(scene, "lab_found", "r32uint", GPU_STORAGE_TEXTURE);
    picture_create(scene, "shaded", "rgba16float", GPU_STORAGE_TEXTURE);
}

static void prepare(const frame *frame) {
    gpu_buffer_write(lab.view, 0, &frame->views[VIEW_CAMERA], sizeof(view_uniforms));
    int layer = (int)frame->scene->settings.layer;
    if (layer != lab.bound_layer) {
        int squares = DIVIDE_UP(lab.relief_side, BOUNDS_INSIDE);
        gpu_compute_pass_begin("reliefs");
        gpu_dispatch(lab.bound, squares, squares, LAB_LEVELS);
        gpu_pass_end();
        lab.bound_layer = layer;
    }
}

// The error view lays the mesh on every plane, to compare with.
static void draw_mesh(const settings *settings) {
    int solo = (int)settings->solo - 1;
    bool is_on_all = settings->error > 0 && solo < 0;
    gpu_render_pass_begin((gpu_render_pass_desc){"triangles", .depth = lab.depth});
    if (solo < 0 || solo == PLANE_MESH || settings->error > 0) {
        gpu_draw_indexed(lab.displace, lab.indices, 0, MESH_INDICES, is_on_all ? PLANE_COUNT : 1,
                         is_on_all ? 0 : PLANE_MESH);
    }
    gpu_pass_end();
}

static void finish(const frame *frame) {
    draw_mesh(&frame->scene->settings);
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        picture_dispatch(frame, plane_names[plane], lab.planes[plane]);
    }
    picture_dispatch(frame, "shade", lab.shade);
}

const render_pass pass_lab = {.create = create, .resize = resize, .prepare = prepare, .finish = finish};
