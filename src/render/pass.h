// A pass is one file that fills in whichever of these steps it needs. renderer.c lists the passes;
// each step runs for all of them, in that order, before the next step starts.
#pragma once

#include "render/gpu.h"
#include "render/views.h"

#define DEPTH_FORMAT "depth32float"
#define CASCADE_FORMAT "depth16unorm"
#define CASCADE_SLOPE_BIAS (-1.5f)
// The targets of parts/surface.wgsl.
#define SURFACE_COLOUR_FORMAT "rgba8unorm"
#define SURFACE_SHAPE_FORMAT "rgb10a2unorm"

// The cascades come first, from the nearest.
enum { VIEW_CAMERA = CASCADE_COUNT, VIEW_COUNT };

typedef struct frame {
    frame_uniforms uniforms;
    view_uniforms views[VIEW_COUNT];
    const scene *scene;
    bool has_cascades; // not at night, nor with shadows off
    bool is_exact;     // finish now whatever could otherwise be spread over frames
} frame;

typedef struct render_pass {
    // For each new world or device. It must set all of the file's state, and make every pipeline.
    void (*create)(const scene *scene);
    // After that, and whenever the picture's size changes.
    void (*resize)(const scene *scene);
    // Whether the picture changes with the clock alone.
    bool (*animates)(const scene *scene);

    // Uploads, and compute passes of its own.
    void (*prepare)(const frame *frame);
    // Inside a depth-only render pass for each view. Shaders see the view as `view`.
    void (*draw_depth)(const frame *frame, int view);
    // Inside the camera's render pass for everything but the ground; see parts/surface.wgsl.
    void (*draw_surfaces)(const frame *frame);
    // Passes of its own, from shading to the screen.
    void (*finish)(const frame *frame);
} render_pass;

// A texture the size of the picture.
gpu_resource picture_create(const scene *scene, const char *name, const char *format, uint32_t usage);

// A compute pass with one invocation for each pixel, in groups of GROUP_SIDE each way.
void picture_dispatch(const frame *frame, const char *name, gpu_pipeline pipeline);
